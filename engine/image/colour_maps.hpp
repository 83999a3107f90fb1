// Colours for the values of a scalar field.
#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace springtide {

// viridis (the default, and first), plasma, inferno, coolwarm and grey.
std::vector<std::string_view> colour_map_names();

// Red, green and blue in sRGB, from 0 to 1, at a share of the way along the map. The share is
// clamped to 0 to 1. The name must be one of the above.
std::array<double, 3> map_colour(std::string_view name, double share);

// What defines a map: for each colour, a Chebyshev series over the shares.
using ColourSeries = std::array<std::array<double, 16>, 3>;
const ColourSeries& colour_series(std::string_view name);

}  // namespace springtide
