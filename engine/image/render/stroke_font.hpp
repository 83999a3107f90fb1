// A small font of pen strokes: digits, lower case, and the few other signs that legends need.
#pragma once

#include <string_view>
#include <vector>

namespace springtide {

// In pixels from the start of the baseline, rightwards and downwards.
struct Stroke {
    double from_x, from_y, to_x, to_y;
};

struct Lettering {
    std::vector<Stroke> strokes;
    double width = 0;
};

// `size` is the height of a digit. A sign after ^ is raised, and one that the font lacks is a gap.
Lettering letter(std::string_view text, double size);

// The share of each pixel in a box that a round pen covers.
struct Coverage {
    int left = 0, top = 0, width = 0;
    std::vector<double> shares;
};

Coverage cover(const std::vector<Stroke>& strokes, double pen_width);

}  // namespace springtide
