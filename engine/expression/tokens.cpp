#include "engine/expression/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "engine/expression/expression.hpp"

namespace springtide::expression {
namespace {

bool is_figure(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return starts_name(c) || is_figure(c); }
bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == 127; }

Token number_token(std::string_view rest, std::size_t offset) {
    Token token{Token::Kind::number, {}, offset};
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), token.value);
    token.text = rest.substr(0, std::size_t(end - rest.data()));
    if (error != std::errc())
        throw Mistake(offset, fmt::format("the number {} is out of range.", token.text));
    return token;
}

Token name_token(std::string_view rest, std::size_t offset) {
    std::size_t size = 1;
    while (size < rest.size() &&
           (continues_name(rest[size]) ||
            (rest[size] == '.' && size + 1 < rest.size() && continues_name(rest[size + 1]))))
        ++size;
    const std::string_view word = rest.substr(0, size);
    const bool is_logic = word == "and" || word == "or" || word == "not";
    return {is_logic ? Token::Kind::symbol : Token::Kind::name, word, offset};
}

Token quoted_token(std::string_view rest, std::size_t offset) {
    const std::size_t end = rest.find('`', 1);
    const std::string_view name = rest.substr(1, end - 1);
    if (end == std::string_view::npos || name.empty() ||
        std::any_of(name.begin(), name.end(), is_control))
        throw Mistake(offset, "a name and another backtick must follow this backtick.");
    return {Token::Kind::name, name, offset};
}

Token symbol_token(std::string_view rest, std::size_t offset) {
    constexpr std::pair<std::string_view, std::string_view> foreign[] = {
        {"**", "^"}, {"&", "and"}, {"|", "or"}, {"%", "mod(a, b)"}, {"?", "if(condition, a, b)"}};
    for (const auto& [theirs, ours] : foreign)
        if (rest.starts_with(theirs))
            throw Mistake(offset, fmt::format("there is no \"{}\". Write {}.", theirs, ours));
    for (const std::string_view pair : {"<=", ">=", "==", "!="})
        if (rest.starts_with(pair)) return {Token::Kind::symbol, pair, offset};
    if (std::string_view("+-*/^()[],;=<>.").find(rest[0]) != std::string_view::npos)
        return {Token::Kind::symbol, rest.substr(0, 1), offset};
    if (rest[0] == '!') throw Mistake(offset, "there is no \"!\". Write not.");
    if (is_control(rest[0]) || static_cast<unsigned char>(rest[0]) > 127)
        throw Mistake(offset, "this character has no meaning here. Write plain ASCII.");
    throw Mistake(offset, fmt::format("\"{}\" has no meaning in an expression.", rest[0]));
}

}  // namespace

bool is_plain_name(std::string_view name) {
    return !name.empty() && starts_name(name[0]) && std::ranges::all_of(name, continues_name);
}

std::vector<Token> tokens_of(std::string_view text) {
    if (text.size() > most_characters)
        throw Mistake(most_characters, fmt::format("an expression may have {} characters at most.",
                                                   most_characters));
    std::vector<Token> tokens;
    std::size_t after_last = 0;
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        const char first = rest[0];
        if (first == ' ' || first == '\t' || first == '\n' || first == '\r') {
            ++at;
            continue;
        }
        if (first == '#') {
            at += std::min(rest.find('\n'), rest.size());
            continue;
        }
        if (is_figure(first) || (first == '.' && rest.size() > 1 && is_figure(rest[1])))
            tokens.push_back(number_token(rest, at));
        else if (starts_name(first))
            tokens.push_back(name_token(rest, at));
        else
            tokens.push_back(first == '`' ? quoted_token(rest, at) : symbol_token(rest, at));
        at += tokens.back().text.size() + (first == '`' ? 2 : 0);
        after_last = at;
    }
    tokens.push_back({Token::Kind::end, {}, after_last});
    return tokens;
}

}  // namespace springtide::expression
