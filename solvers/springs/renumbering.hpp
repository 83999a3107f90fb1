// Renumbers the points of a network so that springs join points that are close in memory.
#pragma once

#include <span>

#include "engine/base/vector.hpp"
#include "engine/compute/device.hpp"
#include "engine/model/springs.hpp"

namespace springtide {

// Both are empty if the points keep their numbers.
struct Renumbering {
    std::vector<std::uint32_t> points;   // the point that has each new number
    std::vector<std::uint32_t> numbers;  // the new number of each point
};

// Numbers the points along a space-filling curve through their places. That suits a mesh whose
// points are listed in no order. It keeps the numbers if the curve is no better, as it is not for
// a graph whose springs ignore distance.
Renumbering renumber_for_locality(ComputeDevice& device, std::span<const Vector> places,
                                  const std::vector<Spring>& springs);

}  // namespace springtide
