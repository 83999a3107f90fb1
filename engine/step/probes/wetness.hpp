// Tells water from air in what a solver samples.
#pragma once

#include <span>

#include "engine/model/solver.hpp"

namespace springtide {

// What a point's readings are multiplied by: 1 from the surface down, and fading out above it.
double presence(const FieldSample& sample);

// The wetted length of a vertical line, as a wire gauge measures it. The samples go upwards,
// `interval` metres apart. Those in a solid count if there is water on top of it.
double wetted_length(std::span<const FieldSample> samples, const std::vector<bool>& in_solid,
                     double interval);

}  // namespace springtide
