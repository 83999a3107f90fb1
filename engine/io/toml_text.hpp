// What a scene's text needs besides toml++: a limit on nesting, and hints for its errors.
#pragma once

#include <string>
#include <string_view>

namespace springtide {

// Of lists and tables within each other, and of the parts of a dotted key.
constexpr int deepest_nesting = 32;

// Throws InputError for text that nests deeper, on which the parser would run out of stack.
void check_nesting(std::string_view text, const std::string& name);

// The place of the first byte beyond ASCII that is in no string or comment, or npos. TOML allows
// none, and toml++ 3.4 has undefined behaviour on many, so it must not be given one.
std::size_t first_bare_letter(std::string_view text);

// A sentence on how to mend a common slip, from toml++'s words for it and the line that has it; or
// nothing. It starts with a space.
std::string hint_for(std::string_view description, std::string_view text, std::size_t line);

}  // namespace springtide
