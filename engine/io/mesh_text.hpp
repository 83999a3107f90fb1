// Checks the text of OBJ and STL files line by line. Assimp names no line in its errors, and passes
// over a vertex that it cannot read, which would shift every index after it.
#pragma once

#include <string>
#include <string_view>

namespace springtide {

// These throw InputError with the file and line.

// The vertices and faces alone, as an OBJ file in its plainest form.
std::string plain_obj(std::string_view text, const std::string& file);

// The text must be in lower case.
void check_stl_text(std::string_view text, const std::string& file);

}  // namespace springtide
