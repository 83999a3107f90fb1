// Helps with words that are misspelt.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace springtide {

using Words = std::vector<std::string_view>;

std::string in_lower_case(std::string_view text);
bool same_ignoring_case(std::string_view a, std::string_view b);
bool contains_ignoring_case(std::string_view text, std::string_view part);

// The nearest known word, if it is a slip of the pen away.
std::optional<std::string_view> close_word(std::string_view word, const Words& known);

// ` Did you mean "x"?` for the nearest known word.
std::string suggest(std::string_view word, const Words& known);

}  // namespace springtide
