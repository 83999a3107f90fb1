#include "engine/io/csv/csv_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide {
namespace {

constexpr std::size_t longest_table = 8'000'000'000;  // bytes

bool looks_grouped(std::string_view field) {
    return field.find(',') != std::string_view::npos &&
           field.find_first_not_of("+-0123456789,.' \xc2\xa0") == std::string_view::npos;
}

// A last row that says that it is the total, and is.
void drop_total(std::string_view label, CsvFile::Columns& table) {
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

CsvFile::CsvFile(const std::filesystem::path& path)
    : name_(path.string()), text_(read_text_file(path, longest_table)) {}

std::string_view CsvFile::unit_under(std::size_t column) const {
    return column < layout_.units.size() ? unit_in(layout_.units[column]) : "";
}

Heading CsvFile::heading(std::size_t column) const {
    Heading parts = column < headings().size() ? split_heading(headings()[column]) : Heading{};
    if (parts.unit.empty() || parts.unit == "-") parts.unit = unit_under(column);
    return parts;
}

double CsvFile::factor_to(std::string_view base, std::size_t column) const {
    const Heading parts = heading(column);
    if (parts.unit.empty()) return 1;
    const Unit* unit = find_unit(parts.unit);
    if (unit != nullptr && unit->base == base) return unit->factor;
    throw InputError(name_, fmt::format("column {} is in {}, which cannot be turned into {}.",
                                        excerpt(parts.name), excerpt(parts.unit), base));
}

std::optional<std::size_t> CsvFile::find(std::string_view name) const {
    if (has_column(name)) return column(name);
    for (std::size_t k = 0; k < headings().size(); ++k) {
        if (same_ignoring_case(heading(k).name, name)) return k;
    }
    return std::nullopt;
}

bool CsvFile::has_column(std::string_view name) const {
    return std::any_of(headings().begin(), headings().end(), [&](const std::string& heading) {
        return same_ignoring_case(heading, name);
    });
}

std::size_t CsvFile::column(std::string_view name) const {
    for (const bool exact : {true, false}) {
        const auto matches = [&](const std::string& heading) {
            return exact ? heading == name : same_ignoring_case(heading, name);
        };
        const auto found = std::find_if(headings().begin(), headings().end(), matches);
        if (found == headings().end()) continue;
        if (std::any_of(found + 1, headings().end(), matches))
            throw InputError(
                name_, fmt::format("two columns are named {:?}. Give its number instead.", name));
        return std::size_t(found - headings().begin());
    }
    const double number = parse_number(name).value_or(0);
    if (layout_.doubtful_pair > 0 && (number == 1 || number == 2)) {
        throw InputError(
            fmt::format("{}:{}", name_, layout_.doubtful_pair),
            "the comma here may be a decimal point, or may divide two columns under a title. Name "
            "the one column by its heading, or give each of the two a heading.");
    }
    if (number >= 1 && number <= double(width()) && number == std::floor(number))
        return std::size_t(number) - 1;
    throw InputError(
        name_,
        fmt::format(
            "there is no column {:?}.{}", name,
            headings().empty()
                ? fmt::format(" The table has no header, so give a number from 1 to {}.", width())
                : suggest(name, Words(headings().begin(), headings().end()))));
}

// Where spaces divide the columns, nothing shows which of them a short row lacks.
void CsvFile::check_width(const RowReader& reader) const {
    const std::vector<std::string>& fields = reader.fields();
    std::size_t count = fields.size();
    if (count > width() && fields[width()].starts_with('#')) count = width();
    const bool untitled = layout_.header_line == 0 && reader.line() == layout_.first_line;
    if (count == width() || (count < width() && layout_.delimiter != ' ' && !untitled)) return;
    throw InputError(
        reader.place(),
        fmt::format("this row has {} field{}, and the {} has {}.", count, count == 1 ? "" : "s",
                    layout_.headings.empty() ? "table" : "header", width()));
}

CsvFile::Columns CsvFile::read(const std::vector<std::size_t>& columns) const {
    Columns found{std::vector<std::vector<double>>(columns.size()), {}};
    std::vector<CommaUse> commas(width());
    std::string last_label;
    for (RowReader reader = layout_.rows_of(text_, name_); reader.next();) {
        const std::vector<std::string>& fields = reader.fields();
        if (reader.line() < layout_.first_line || fields == headings()) continue;
        if (fields[0].starts_with("```")) continue;  // Markdown's fence
        check_width(reader);
        for (std::size_t k = 0; k < std::min(width(), fields.size()); ++k)
            commas[k].see(fields[k], reader);
        found.lines.push_back(reader.line());
        last_label = fields[0];
        for (std::size_t k = 0; k < columns.size(); ++k) {
            const std::string_view field =
                columns[k] < fields.size() ? std::string_view(fields[columns[k]]) : "";
            const double value = parse_number(field, true).value_or(NAN);
            if (!std::isfinite(value) && !is_missing(field)) {
                const bool first_words = found.lines.size() == 1 && !is_spreadsheet_error(field);
                throw InputError(
                    reader.place(),
                    fmt::format("{} in column {} is not a finite number.{}", excerpt(field),
                                columns[k] < headings().size() ? excerpt(headings()[columns[k]])
                                                               : std::to_string(columns[k] + 1),
                                looks_grouped(field) ? " Save it with no marks between thousands."
                                : first_words ? " If this is a row of units, put them in brackets."
                                              : ""));
            }
            found.values[k].push_back(value);
        }
    }
    for (const std::size_t column : columns) {
        CommaUse use = commas[column];
        for (const CommaUse& other : commas) use.see_elsewhere(other);
        use.check(layout_.delimiter);
    }
    drop_total(last_label, found);
    return found;
}

}  // namespace springtide
