// The network's kernels as C++ sees them. Every layer kernel has direct_layer's signature.
#pragma once

#include <cstddef>

#include "kernels/backends/dialect.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

struct CnnSource {
    // The build joins these files, in this order, into the OpenCL program.
    // clang-format off
#include "kernels/image/cnn/dialect.h"
#include "kernels/image/cnn/shapes.h"
#include "kernels/image/cnn/tiles.h"
#include "kernels/image/cnn/direct.h"
#include "kernels/image/cnn/winograd.h"
#include "kernels/image/cnn/groups.h"
    // clang-format on
};

using Work = CnnSource::Work;
using Extent = CnnSource::Extent;
using LayerShape = CnnSource::LayerShape;

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SPRINGTIDE_NETWORK_KERNELS(X) X(cut_tile) X(paste_tile) X(direct_layer) X(find_abilities)
