// The reader of each format of mesh.
#pragma once

#include <string>
#include <string_view>

#include "engine/io/mesh/mesh_faces.hpp"

namespace springtide {

constexpr double largest_coordinate = 1e38;

// These throw InputError with the file, and the line or the element.
Triangles parse_obj(std::string_view text, const std::string& file);
Triangles parse_text_stl(std::string_view lower_case_text, const std::string& file);
Triangles parse_ply(std::string_view bytes, const std::string& file);

[[noreturn]] void refuse_as_faceless(const std::string& file);

// Splits text at spaces, and counts its lines.
class WordReader {
  public:
    WordReader(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

    // Empty at the end of a line, or at a comment. A line that ends in a backslash goes on.
    std::string_view next();
    // The same, from whichever line has one.
    std::string_view next_anywhere();
    // False if there is none.
    bool next_line();
    [[nodiscard]] std::string_view rest() const { return rest_; }

    [[nodiscard]] std::string place() const;
    [[noreturn]] void refuse(const std::string& cause) const;

  private:
    std::string_view rest_;
    const std::string& file_;
    std::size_t line_ = 1;
};

}  // namespace springtide
