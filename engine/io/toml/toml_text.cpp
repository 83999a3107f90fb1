#include "engine/io/toml/toml_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

// The last character of the string that opens at `at`.
std::size_t end_of_string(std::string_view text, std::size_t at) {
    const char quote = text[at];
    const std::string mark(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
    for (at += mark.size(); at < text.size(); ++at) {
        if (quote == '"' && text[at] == '\\') {
            ++at;
        } else if (text.substr(at).starts_with(mark)) {
            // Between triple quotes, the text itself may end in quotes.
            return mark.size() == 1 ? at : text.find_first_not_of(quote, at) - 1;
        }
    }
    return text.size();
}

}  // namespace

void check_nesting(std::string_view text, const std::string& name) {
    int brackets = 0;
    int dots = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (letter == '"' || letter == '\'') at = end_of_string(text, at);
        if (letter == '#') at = text.find('\n', at) - 1;
        if (letter == '[' || letter == '{') ++brackets;
        if (letter == ']' || letter == '}') --brackets;
        if (letter == '.') ++dots;
        if (letter == '=' || letter == ',' || letter == '\n') dots = 0;
        if (brackets <= deepest_nesting && dots < deepest_nesting) continue;
        const std::string_view before = text.substr(0, at);
        throw InputError(
            name.starts_with("--set ")
                ? name
                : fmt::format("{}:{}:{}", name, 1 + std::count(before.begin(), before.end(), '\n'),
                              at - before.rfind('\n')),
            fmt::format("this is nested deeper than the limit of {}.", deepest_nesting));
    }
}

std::string cut_at_bare_letter(std::string_view text) {
    for (std::size_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (static_cast<unsigned char>(letter) >= 0x80)
            return std::string(text.substr(0, at)) + '?';
        if (letter == '"' || letter == '\'') at = end_of_string(text, at);
        if (letter == '#') at = text.find('\n', at) - 1;
    }
    return std::string(text);
}

std::string hint_for(std::string_view description, std::string_view text, std::size_t line) {
    for (; line > 1; --line) text.remove_prefix(text.find('\n') + 1);
    text = text.substr(0, text.find_first_of("\n#"));
    const auto has = [&](std::string_view part) {
        return text.find(part) != std::string_view::npos;
    };
    const auto says = [&](std::string_view part) {
        return description.find(part) != std::string_view::npos;
    };
    if (says("after '\\r'")) return " Save the file with LF or CRLF at the ends of lines.";
    if (has("\xc2\xa0")) return " The line has a no-break space; type a plain one.";
    if (has("“") || has("”") || has("‘") || has("’")) return " Use straight quotes.";
    if (has("−") || has("–")) return " Use a plain hyphen as the minus sign.";
    if (has("\\") && (says("escape") || says("hex"))) return " In a path, write / and not \\.";
    if (says("saw ','") && !has("[") && !has("{"))
        return " A number takes a decimal point, not a comma.";
    const std::string_view key = text.substr(0, text.find('='));
    if (!key.starts_with('"') &&
        std::any_of(key.begin(), key.end(), [](unsigned char c) { return c >= 0x80; }) && has("="))
        return " A key with letters beyond ASCII needs quotes round it.";
    return "";
}

}  // namespace springtide
