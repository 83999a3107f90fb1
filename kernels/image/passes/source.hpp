// The image passes' kernels as C++ sees them.
#pragma once

#include "kernels/backends/dialect.hpp"

#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif
#define IN_GROUP
#define GROUP_KERNEL KERNEL

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The build joins the files that are included here, in this order, into the OpenCL program.
struct PassRecords {
#include "kernels/image/passes/records.h"
};

// With TUNED, a GPU's work groups pass data through their own memory.
template <bool TUNED>
struct PassSourceOf : PassRecords {
    // clang-format off
#include "kernels/image/passes/pixels.h"
#include "kernels/image/passes/colour.h"
#include "kernels/image/passes/filters.h"
#include "kernels/image/passes/row_filter.h"
#include "kernels/image/passes/blur_tiles.h"
#include "kernels/image/passes/wavelet.h"
#include "kernels/image/passes/wavelet_tiles.h"
#include "kernels/image/passes/peaks.h"
    // clang-format on
};

using PassSource = PassSourceOf<false>;

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// Those that have a specialisation on GPUs, and then all that have a portable form. The kernels
// that end in _in_tiles have none.
// clang-format off
#define STAGED_PASS_KERNELS(X) \
    X(mix_channels) X(rct) X(rct_inverse) X(colormap) X(tonemap) X(convolve_small) X(convolve_rows)
#define PASS_KERNELS(X) \
    STAGED_PASS_KERNELS(X) X(convert) X(grey) X(grey_of_bytes) X(convolve) \
    X(lift_columns) X(lift_rows) X(copy_words) X(multiply_and_add)
// clang-format on
