#include "engine/io/graph/edge_list_layout.hpp"

#include <algorithm>
#include <span>

#include "engine/base/errors.hpp"
#include "engine/io/graph/graph_formats.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide {
namespace {

constexpr std::size_t surveyed_rows = 1000;
constexpr std::size_t most_rows_of_heading = 10;

struct Row {
    std::vector<std::string> fields;
    std::size_t line;
};

std::vector<Row> first_rows(std::string_view text, char delimiter) {
    std::vector<Row> rows;
    try {
        for (RowReader reader(text, delimiter, ""); rows.size() < surveyed_rows && reader.next();) {
            if (!is_wrapping(reader.fields()[0])) rows.push_back({reader.fields(), reader.line()});
        }
    } catch (const InputError&) {
        // Quotes may fail to pair with a wrong delimiter. With the right one the reader will say
        // so.
        return rows;
    }
    return rows;
}

std::string_view field_of(const Row& row, std::size_t column) {
    return column < row.fields.size() ? row.fields[column] : std::string_view();
}

bool is_number(std::string_view field) { return parse_number(field, true).has_value(); }

// Whether the delimiter only cut into the third column of a row that spaces divide, as in
// "a b 0,5", "1 2<tab>3" or "a b {'weight': 1, 'kind': 2}".
bool cut_by_accident(const Row& row) {
    const std::string_view first = row.fields[0];
    const std::size_t space = first.find(' ');
    if (space == std::string_view::npos) return false;
    const bool number_last = is_number(first.substr(first.rfind(' ') + 1));
    return first.find(" {") != std::string_view::npos ||
           first.find(" # ") != std::string_view::npos ||
           (number_last && is_number(first.substr(0, space))) ||
           (number_last && first.rfind(' ') != space && is_number(row.fields[1]));
}

// The one that divides most rows. Spaces also occur within names, so they count for half.
char delimiter_of(std::string_view text) {
    char best = ' ';
    std::ptrdiff_t most = 0;
    for (const char delimiter : {' ', '\t', ';', ',', '|'}) {
        const auto divided =
            std::ranges::count_if(first_rows(text, delimiter), [&](const Row& row) {
                return row.fields.size() > 1 && (delimiter == ' ' || !cut_by_accident(row));
            });
        const std::ptrdiff_t score = delimiter == ' ' ? divided : 2 * divided;
        if (score <= most) continue;
        best = delimiter;
        most = score;
    }
    return best;
}

// So that "FromNodeId", "from_name" and "FROM" are one word.
std::string keyword_of(const std::string& field) {
    std::string word = in_lower_case(field);
    std::erase_if(word, [](char letter) {
        return std::string_view(" _-.:").find(letter) != std::string_view::npos;
    });
    for (const std::string_view ending : {"id", "name", "node"}) {
        if (word.size() > ending.size() && word.ends_with(ending))
            word.resize(word.size() - ending.size());
    }
    return word;
}

std::optional<std::size_t> column_named(const Row& row,
                                        std::initializer_list<std::string_view> words) {
    for (std::size_t column = 0; column < row.fields.size(); ++column) {
        if (std::ranges::find(words, keyword_of(row.fields[column])) != words.end()) return column;
    }
    return std::nullopt;
}

EdgeColumns under_header(const Row& row, std::size_t source, std::size_t target) {
    return {row.line + 1, row.fields, source, target,
            column_named(row, {"weight", "weights", "w", "value", "count", "strength"})};
}

std::optional<EdgeColumns> columns_by_name(const Row& row) {
    const auto source = column_named(row, {"source", "src", "from", "origin", "start", "parent",
                                           "node1", "nodea", "id1", "vertex1"});
    const auto target = column_named(row, {"target", "tgt", "dst", "dest", "to", "destination",
                                           "end", "child", "node2", "nodeb", "id2", "vertex2"});
    if (!source || !target) return std::nullopt;
    return under_header(row, *source, *target);
}

// Whether a column holds only numbers from a row on, in the rows that are edges.
bool holds_numbers(std::span<const Row> rows, std::size_t column) {
    return rows.size() > 1 && rows[0].fields.size() > 1 &&
           std::ranges::all_of(rows, [&](const Row& row) {
               return row.fields.size() < 2 || is_number(field_of(row, column));
           });
}

// A title, or a header of unknown words, shows as text above a column of numbers.
std::optional<EdgeColumns> columns_by_content(std::span<const Row> rows, std::size_t index,
                                              std::size_t first) {
    const Row& row = rows[index];
    const auto heads_numbers = [&](std::size_t column) {
        return !is_number(field_of(row, column)) && holds_numbers(rows.subspan(index + 1), column);
    };
    const bool named = !field_of(row, first + 1).empty();
    if (heads_numbers(first) && heads_numbers(first + 1)) {
        if (!named) return EdgeColumns{row.line + 1, {}, first, first + 1, first + 2};
        // R and pandas put the rows' numbers first, under no name.
        if (field_of(row, first).empty() && row.fields.size() > first + 2) ++first;
        return under_header(row, first, first + 1);
    }
    if (index == 0 && named && !field_of(row, first + 2).empty() && heads_numbers(first + 2) &&
        !is_number(row.fields[first]))
        return under_header(row, first, first + 1);
    return std::nullopt;
}

// Whether a row starts with two numbers, even if it has a delimiter of its own.
bool is_numbered_edge(const Row& row) {
    const std::string_view first = row.fields[0];
    if (row.fields.size() > 1) return is_number(first) && is_number(row.fields[1]);
    const std::size_t end = first.find_first_of(" \t,;");
    return end != std::string_view::npos && is_number(first.substr(0, end)) &&
           is_number(first.substr(first.find_last_of(" \t,;") + 1));
}

EdgeColumns columns_of(std::span<const Row> rows) {
    // A table need not start in a spreadsheet's first column.
    std::size_t first = 0;
    const auto blank = [&](const Row& row) { return field_of(row, first).empty(); };
    while (!rows.empty() && std::ranges::all_of(rows, blank)) ++first;

    for (std::size_t index = 0; index < std::min(rows.size(), most_rows_of_heading); ++index) {
        std::optional<EdgeColumns> columns = columns_by_name(rows[index]);
        if (!columns && is_numbered_edge(rows[index])) break;
        if (!columns) columns = columns_by_content(rows, index, first);
        if (!columns) continue;
        // Rows above that share a name with it are edges, and so is it.
        const auto joined = [&](const Row& row) {
            return row.fields.size() == columns->header.size() &&
                   std::ranges::find_first_of(row.fields, columns->header) != row.fields.end() &&
                   !row.fields[0].empty();
        };
        if (std::ranges::any_of(rows.first(index), joined)) break;
        return *columns;
    }
    return {1, {}, first, first + 1, first + 2};
}

}  // namespace

bool is_wrapping(std::string_view first_field) {
    return first_field.starts_with("```") ||
           (first_field.starts_with("sep=") && first_field.size() <= 5);
}

EdgeListLayout survey_edge_list(std::string_view text) {
    EdgeListLayout table;
    table.delimiter = delimiter_of(text);
    const std::vector<Row> rows = first_rows(text, table.delimiter);
    table.columns = columns_of(rows);
    table.spaced_names = std::ranges::any_of(rows, [&](const Row& row) {
        const auto spaced = [&](std::size_t column) {
            return field_of(row, column).find(' ') != std::string_view::npos;
        };
        return row.line >= table.columns.first_line && row.fields.size() > 1 &&
               (spaced(table.columns.source) || spaced(table.columns.target));
    });
    return table;
}

}  // namespace springtide
