#include "engine/io/toml/expression_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

// Walks through a file, and counts lines and columns as toml++ does.
struct FileCursor {
    std::string_view rest;
    std::size_t line = 1;
    std::size_t column = 1;

    void skip(std::size_t bytes) {
        for (; bytes > 0 && !rest.empty(); --bytes) {
            const bool ends_line = rest[0] == '\n';
            rest.remove_prefix(1);
            if (rest.empty() || !continues_character(rest[0])) column = ends_line ? 1 : column + 1;
            line += std::size_t(ends_line);
        }
    }

    bool skip_line_end() {
        const std::size_t bytes =
            rest.starts_with("\r\n") ? 2 : std::size_t(rest.starts_with('\n'));
        skip(bytes);
        return bytes > 0;
    }

    // A backslash at the end of a line takes away the blanks that follow it.
    void skip_folds() {
        while (rest.size() > 1 && rest[0] == '\\' &&
               std::string_view(" \t\r\n").find(rest[1]) != std::string_view::npos)
            skip(rest.find_first_not_of(" \t\r\n", 1));
    }

    // Gives the number of bytes that it stands for.
    std::size_t skip_escape() {
        const std::size_t figures = rest.starts_with("\\u") ? 4 : rest.starts_with("\\U") ? 8 : 0;
        const std::string_view hex = rest.substr(std::min<std::size_t>(2, rest.size()), figures);
        std::uint32_t code = 0;
        std::from_chars(hex.data(), hex.data() + hex.size(), code, 16);
        skip(2 + figures);
        return 1 + std::size_t(code >= 0x80) + std::size_t(code >= 0x800) +
               std::size_t(code >= 0x10000);
    }
};

// Of the byte at `offset` in a string's value.
std::string place_within(const toml::node& string, std::string_view file, std::size_t offset) {
    const toml::source_region& source = string.source();
    if (!source.path || source.path->starts_with("--set "))
        return fmt::format("{}, at character {} of the expression", place_of(source), offset + 1);
    if (file.starts_with("\xef\xbb\xbf")) file.remove_prefix(3);
    FileCursor cursor{file};
    while (!cursor.rest.empty() &&
           (cursor.line < source.begin.line || cursor.column < source.begin.column))
        cursor.skip(1);

    const bool has_escapes = cursor.rest.starts_with('"');
    const bool has_lines = cursor.rest.starts_with(R"(""")") || cursor.rest.starts_with("'''");
    cursor.skip(has_lines ? 3 : 1);
    if (has_lines) cursor.skip_line_end();
    for (std::size_t done = 0;; ++done) {
        if (has_escapes) cursor.skip_folds();
        if (done >= offset) break;
        if (has_escapes && cursor.rest.starts_with('\\')) {
            done += cursor.skip_escape() - 1;
        } else if (!cursor.skip_line_end()) {
            cursor.skip(1);
        }
    }
    return fmt::format("{}:{}:{}", *source.path, cursor.line, cursor.column);
}

}  // namespace

expression::Expression read_expression(const toml::node& node, std::string_view file,
                                       std::span<const expression::Variable> variables,
                                       const std::string& title) {
    if (node.is_number()) {
        const double value = number_of(node);
        if (const auto objection = objection_to(value, any_real))
            throw InputError(place_of(node.source()), fmt::format("{} {}", title, *objection));
        return {{{.value = value}}, {0}};
    }
    if (!node.is_string())
        throw InputError(place_of(node.source()), title + " needs an expression in quotes.");
    try {
        return expression::parse(node.as_string()->get(), variables);
    } catch (const expression::Mistake& mistake) {
        const Words known(mistake.known_names.begin(), mistake.known_names.end());
        throw InputError(place_within(node, file, mistake.offset),
                         fmt::format("in {}: {}{}", title, mistake.what(),
                                     known.empty() ? "" : suggest(mistake.unknown_name, known)));
    }
}

}  // namespace springtide
