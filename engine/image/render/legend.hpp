// The strip at the foot of a picture, with the time and the colour bars.
#pragma once

#include <vector>

#include "engine/scene/look.hpp"

namespace springtide {

struct ColourBar {
    std::string title;  // with the units
    std::string map;
    Interval range;
};

// In pixels. It is 0 with no legend, or if the picture is too small for one to be read.
std::uint32_t legend_height(const Look& look);

// Its rows, in premultiplied RGBA with red in the lowest byte.
std::vector<std::uint32_t> draw_legend(const Look& look, double time,
                                       const std::vector<ColourBar>& bars);

// The same or a little wider, so that it ends on the ticks of a bar.
Interval rounded_out(Interval range);
// The same for strain, with zero in the middle.
Interval about_zero(Interval range);

}  // namespace springtide
