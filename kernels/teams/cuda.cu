// The teams' kernels, compiled for CUDA.
#include "kernels/cuda/entry.cuh"
#include "kernels/teams/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace teams {

constexpr unsigned block_size = TEAMS_IN_BLOCK * TEAM;

template <class Real>
using InSingle = TeamSource;

// The bounds on registers were chosen by timing. A block of a wall kernel fits in the room that one
// block of the same pass leaves.
CUDA_GLOBAL(InSingle, team_exchange, block_size, 1024 / block_size)
CUDA_GLOBAL(InSingle, team_push, block_size, 1152 / block_size)
CUDA_GLOBAL(InSingle, team_wall_exchange, block_size, 1024 / block_size)
CUDA_GLOBAL(InSingle, team_wall_pressure, block_size, 1152 / block_size)
CUDA_GLOBAL(InSingle, team_wall_push, block_size, 1152 / block_size)
CUDA_GLOBAL(InSingle, team_boundary_squeeze, block_size, 1024 / block_size)
CUDA_GLOBAL(InSingle, team_boundary_pressure, block_size, 1152 / block_size)
CUDA_GLOBAL(InSingle, team_boundary_push, block_size, 768 / block_size)
CUDA_GLOBAL(InSingle, team_boundary_load, block_size, 768 / block_size)

CUDA_GLOBAL(InSingle, team_end_exchange, block_size)
CUDA_GLOBAL(InSingle, team_end_push, block_size)
CUDA_GLOBAL(InSingle, team_list_near, block_size)
CUDA_GLOBAL(InSingle, team_list_wet, block_size)

#define SIGNATURE(name) \
    std::add_pointer_t<decltype(TeamSource::name)> {}
#define ENTRY(name) CudaEntry{#name, name##_address<float>(SIGNATURE(name)), nullptr, block_size},
const CudaEntry entries[] = {SPRINGTIDE_TEAM_KERNELS(ENTRY)};

}  // namespace teams
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Teams, true>() {
    return {teams::entries, std::extent_v<decltype(teams::entries)>};
}

template <>
Table<CudaEntry> tuned_cuda_kernels<Teams, true>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
