// The kernels that exchange particles between ranks, as C++ sees them.
#pragma once

#include <cstddef>

#include "kernels/backends/dialect.hpp"

namespace springtide::kernels {

struct Halos;

inline namespace SPRINGTIDE_TARGET {

struct HaloSource {
#include "kernels/halo/halo.h"
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// clang-format off
#define HALO_KERNELS(X) \
    X(list_exports) X(drop_beyond) X(measure_strip) X(list_strip) X(count_in_columns) \
    X(pack_words) X(unpack_words)
// clang-format on
