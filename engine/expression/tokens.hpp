// Cuts the text of an expression into numbers, names and symbols.
#pragma once

#include <string_view>
#include <vector>

namespace springtide::expression {

struct Token {
    enum class Kind { number, name, symbol, end };

    Kind kind = Kind::end;
    std::string_view text;
    std::size_t offset = 0;
    double value = 0;  // of a number
};

// The last is the end. `and`, `or` and `not` are symbols. Throws a Mistake.
std::vector<Token> tokens_of(std::string_view text);

}  // namespace springtide::expression
