#include "engine/image/colour_maps.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace springtide {
namespace {

struct NamedSeries {
    std::string_view name;
    ColourSeries series;
};

// Minimax fits to the maps that Matplotlib has under these names. The largest error is 0.2 of an
// 8-bit level for viridis, and 1.3 for any.
constexpr NamedSeries maps[] = {
    {"viridis",
     {{{0.4087, 0.2983, 0.255, 0.0802, -0.0331, -0.0197, -0.0018, 0.0066, 0.0021, -0.0036, -0.0014,
        0.0018, 0.001, -0.0008, -0.0009, 0.0002},
       {0.5187, 0.4547, -0.0574, -0.0049, -0.0085, 0.0007, 0.0021, 0.0008, -0.0003, 0.0001, 0.0002,
        -0.0003, 0.0003, -0.0003, 0.0002, -0.0004},
       {0.3759, -0.1467, -0.1707, 0.0211, 0.0148, 0.0288, 0.0147, 0.0048, 0.0041, 0.0012, -0.0007,
        -0.001, -0.0011, -0.0009, -0.0008, 0}}}},
    {"plasma",
     {{{0.6563, 0.4516, -0.1479, -0.0123, -0.0089, 0.0001, -0.0024, 0.0035, -0.0013, 0.0008,
        -0.0002, 0.0006, -0.0002, 0.0003, -0.0001, 0.0002},
       {0.3769, 0.4946, 0.1205, -0.0279, 0.0116, 0.0062, -0.0098, 0.0027, 0.0027, -0.0036, 0.0013,
        0.0008, -0.0015, 0.0006, 0.0004, -0.0015},
       {0.4093, -0.2612, -0.0739, 0.0707, -0.0016, -0.0004, 0.0058, -0.0026, -0.0059, -0.0018,
        -0.0021, -0.0019, -0.001, -0.0004, -0.0004, -0.0007}}}},
    {"inferno",
     {{{0.5907, 0.532, -0.1323, -0.0504, 0.0203, 0.0087, 0.0139, 0.0012, 0.0035, 0.0027, -0.0001,
        0.0001, -0.0002, -0.0009, -0.0001, 0.0001},
       {0.377, 0.4997, 0.1459, 0.0062, -0.0191, -0.0067, -0.0061, 0.0037, -0.001, -0.0044, 0.0036,
        -0.0012, -0.0002, 0.0016, -0.002, 0.0001},
       {0.2809, 0.1077, 0.0065, 0.2306, 0.0503, -0.0027, -0.0103, -0.0235, 0.0018, 0.0043, 0.0029,
        0.0027, -0.0052, -0.0058, -0.0024, 0.0023}}}},
    {"coolwarm",
     {{{0.6595, 0.2888, -0.2002, -0.0562, 0.0085, 0.006, 0.0001, -0.0013, -0.0005, 0.0007, 0.0005,
        -0.0002, -0.0002, 0.0004, 0.0008, -0.0004},
       {0.4946, -0.1082, -0.3355, -0.017, 0.0123, -0.0107, -0.0135, -0.005, -0.0002, -0.0021,
        -0.0039, -0.0019, 0.0009, 0.001, -0.0009, 0.0023},
       {0.6444, -0.3663, -0.2031, 0.071, 0.0118, -0.0073, -0.0018, 0.0014, 0.001, -0.0006, -0.0006,
        0.0003, 0.0004, -0.0003, -0.001, 0.0001}}}},
    {"grey", {{{0.5, 0.5}, {0.5, 0.5}, {0.5, 0.5}}}}};

}  // namespace

std::vector<std::string_view> colour_map_names() {
    std::vector<std::string_view> names;
    for (const NamedSeries& map : maps) names.push_back(map.name);
    return names;
}

const ColourSeries& colour_series(std::string_view name) {
    for (const NamedSeries& map : maps) {
        if (map.name == name) return map.series;
    }
    throw std::logic_error("no colour map has this name");
}

std::array<double, 3> map_colour(std::string_view name, double share) {
    const ColourSeries& series = colour_series(name);
    const double angle = std::acos(share > 0 ? 2 * std::min(share, 1.0) - 1 : -1);
    std::array<double, 3> colour{};
    for (std::size_t k = 0; k < 3; ++k) {
        for (std::size_t order = 0; order < series[k].size(); ++order)
            colour[k] += series[k][order] * std::cos(double(order) * angle);
        colour[k] = std::clamp(colour[k], 0.0, 1.0);
    }
    return colour;
}

}  // namespace springtide
