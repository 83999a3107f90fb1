// What TOML's text needs before toml++ parses it.
#pragma once

#include <string>
#include <string_view>

namespace springtide {

// Of lists and tables within each other, and of the parts of a dotted key.
constexpr int deepest_nesting = 32;

// Throws InputError for text that nests deeper, on which the parser would run out of stack.
void check_nesting(std::string_view text, const std::string& name);

}  // namespace springtide
