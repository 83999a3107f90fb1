// Keeps users' text as text in what we write.
#pragma once

#include <string>
#include <string_view>

namespace springtide {

// For the content or a quoted attribute of HTML or SVG. Characters that XML forbids become spaces.
std::string escape_markup(std::string_view text);

// Quoted where CSV needs it. Text that a spreadsheet would run as a formula gets a leading
// apostrophe; a number keeps its sign.
std::string csv_field(std::string_view text);

}  // namespace springtide
