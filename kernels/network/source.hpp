// The network's kernels as C++ sees them. Every layer kernel has direct_layer's signature.
#pragma once

#include <cstddef>

#include "kernels/dialect.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

struct NetworkSource {
    // The build joins these files, in this order, into the OpenCL program.
    // clang-format off
#include "kernels/network/dialect.h"
#include "kernels/network/shapes.h"
#include "kernels/network/tiles.h"
#include "kernels/network/direct.h"
#include "kernels/network/winograd.h"
#include "kernels/network/groups.h"
    // clang-format on
};

using Work = NetworkSource::Work;
using Extent = NetworkSource::Extent;
using LayerShape = NetworkSource::LayerShape;

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SPRINGTIDE_NETWORK_KERNELS(X) X(cut_tile) X(paste_tile) X(direct_layer) X(find_abilities)
