#include "engine/io/table_survey.hpp"

#include <algorithm>

#include "engine/io/fields.hpp"
#include "engine/model/errors.hpp"

namespace springtide::table_survey {
namespace {

constexpr std::size_t rows_to_judge_by = 200;

}  // namespace

bool is_number(std::string_view field, char delimiter) {
    return parse_number(field, delimiter != ',').has_value();
}

std::vector<Row> first_rows(std::string_view text, char delimiter, const std::string& name) {
    std::vector<Row> rows;
    for (RowReader reader(text, delimiter, name); rows.size() < rows_to_judge_by && reader.next();)
        rows.push_back({reader.fields(), reader.line()});
    return rows;
}

char delimiter_of(std::string_view text, const std::string& name) {
    char best = ',';
    double most = 0;
    for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
        std::vector<Row> rows;
        try {
            rows = first_rows(text, delimiter, name);
        } catch (const InputError&) {
            continue;  // Its quotes make no sense this way.
        }
        double score = 0;
        std::size_t widest_text = 0;
        for (const Row& row : rows) {
            const auto numbers =
                std::count_if(row.fields.begin(), row.fields.end(),
                              [&](const auto& field) { return is_number(field, delimiter); });
            if (numbers == 0) widest_text = std::max(widest_text, row.fields.size());
            // Where a comma splits rows but not their header, it is a decimal comma.
            const bool decimal =
                delimiter == ',' && widest_text == 1 && row.fields.size() == 2 && numbers == 2;
            if (delimiter != ' ') score += 1e-6 * double(row.fields.size());  // for a header alone
            // Text has spaces in it, so they count for less.
            score += decimal ? 0.5 : double(numbers) * (delimiter == ' ' ? 0.3 : 1);
        }
        if (score > most) best = delimiter;
        most = std::max(most, score);
    }
    return best;
}

}  // namespace springtide::table_survey
