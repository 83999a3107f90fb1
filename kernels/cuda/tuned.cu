// CUDA twins of the SPH kernels. They differ from the portable kernels in the walk alone: see
// sieve.cuh.
#define TUNED 1
#include "kernels/cuda/entry.cuh"
#include "kernels/cuda/sieve.cuh"
#include "kernels/cuda/tuned_springs.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace tuned {

constexpr unsigned fluid_block = 128;
// Most warps of a wall kernel leave at once, and a small block gives their place back sooner.
constexpr unsigned wall_block = 64;

template <class Real>
struct Tuned {
    SPRINGTIDE_USING_SPH(Source<Real>);
    using Walk = Sieve<Real, fluid_block>;
    using WallWalk = Sieve<Real, wall_block>;

    // A thread's particle. A thread past the end stands in for the first one, and wants nothing.
    struct Item {
        uint index;
        bool wanted;
    };

    KERNEL_FUNCTION Item item_below(uint end) {
        const uint index = blockIdx.x * blockDim.x + threadIdx.x;
        return {index < end ? index : 0, index < end};
    }

    KERNEL void sph_exchange(SPH_EXCHANGE_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        if (!Walk::any(item.wanted)) return;
        const uint i = item.index;
        const real half_step = sph.half_step * clock->time_step;
        const Vec3 head = *gravity;
        const Vec4 motion = motions[i];
        const Fluid fluid = fluids[tags[i].object];
        Exchange sum = K::no_exchange();
        const auto walk = [&](auto blend_with) {
            Walk::walk(grid, {starts, keys}, item.wanted, positions[i], cells[i],
                       [&](uint j, Position centre) {
                           K::add_exchange(&sum, K::offset_to(centre, positions[j]), motion,
                                           motions[j], blend_with(j), half_step);
                       });
        };
        if (sph.mixture) {
            walk([&](uint j) { return K::blend_of(sph, head, fluid, fluids[tags[j].object]); });
        } else {
            walk([alike = K::blend_of(sph, head, fluid, fluid)](uint) { return alike; });
        }
        if (item.wanted) forces[i] = K::plus4(forces[i], K::exchange_on(sph, sum, 1));
    }

    KERNEL void sph_push(SPH_PUSH_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        if (!Walk::any(item.wanted)) return;
        const uint i = item.index;
        const Position own = positions[i];
        Vec3 sum{};
        Walk::walk(grid, {starts, keys}, item.wanted, own, cells[i], [&](uint j, Position centre) {
            const Position other = positions[j];
            sum = K::add_push(sum, K::offset_to(centre, other), own.w + other.w);
        });
        if (item.wanted) forces[i] = K::plus4(forces[i], K::vec4(K::scale(sum, sph.push), 0));
    }

    KERNEL void sph_exchange_scatter(SPH_EXCHANGE_PARAMETERS, SINK_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        if (!Walk::any(item.wanted)) return;
        const uint i = item.index;
        const real half_step = sph.half_step * clock->time_step;
        const Vec3 head = *gravity;
        const Vec4 motion = motions[i];
        const Fluid fluid = fluids[tags[i].object];
        auto blend = K::blend_of(sph, head, fluid, fluid);
        Vec4 sum{};
        Walk::walk(grid, {starts, keys, i + 1}, item.wanted, positions[i], cells[i],
                   [&](uint j, Position centre) {
                       if (sph.mixture)
                           blend = K::blend_of(sph, head, fluid, fluids[tags[j].object]);
                       Exchange pair = K::no_exchange();
                       K::add_exchange(&pair, K::offset_to(centre, positions[j]), motion,
                                       motions[j], blend, half_step);
                       sum = K::plus4(sum, K::exchange_on(sph, pair, 1));
                       K::deposit(sink, totals, forces, j, K::exchange_on(sph, pair, -1));
                   });
        if (item.wanted) K::deposit(sink, totals, forces, i, sum);
    }

    KERNEL void sph_push_scatter(SPH_PUSH_PARAMETERS, SINK_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        if (!Walk::any(item.wanted)) return;
        const uint i = item.index;
        const Position own = positions[i];
        Vec3 sum{};
        Walk::walk(
            grid, {starts, keys, i + 1}, item.wanted, own, cells[i], [&](uint j, Position centre) {
                const Position other = positions[j];
                const Vec3 pair =
                    K::add_push({}, K::offset_to(centre, other), sph.push * (own.w + other.w));
                sum = K::plus(sum, pair);
                K::deposit(sink, totals, forces, j, K::vec4(K::scale(pair, -1), 0));
            });
        if (item.wanted) K::deposit(sink, totals, forces, i, K::vec4(sum, 0));
    }

    KERNEL void sph_wall_exchange(SPH_WALL_EXCHANGE_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        const uint i = item.index;
        const bool wanted = item.wanted && near[cells[i]];
        if (!WallWalk::any(wanted)) return;
        const auto own =
            K::visitor_of(sph, fluids[tags[i].object], tags[i], motions[i], clock->time_step);
        Exchange sum = K::no_exchange();
        WallWalk::walk(grid, {wall_starts, wall_keys}, wanted, positions[i], cells[i],
                       [&](uint j, Position centre) {
                           const Position wall = wall_positions[j];
                           K::add_wall_exchange(&sum, sph, own, K::offset_to(centre, wall), wall.w,
                                                walls[j]);
                       });
        if (wanted) forces[i] = K::plus4(forces[i], K::exchange_on(sph, sum, 1));
    }

    KERNEL void sph_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS) {
        const Vec3 head = *gravity;
        const Item item = item_below(work.end);
        const uint i = item.index;
        Vec3 sum{};
        WallWalk::walk(grid, {starts, keys}, item.wanted, wall_positions[i], wall_cells[i],
                       [&](uint j, Position centre) {
                           sum = K::add_extrapolation(sum, head, K::offset_to(centre, positions[j]),
                                                      states[j]);
                       });
        if (item.wanted) wall_pressures[i] = K::wall_pressure_of(sum);
    }

    KERNEL void sph_wall_push(SPH_WALL_PUSH_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        const uint i = item.index;
        const bool wanted = item.wanted && near[cells[i]];
        if (!WallWalk::any(wanted)) return;
        const Position own = positions[i];
        const real volume = K::volume_of(fluids[tags[i].object], tags[i], motions[i].w);
        const real pressure = positions[i].w / (volume * volume);
        Vec3 sum{};
        WallWalk::walk(grid, {wall_starts, wall_keys}, wanted, own, cells[i],
                       [&](uint j, Position centre) {
                           const Position wall = wall_positions[j];
                           sum = K::add_wall_push(sum, K::offset_to(centre, wall), pressure, wall.w,
                                                  wall_pressures[j]);
                       });
        if (wanted) forces[i] = K::plus4(forces[i], K::vec4(K::scale(sum, sph.push * volume), 0));
    }

    KERNEL void sph_crowding(SPH_CROWDING_PARAMETERS) {
        const Item item = item_below(starts[grid.cell_count]);
        const uint i = item.index;
        const bool wanted = item.wanted && (!walls || near[cells[i]]);
        if (!Walk::any(wanted)) return;
        typename K::Crowding sum{};
        Walk::walk(grid, {layer_starts, layer_keys}, wanted, positions[i], cells[i],
                   [&](uint j, Position centre) {
                       const Position other = layer_positions[j];
                       K::add_crowding(&sum, sph, K::offset_to(centre, other), walls ? other.w : 1);
                   });
        if (!wanted) return;
        K::store_crowding(sum, away + i, centres + i, slopes + i);
    }
};

// Bounded to 64 registers, so that half of a multiprocessor's threads are resident.
CUDA_GLOBAL(Tuned, sph_exchange, fluid_block, 1024 / fluid_block)
CUDA_GLOBAL(Tuned, sph_push, fluid_block, 1024 / fluid_block)
CUDA_GLOBAL(Tuned, sph_exchange_scatter, fluid_block, 1024 / fluid_block)
CUDA_GLOBAL(Tuned, sph_push_scatter, fluid_block, 1024 / fluid_block)
CUDA_GLOBAL(Tuned, sph_crowding, fluid_block, 1024 / fluid_block)
CUDA_GLOBAL(Tuned, sph_wall_exchange, wall_block, 768 / wall_block)
CUDA_GLOBAL(Tuned, sph_wall_pressure, wall_block, 1024 / wall_block)
CUDA_GLOBAL(Tuned, sph_wall_push, wall_block, 1024 / wall_block)

// These are the portable source, with the walk of lone_sieve.h.
#define SIEVED_KERNELS(X)    \
    X(sph_shift)             \
    X(sph_boundary_squeeze)  \
    X(sph_boundary_pressure) \
    X(sph_boundary_push)     \
    X(sph_boundary_scatter)  \
    X(sph_boundary_load) X(sph_colour) X(sph_normals) X(sph_turning) X(sph_tension)
#define DEFINE(name) CUDA_GLOBAL(Source, name, wall_block)
#define ENTRY(name) CUDA_ENTRY(name, wall_block),
SIEVED_KERNELS(DEFINE)

constexpr unsigned spring_block = 256;
CUDA_GLOBAL(TunedSprings, gather_records, spring_block)

const CudaEntry entries[] = {
    CUDA_ENTRY(gather_records, spring_block),  CUDA_ENTRY(sph_exchange, fluid_block),
    CUDA_ENTRY(sph_push, fluid_block),         CUDA_ENTRY(sph_exchange_scatter, fluid_block),
    CUDA_ENTRY(sph_push_scatter, fluid_block), CUDA_ENTRY(sph_crowding, fluid_block),
    CUDA_ENTRY(sph_wall_exchange, wall_block), CUDA_ENTRY(sph_wall_pressure, wall_block),
    CUDA_ENTRY(sph_wall_push, wall_block),     SIEVED_KERNELS(ENTRY)};

}  // namespace tuned
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> tuned_cuda_kernels<Physics, FAST_MATHS != 0>() {
    return {tuned::entries, std::extent_v<decltype(tuned::entries)>};
}

}  // namespace springtide::kernels
