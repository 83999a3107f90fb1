// A square matrix as a graph: row i is node i, and each stored entry is an edge.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "engine/base/errors.hpp"
#include "engine/io/graph/graph_formats.hpp"
#include "engine/io/text/fields.hpp"

namespace springtide {
namespace {

// A size line alone must not be able to fill the memory.
constexpr std::size_t most_empty_rows = 10'000'000;

struct Kind {
    bool dense = false;
    std::size_t values = 0;  // numbers in an entry, after its row and column
    std::string symmetry = "general";
};

Kind kind_of(const std::string& banner, const std::string& place) {
    if (banner.empty()) return {};
    std::istringstream words(banner.substr(banner.find("market") + 6));
    const auto take = [&](const std::vector<std::string>& choices) {
        std::string word;
        words >> word;
        if (std::ranges::find(choices, word) != choices.end()) return word;
        throw InputError(place, fmt::format("the banner has \"{}\" where it needs {}.", word,
                                            fmt::join(choices, " or ")));
    };
    take({"matrix"});
    Kind kind;
    kind.dense = take({"coordinate", "array"}) == "array";
    const std::string field = take({"pattern", "real", "double", "integer", "complex"});
    if (field != "pattern" || kind.dense) kind.values = field == "complex" ? 2 : 1;
    kind.symmetry = take({"general", "symmetric", "skew-symmetric", "hermitian"});
    return kind;
}

std::size_t whole_number(const RowReader& rows, std::size_t column, std::size_t least,
                         std::size_t most, const char* what) {
    const std::string& field = rows.fields()[column];
    const double value = parse_number(field).value_or(-1);
    if (value >= double(least) && value <= double(most) && value == std::floor(value))
        return std::size_t(value);
    throw InputError(rows.place(),
                     fmt::format("{} must be a whole number from {} to {}, not \"{:.40}\".", what,
                                 least, most, field));
}

// Whether an entry is other than zero.
bool check_values(const RowReader& rows, std::size_t first, std::size_t count) {
    if (rows.fields().size() < first + count) {
        throw InputError(rows.place(),
                         fmt::format("an entry of this matrix has {} numbers, and this one has {}.",
                                     first + count, rows.fields().size()));
    }
    bool nonzero = false;
    for (std::size_t column = first; column < first + count; ++column) {
        std::string field = rows.fields()[column];
        std::ranges::replace(field, 'D', 'e');  // Fortran's exponent
        const std::optional<double> value = parse_number(field, true);
        if (!value)
            throw InputError(rows.place(),
                             fmt::format("\"{:.40}\" is not a number.", rows.fields()[column]));
        nonzero |= *value != 0;
    }
    return nonzero;
}

}  // namespace

Graph parse_matrix_market(std::string_view text, const std::string& banner,
                          const std::string& file) {
    const Kind kind = kind_of(banner, file + ":1");
    RowReader rows(text, ' ', file);
    if (!rows.next()) throw InputError(file, "the line that gives the matrix's size is missing.");
    const std::string size_line = rows.place();
    if (rows.fields().size() < (kind.dense ? 2 : 3)) {
        throw InputError(size_line,
                         kind.dense
                             ? "the size line needs the numbers of rows and columns."
                             : "the size line needs the numbers of rows, columns and entries.");
    }
    constexpr std::size_t any = 4'000'000'000;
    const std::size_t size = whole_number(rows, 0, 1, any, "the number of rows");
    if (const std::size_t columns = whole_number(rows, 1, 1, any, "the number of columns");
        columns != size)
        throw InputError(
            size_line,
            fmt::format("the matrix is {} × {}, and a graph needs a square one.", size, columns));

    // A dense matrix lists its columns in turn; one with a symmetry lists only its lower triangle.
    const std::size_t below = kind.symmetry == "skew-symmetric" ? 1 : 0;
    const auto top_of = [&](std::size_t column) {
        return kind.symmetry == "general" ? 0 : column + below;
    };
    std::size_t entries =
        kind.symmetry == "general" ? size * size : size * (size + 1 - 2 * below) / 2;
    if (!kind.dense) entries = whole_number(rows, 2, 0, any, "the number of entries");

    Graph graph;
    std::size_t found = 0;
    for (std::size_t column = 0, row = top_of(0); rows.next(); ++found) {
        if (found == entries)
            throw InputError(
                rows.place(),
                fmt::format("there are more than the {} entries that the size line gives.",
                            entries));
        const bool nonzero = check_values(rows, kind.dense ? 0 : 2, kind.values);
        if (!kind.dense) {
            graph.edges.push_back(
                {std::uint32_t(whole_number(rows, 0, 1, size, "the row") - 1),
                 std::uint32_t(whole_number(rows, 1, 1, size, "the column") - 1)});
            continue;
        }
        if (nonzero) graph.edges.push_back({std::uint32_t(row), std::uint32_t(column)});
        if (++row == size) row = top_of(++column);
    }
    if (found < entries)
        throw InputError(
            size_line,
            fmt::format("this line gives {} entries, but the file ends after {}.", entries, found));
    if (size > 2 * found + most_empty_rows)
        throw InputError(
            size_line,
            fmt::format("more than {} of the {} rows are empty, which is too many to draw.",
                        most_empty_rows, size));
    graph.names.reserve(size);
    for (std::size_t node = 1; node <= size; ++node) graph.names.push_back(std::to_string(node));
    return graph;
}

}  // namespace springtide
