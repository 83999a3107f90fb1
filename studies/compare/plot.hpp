// Draws figures as SVG. Every string is taken as plain text.
#pragma once

#include "studies/compare/check.hpp"

namespace springtide {

struct Panel {
    std::string title;
    std::string note;  // a line under the title
    Figure figure;
};

// One picture, with the panels in two columns over a caption. It serves as a file and within HTML.
//
// A trace is a line, broken at each NaN and thinned to what can be seen. It is drawn as points if
// its x goes back and forth, as that of particles does, or if it has few: up to 3 simulated ones,
// or up to 40 expected ones other than the 2 ends of a straight line.
std::string plot_svg(const std::vector<Panel>& panels, const std::string& caption = "");

}  // namespace springtide
