// Draws lines of text, in a font that is built into the program.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace springtide {

// The bytes of a TrueType file.
std::span<const unsigned char> built_in_font();

struct Glyph {
    int left = 0, top = 0;  // pixels from the start of the baseline, rightwards and downwards
    int width = 0;
    std::vector<unsigned char> coverage;  // of each pixel, row by row, out of 255
};

struct TextLine {
    std::vector<Glyph> glyphs;
    double width = 0;  // pixels
};

// The text is UTF-8, and `size` is the height of a digit in pixels.
TextLine draw_text(std::string_view text, double size);

}  // namespace springtide
