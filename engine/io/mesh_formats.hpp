// The formats behind mesh_file.hpp that have text in them. Assimp's readers of these name no line,
// pass over a vertex that they cannot read, and can hang on a damaged header.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace springtide {

struct Polygons {
    std::vector<std::array<float, 3>> points;  // all finite
    std::vector<std::uint32_t> corners;        // of every face in turn
    std::vector<std::uint32_t> sizes;          // of each face; at least 3

    // Ends the face whose corners were added last. A point or a line is dropped.
    void end_face(std::size_t size) {
        if (size < 3) return corners.resize(corners.size() - size);
        sizes.push_back(std::uint32_t(size));
    }
};

constexpr double largest_coordinate = 1e38;

// These throw InputError with the file, and the line or the element.
Polygons parse_obj(std::string_view text, const std::string& file);
Polygons parse_stl_text(std::string_view lower_case_text, const std::string& file);
Polygons parse_ply(std::string_view bytes, const std::string& file);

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

    [[noreturn]] void refuse(const std::string& cause) const;

  private:
    std::string_view rest_;
    const std::string& file_;
    std::size_t line_ = 1;
};

}  // namespace springtide
