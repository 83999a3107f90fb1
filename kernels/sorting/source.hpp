// The kernels of the radix sort, as C++ sees them.
#pragma once

#include <cstddef>

#include "kernels/backends/dialect.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

struct SortingSource {
    // The build joins these files, in this order, into the OpenCL program.
    // clang-format off
#include "kernels/sorting/radix.h"
#include "kernels/sorting/radix_tiles.h"
    // clang-format on
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SORTING_KERNELS(X) \
    X(take_keys) X(gather_rows) X(count_digits) X(scan_digits) X(scatter_by_digit)
