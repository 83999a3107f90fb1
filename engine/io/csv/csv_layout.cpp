#include "engine/io/csv/csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/base/errors.hpp"
#include "engine/io/csv/units.hpp"

namespace springtide {
namespace {

constexpr std::size_t rows_to_judge_by = 200;

struct CsvRow {
    std::vector<std::string> fields;
    std::size_t line;
};

bool is_numeric(std::string_view field, char delimiter) {
    return parse_number(field, delimiter != ',').has_value();
}

std::vector<CsvRow> first_rows(RowReader reader) {
    std::vector<CsvRow> rows;
    while (rows.size() < rows_to_judge_by && reader.next())
        rows.push_back({reader.fields(), reader.line()});
    return rows;
}

// The delimiter that shows the most numbers. In a tie, the one that is least often anything else.
char likeliest_delimiter(std::string_view text, const std::string& name) {
    char best = ',';
    double most = 0;
    for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
        std::vector<CsvRow> rows;
        try {
            rows = first_rows({text, delimiter, name});
        } catch (const InputError&) {
            continue;  // Its quotes make no sense this way.
        }
        double score = 0;
        std::size_t widest_text = 0;
        for (const CsvRow& row : rows) {
            const auto numbers =
                std::count_if(row.fields.begin(), row.fields.end(),
                              [&](const auto& field) { return is_numeric(field, delimiter); });
            if (numbers == 0) widest_text = std::max(widest_text, row.fields.size());
            // Where a comma splits rows but not their header, it is a decimal comma.
            const bool decimal =
                delimiter == ',' && widest_text == 1 && row.fields.size() == 2 && numbers == 2;
            if (delimiter != ' ') score += 1e-6 * double(row.fields.size());  // for a header alone
            // A row of numbers alone is the best sign. Text has spaces in it, so they count for
            // less.
            const bool pure = numbers > 1 && std::size_t(numbers) == row.fields.size();
            score += decimal ? 0.5
                     : pure  ? double(numbers) + 0.25
                             : double(numbers) * (delimiter == ' ' ? 0.3 : 1);
        }
        if (score > most) best = delimiter;
        most = std::max(most, score);
    }
    return best;
}

// Where spaces divide the columns, "time (s)" is still one heading.
std::vector<std::string> with_units_joined(const std::vector<std::string>& fields, char delimiter) {
    std::vector<std::string> joined;
    for (const std::string& field : fields) {
        if (delimiter == ' ' && !joined.empty() && field.find_first_of("([") == 0) {
            joined.back().append(1, ' ').append(field);
        } else {
            joined.push_back(field);
        }
    }
    return joined;
}

bool looks_like_a_unit(std::string_view cell) {
    constexpr std::array others{"h",  "hr", "d", "km", "nm", "Hz", "kHz",   "rpm",   "V",  "mV",
                                "A",  "mA", "K", "C",  "J",  "kJ", "W",     "kW",    "Nm", "l",
                                "ml", "lb", "t", "m2", "m3", "dB", "count", "counts"};
    return cell == "-" || split_heading(cell).name.empty() || find_unit(cell) != nullptr ||
           std::ranges::any_of(others, [&](auto unit) { return same_ignoring_case(cell, unit); }) ||
           std::ranges::any_of(std::array{"/", "%", "^", "°", "²", "³", "·", "--"}, [&](auto sign) {
               return cell.find(sign) != std::string_view::npos;
           });
}

// Finds the header. A line above it is a title, and one between it and the numbers must be units.
// Any other line is a row, so one with a bad cell is refused when it is read.
class HeaderSearch {
  public:
    HeaderSearch(const std::vector<CsvRow>& rows, CsvLayout& layout)
        : rows_(rows), layout_(layout) {
        measure();
        layout.headings = layout.units = {};
        layout.header_line = 0;
        const CsvRow* stray = nullptr;  // a short row of numbers, which only a header makes a title
        for (const CsvRow& row : rows) {
            layout.first_line = row.line;
            const bool wide = row.fields.size() >= layout.width;
            const bool headed = layout.header_line > 0;
            if ((wide || headed) && is_data(row)) break;
            if (headed && is_units(row)) {
                if (layout.units.empty()) layout.units = row.fields;
            } else if (wide && (!headed || layout.width == 1)) {
                // Over one column, the last line of text is the header.
                layout.headings = row.fields;
                layout.header_line = row.line;
            } else if (headed && row.fields != layout.headings) {
                break;
            } else if (stray == nullptr && std::ranges::all_of(row.fields, [&](const auto& field) {
                           return is_number(field);
                       })) {
                stray = &row;
            }
            layout.first_line = row.line + 1;
        }
        if (stray != nullptr && layout.header_line == 0) layout.first_line = stray->line;
    }

  private:
    [[nodiscard]] bool is_number(std::string_view field) const {
        return is_numeric(field, layout_.delimiter);
    }

    // Titles are narrower than the table.
    void measure() {
        std::map<std::size_t, std::size_t> widths;
        for (const CsvRow& row : rows_) {
            bool any = false;
            for (std::size_t k = 0; k < row.fields.size(); ++k) {
                if (!is_number(row.fields[k])) continue;
                ++numbers_[k];
                any = true;
            }
            widths[row.fields.size()] += any ? rows_.size() : 1;
        }
        layout_.width = 0;
        for (const auto& [width, weight] : widths) {
            if (layout_.width == 0 || weight >= widths.at(layout_.width)) layout_.width = width;
        }
    }

    // A header has text over a column of numbers.
    [[nodiscard]] bool is_data(const CsvRow& row) const {
        std::size_t found = 0;
        std::size_t gaps = 0;
        std::size_t words = 0;
        for (const auto& [column, count] : numbers_) {
            if (column >= row.fields.size() || row.fields[column].empty() ||
                row.fields[column] == "-")
                continue;
            const std::string& field = row.fields[column];
            if (is_number(field)) {
                ++found;
            } else if (is_missing(field) || is_spreadsheet_error(field)) {
                ++gaps;
            } else {
                words += std::size_t(2 * count >= rows_.size() - 1 || count == rows_.size() / 2);
            }
        }
        if (words == 0) return found + gaps > 0;
        return found >= words && (layout_.header_line > 0 || is_number(row.fields[0]));
    }

    [[nodiscard]] bool is_units(const CsvRow& row) const {
        std::size_t cells = 0;
        std::size_t units = 0;
        for (const auto& [column, count] : numbers_) {
            if (column >= row.fields.size() || row.fields[column].empty()) continue;
            ++cells;
            units += std::size_t(looks_like_a_unit(row.fields[column]));
        }
        // Dashes alone are values that are missing.
        const auto is_dash = [&](const auto& entry) {
            return entry.first >= row.fields.size() || is_missing(row.fields[entry.first]);
        };
        return 2 * units >= cells && !std::ranges::all_of(numbers_, is_dash);
    }

    const std::vector<CsvRow>& rows_;
    CsvLayout& layout_;
    std::map<std::size_t, std::size_t> numbers_;  // in each column that has any
};

// NumPy and gnuplot put the header in the last comment above the numbers.
std::vector<std::string> header_in_comments(std::string_view text, const CsvLayout& layout,
                                            const std::string& name) {
    std::string_view comment;
    std::size_t number = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size() - 1);
        const std::string_view line = trimmed(rest.substr(0, end));
        if (++number >= layout.first_line || (!line.empty() && line.find_first_of("#%") != 0))
            break;
        if (line.size() > 1) comment = line.substr(1);
        rest.remove_prefix(end + (rest.substr(end).starts_with("\r\n") ? 2 : 1));
    }
    if (std::ranges::count(comment, '"') > 0) return {};  // Prose need not pair them.
    RowReader reader(comment, layout.delimiter, name);
    if (!reader.next()) return {};
    std::vector<std::string> words = with_units_joined(reader.fields(), layout.delimiter);
    if (words.size() != layout.width || is_numeric(words[0], layout.delimiter)) words.clear();
    return words;
}

// A whole number, or a zero that follows the comma, shows that it is a decimal comma.
bool could_be_a_pair(std::string_view field) {
    const std::size_t comma = field.find(',');
    return comma != std::string_view::npos &&
           (field.size() == comma + 2 || !field.substr(comma).starts_with(",0"));
}

}  // namespace

bool is_missing(std::string_view field) {
    const auto says = [&](std::string_view word) { return same_ignoring_case(field, word); };
    return field.empty() || says("NA") || says("N/A") || says("#N/A") || says("NaN") ||
           says("null") || says("None") || says("-");
}

std::string_view unit_in(std::string_view cell) {
    const Heading parts = split_heading(cell);
    const std::string_view unit = parts.name.empty() ? parts.unit : cell;
    return unit == "-" ? "" : unit;
}

CsvLayout::CsvLayout(std::string_view text, const std::string& name)
    : delimiter(likeliest_delimiter(text, name)) {
    std::vector<CsvRow> rows;
    // The first look shows which lines that start with # or % are rows, and the second has those.
    for (int look = 0; look < 2; ++look) {
        rows = first_rows(rows_of(text, name));
        if (rows.empty()) throw InputError(name, "the table is empty.");
        const HeaderSearch search(rows, *this);
        if (headings.size() > width) headings = with_units_joined(headings, delimiter);
        width = std::max(width, headings.size());
        std::erase_if(rows, [&](const CsvRow& row) { return row.line < first_line; });
        numeric.assign(width, false);
        for (const CsvRow& row : rows) {
            for (std::size_t k = 0; k < std::min(width, row.fields.size()); ++k)
                numeric[k] = numeric[k] || is_numeric(row.fields[k], delimiter);
        }
    }
    if (header_line == 0) headings = header_in_comments(text, *this, name);
    const auto is_pair = [](const CsvRow& row) { return could_be_a_pair(row.fields[0]); };
    if (width == 1 && !rows.empty() && std::ranges::all_of(rows, is_pair))
        doubtful_pair = rows[0].line;
}

RowReader CsvLayout::rows_of(std::string_view text, const std::string& name) const {
    RowReader reader(text, delimiter, name);
    // A line that is like the rows is one, unless their first cells are numbers.
    if (width < 2 || numeric[0]) return reader;
    reader.is_marked_row = [*this](const RowReader& row) {
        const std::vector<std::string>& fields = row.fields();
        bool numbers = false;
        for (std::size_t k = 1; k < std::min(width, fields.size()); ++k) {
            const bool number = is_numeric(fields[k], delimiter);
            if (numeric[k] && !number && !is_missing(fields[k]) && !is_spreadsheet_error(fields[k]))
                return false;
            numbers = numbers || number || is_spreadsheet_error(fields[k]);
        }
        if (row.line() < header_line || fields.size() > width || !numbers) return false;
        if (fields[0].size() > 1 && fields[0][1] != ' ') return true;
        throw InputError(row.place(),
                         "this line may be a comment or a row. Delete it, or put its first cell in "
                         "double quotes.");
    };
    return reader;
}

}  // namespace springtide
