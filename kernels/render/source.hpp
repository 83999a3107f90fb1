// The renderer's kernels as C++ sees them. They share the physics' types, in single precision.
#pragma once

#include "kernels/source.hpp"

// The build joins every .h file that is named here, in this order, into the OpenCL program. C++
// inherits these ones.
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
inline namespace SPRINGTIDE_TARGET {

struct RenderSource : Source<float> {
    // clang-format off
#include "kernels/render/view.h"
#include "kernels/render/points.h"
#include "kernels/render/splat.h"
#include "kernels/render/sphere_grid.h"
#include "kernels/render/liquid.h"
#include "kernels/render/surfaces.h"
#include "kernels/render/light.h"
#include "kernels/render/patches.h"
#include "kernels/render/shade.h"
    // clang-format on
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// clang-format off
#define SPRINGTIDE_RENDER_KERNELS(X) \
    X(fetch_fluid) X(fetch_solids) X(carry_vertices) X(survey_points) X(survey_springs) \
    X(splat_spheres) X(splat_rods) X(place_spheres) \
    X(shape_drops) X(splat_drops) X(smooth_depth) X(splat_thickness) X(splat_tints) X(develop_film) \
    X(pose_plates) X(fit_nodes) X(smooth_normals) \
    X(shade_pixels) X(finish_picture)
// clang-format on
