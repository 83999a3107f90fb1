// What a scene's text needs besides toml++: a limit on nesting, and hints for its errors.
#pragma once

#include <string>
#include <string_view>

namespace springtide {

// Of lists and tables within each other, and of the parts of a dotted key.
constexpr int deepest_nesting = 32;

// Throws InputError for text that nests deeper, on which the parser would run out of stack.
void check_nesting(std::string_view text, const std::string& name);

// TOML allows nothing beyond ASCII outside strings and comments, and toml++ 3.4 has undefined
// behaviour on much of it. This ends the text at the first such letter with a question mark, where
// the parser stops unless it finds an earlier slip. Other text is returned as it is.
std::string cut_at_bare_letter(std::string_view text);

// A sentence on how to mend a common slip, from toml++'s words for it and the line that has it; or
// nothing. It starts with a space.
std::string hint_for(std::string_view description, std::string_view text, std::size_t line);

}  // namespace springtide
