#include "engine/io/table_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "engine/io/fields.hpp"
#include "engine/io/suggest.hpp"
#include "engine/io/table_survey.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

using namespace table_survey;

constexpr std::size_t longest_table = 8'000'000'000;  // bytes

bool is_missing(std::string_view field) {
    const auto says = [&](std::string_view word) { return same_ignoring_case(field, word); };
    return field.empty() || says("NA") || says("N/A") || says("#N/A") || says("NaN") ||
           says("null") || says("None") || says("-");
}

bool looks_grouped(std::string_view field) {
    return field.find(',') != std::string_view::npos &&
           field.find_first_not_of("+-0123456789,.' \xc2\xa0") == std::string_view::npos;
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

// With or without brackets round it. A dash stands for none.
std::string_view unit_in(std::string_view cell) {
    const Heading parts = split_heading(cell);
    const std::string_view unit = parts.name.empty() ? parts.unit : cell;
    return unit == "-" ? "" : unit;
}

// A last row that says that it is the total, and is.
void drop_total(std::string_view label, TableFile::Columns& table) {
    if (!is_total_label(label) || table.lines.size() < 2) return;
    for (const std::vector<double>& column : table.values) {
        double sum = 0;
        double size = 0;
        for (const double value : std::span(column).first(column.size() - 1)) {
            sum += std::isnan(value) ? 0 : value;
            size += std::isnan(value) ? 0 : std::abs(value);
        }
        if (std::abs(column.back() - sum) > 0.01 * size) return;  // The rows may have been rounded.
    }
    for (std::vector<double>& column : table.values) column.pop_back();
    table.lines.pop_back();
}

}  // namespace

TableFile::TableFile(const std::filesystem::path& path)
    : name_(path.string()),
      text_(read_text_file(path, longest_table)),
      delimiter_(delimiter_of(text_, name_)) {
    find_header();
    if (headings_.empty()) find_header_in_comments();
}

// Titles are narrower than the table, and a header has text over a column of numbers. Rows like
// that under the header, such as units, are passed over.
void TableFile::find_header() {
    const std::vector<Row> rows = first_rows(text_, delimiter_, name_);
    if (rows.empty()) throw InputError(name_, "the table is empty.");
    std::map<std::size_t, std::size_t> widths;
    std::map<std::size_t, std::size_t> numbers;  // in each column
    for (const Row& row : rows) {
        bool any = false;
        for (std::size_t k = 0; k < row.fields.size(); ++k) {
            if (!is_number(row.fields[k], delimiter_)) continue;
            ++numbers[k];
            any = true;
        }
        widths[row.fields.size()] += any ? rows.size() : 1;
    }
    for (const auto& [width, weight] : widths) {
        if (width_ == 0 || weight >= widths.at(width_)) width_ = width;
    }
    const auto is_data = [&](const Row& row) {
        std::size_t found = 0;
        std::size_t words = 0;
        for (const auto& [column, count] : numbers) {
            if (column >= row.fields.size() || is_missing(row.fields[column])) continue;
            if (is_number(row.fields[column], delimiter_)) {
                ++found;
            } else {
                words += std::size_t(2 * count >= rows.size() - 1 || count == rows.size() / 2);
            }
        }
        return found > 0 && (words == 0 || (!headings_.empty() && found >= words));
    };
    for (const Row& row : rows) {
        if (is_data(row) && (!headings_.empty() || row.fields.size() >= width_)) {
            first_line_ = row.line;
            break;
        }
        first_line_ = row.line + 1;
        // Over one column, the last line of text is the header, unless it is a unit.
        const bool lower_title = width_ == 1 && find_unit(unit_in(row.fields[0])) == nullptr;
        if (row.fields.size() >= width_ && (headings_.empty() || lower_title)) {
            headings_ = row.fields;
        } else if (!headings_.empty() && units_.empty()) {
            units_ = row.fields;
        }
    }
    if (headings_.size() > width_) headings_ = with_units_joined(headings_, delimiter_);
    width_ = std::max(width_, headings_.size());
}

// NumPy and gnuplot put the header in the last comment above the numbers.
void TableFile::find_header_in_comments() {
    std::string_view comment;
    for (std::string_view rest = text_; !rest.empty();) {
        const std::size_t end = std::min(rest.find_first_of("\r\n"), rest.size() - 1);
        const std::string_view line = trimmed(rest.substr(0, end));
        if (!line.empty() && line.find_first_of("#%") != 0) break;
        if (line.size() > 1) comment = line.substr(1);
        rest.remove_prefix(end + 1);
    }
    if (std::count(comment.begin(), comment.end(), '"') > 0) return;  // Prose need not pair them.
    RowReader reader(comment, delimiter_, name_);
    if (!reader.next()) return;
    const std::vector<std::string> words = with_units_joined(reader.fields(), delimiter_);
    commented_header_ = words.size() == width_ && !is_number(words[0], delimiter_);
    if (commented_header_) headings_ = words;
}

std::string_view TableFile::unit_under(std::size_t column) const {
    return column < units_.size() ? unit_in(units_[column]) : "";
}

Heading TableFile::heading(std::size_t column) const {
    Heading parts = column < headings_.size() ? split_heading(headings_[column]) : Heading{};
    if (parts.unit.empty() || parts.unit == "-") parts.unit = unit_under(column);
    return parts;
}

double TableFile::factor_to(std::string_view base, std::size_t column) const {
    const Heading parts = heading(column);
    if (parts.unit.empty()) return 1;
    const Unit* unit = find_unit(parts.unit);
    if (unit != nullptr && unit->base == base) return unit->factor;
    throw InputError(name_, fmt::format("column {} is in {}, which cannot be turned into {}.",
                                        excerpt(parts.name), excerpt(parts.unit), base));
}

std::optional<std::size_t> TableFile::find(std::string_view name) const {
    if (has_column(name)) return column(name);
    for (std::size_t k = 0; k < headings_.size(); ++k) {
        if (same_ignoring_case(heading(k).name, name)) return k;
    }
    return std::nullopt;
}

bool TableFile::has_column(std::string_view name) const {
    return std::any_of(headings_.begin(), headings_.end(), [&](const std::string& heading) {
        return same_ignoring_case(heading, name);
    });
}

std::size_t TableFile::column(std::string_view name) const {
    for (const bool exact : {true, false}) {
        const auto matches = [&](const std::string& heading) {
            return exact ? heading == name : same_ignoring_case(heading, name);
        };
        const auto found = std::find_if(headings_.begin(), headings_.end(), matches);
        if (found == headings_.end()) continue;
        if (std::any_of(found + 1, headings_.end(), matches))
            throw InputError(
                name_, fmt::format("two columns are named {:?}. Give its number instead.", name));
        return std::size_t(found - headings_.begin());
    }
    const double number = parse_number(name).value_or(0);
    if (number >= 1 && number <= double(width_) && number == std::floor(number))
        return std::size_t(number) - 1;
    throw InputError(
        name_,
        fmt::format(
            "there is no column {:?}.{}", name,
            headings_.empty()
                ? fmt::format(" The table has no header, so give a number from 1 to {}.", width_)
                : suggest(name, Words(headings_.begin(), headings_.end()))));
}

TableFile::Columns TableFile::read(const std::vector<std::size_t>& columns) const {
    Columns found{std::vector<std::vector<double>>(columns.size()), {}};
    std::vector<CommaUse> commas(columns.size());
    std::string last_label;
    for (RowReader reader(text_, delimiter_, name_); reader.next();) {
        const std::vector<std::string>& fields = reader.fields();
        if (reader.line() < first_line_ || fields == headings_) continue;
        if (fields[0].starts_with("```")) continue;  // Markdown's fence
        if (fields.size() > width_ && !headings_.empty() && !commented_header_) {
            throw InputError(reader.place(),
                             fmt::format("this row has {} fields, and the header has {}.",
                                         fields.size(), width_));
        }
        found.lines.push_back(reader.line());
        last_label = fields[0];
        for (std::size_t k = 0; k < columns.size(); ++k) {
            const std::string_view field =
                columns[k] < fields.size() ? std::string_view(fields[columns[k]]) : "";
            const double value = parse_number(field, true).value_or(NAN);
            if (!std::isfinite(value) && !is_missing(field)) {
                throw InputError(
                    reader.place(),
                    fmt::format(
                        "{} in column {} is not a finite number.{}", excerpt(field),
                        columns[k] < headings_.size() ? excerpt(headings_[columns[k]])
                                                      : std::to_string(columns[k] + 1),
                        looks_grouped(field) ? " Save it with no marks between thousands." : ""));
            }
            commas[k].see(field, reader);
            found.values[k].push_back(value);
        }
    }
    for (const CommaUse& use : commas) use.check(delimiter_);
    drop_total(last_label, found);
    return found;
}

}  // namespace springtide
