// The kernels that drag bodies and stir fluid in the viewer, in single precision.
#pragma once

#include "kernels/physics/source.hpp"

// For the OpenCL program alone: C++ inherits these.
// clang-format off
#ifdef __OPENCL_VERSION__
#include "kernels/core/basics.h"
#include "kernels/core/grid.h"
#include "kernels/core/clock.h"
#include "kernels/core/sink.h"
#include "kernels/core/integrate.h"
#include "kernels/solids/points.h"
#endif
// clang-format on

namespace springtide::kernels {

struct Dragging;

inline namespace SPRINGTIDE_TARGET {

struct MouseSpringSource : Source<float> {
#include "kernels/mouse_spring/mouse_spring.h"
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#define SPRINGTIDE_MOUSE_SPRING_KERNELS(X) X(pull_solids) X(stir_fluid)
