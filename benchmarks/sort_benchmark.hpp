// The time of the radix sort.
#pragma once

#include "engine/compute/device.hpp"

namespace springtide {

// The median ms for so many pairs of 32-bit words, with random keys. Throws RunError if the keys do
// not come out in order.
double benchmark_sort(ComputeDevice& device, std::size_t pairs);

}  // namespace springtide
