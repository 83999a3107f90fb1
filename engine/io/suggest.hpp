// Helps with words that are misspelt.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace springtide {

using Words = std::vector<std::string_view>;

bool same_ignoring_case(std::string_view a, std::string_view b);

// ` Did you mean "x"?` if one of the known words is close, or else a list of them.
std::string suggest(std::string_view word, const Words& known);

}  // namespace springtide
