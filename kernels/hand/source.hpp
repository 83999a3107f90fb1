// The kernels that drag bodies and stir fluid in the viewer, in single precision.
#pragma once

#include "kernels/source.hpp"

// For the OpenCL program alone: C++ inherits these.
// clang-format off
#ifdef __OPENCL_VERSION__
#include "kernels/basics.h"
#include "kernels/grid.h"
#include "kernels/clock.h"
#include "kernels/sink.h"
#include "kernels/integrate.h"
#include "kernels/solids.h"
#endif
// clang-format on

namespace springtide::kernels {

struct Handling;

inline namespace SPRINGTIDE_TARGET {

struct HandSource : Source<float> {
#include "kernels/hand/hand.h"
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SPRINGTIDE_HAND_KERNELS(X) X(pull_solids) X(stir_fluid)
