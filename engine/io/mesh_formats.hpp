// Checks a mesh file before Assimp reads it. Assimp names no line, passes over a vertex that it
// cannot read, and can hang on a damaged header.
#pragma once

#include <string>
#include <string_view>

namespace springtide {

constexpr double largest_coordinate = 1e38;
// Cutting a face into triangles can take time as the cube of its corners.
constexpr std::size_t most_face_corners = 10'000;

// These give the file without what Assimp does not need or would trip over. They throw InputError
// with the file, and the line or the element.
std::string checked_obj(std::string_view text, const std::string& file);
std::string checked_stl_text(std::string_view lower_case_text, const std::string& file);
std::string checked_ply(std::string_view bytes, const std::string& file);

// Throws if a face has too many corners.
void check_face_size(double corners, const std::string& file);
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
