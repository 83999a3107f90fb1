// The GPUs' fastest form of the fluid's forces, in single precision. Its portable twins are the
// kernels of sph_fluid.h, sph_walls.h and sph_coupling.h, which also serve the scenes that these
// do not. On an H100 they halve the step, since most neighbours are read from shared memory and are
// not sieved.
#pragma once

#include "kernels/source.hpp"

// For the OpenCL program alone: C++ inherits these.
// clang-format off
#ifdef __OPENCL_VERSION__
#include "kernels/basics.h"
#include "kernels/grid.h"
#include "kernels/sieve.h"
#include "kernels/clock.h"
#include "kernels/sink.h"
#include "kernels/integrate.h"
#include "kernels/sph_laws.h"
#include "kernels/sph_fluid.h"
#include "kernels/sph_walls.h"
#include "kernels/sph_coupling_laws.h"
#endif

namespace springtide::kernels {

struct Teams;

inline namespace SPRINGTIDE_TARGET {

struct TeamSource : Source<float> {
#include "kernels/teams/team.h"
#include "kernels/teams/queues.h"
#include "kernels/teams/stage.h"
#include "kernels/teams/endings.h"
#include "kernels/teams/exchange.h"
#include "kernels/teams/push.h"
#include "kernels/teams/helpers.h"
#include "kernels/teams/walls.h"
#include "kernels/teams/coupling.h"
};
// clang-format on

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// clang-format off
#define SPRINGTIDE_TEAM_KERNELS(X) \
    X(team_exchange) X(team_end_exchange) X(team_push) X(team_end_push) \
    X(team_list_near) X(team_list_wet) \
    X(team_wall_exchange) X(team_wall_pressure) X(team_wall_push) \
    X(team_boundary_squeeze) X(team_boundary_pressure) X(team_boundary_push) X(team_boundary_load)
// clang-format on
