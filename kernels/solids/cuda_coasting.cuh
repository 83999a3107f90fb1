// A persistent kernel that takes many steps of elastic bodies and cloth in one cooperative launch.
// Its portable form is the ordinary step, which for a small body is mostly launch latency.
//
// Each block keeps one patch (see coasting.hpp) in shared memory. In each round, it publishes its
// points, waits at one grid-wide barrier, reads its ghost points, evaluates its elements and
// integrates the points that it owns.
//
// A step's length depends on maxima over all patches, and waiting for those would need a second
// grid-wide barrier. So the points are advanced speculatively, by a guess at the length. The last
// warp of each block finds the true length while the other warps, the workers, evaluate the
// elements. If the guess was wrong, the round is repeated with the true length.
#pragma once

#include <cooperative_groups.h>

#include "kernels/solids/coasting.hpp"
#include "kernels/solids/solid_names.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct Coasting {
    SPRINGTIDE_USING_SOLIDS(Source<Real>);
    using Arguments = Coast<Real>;
    using SolidPoint = typename K::SolidPoint;

    static constexpr uint warp_size = 32;
    static constexpr uint workers = Arguments::threads - warp_size;

    // The state of the time stepping. Every block computes an identical copy from the same reports.
    struct Keeper {
        Clock fluid, solids;
        uint taken;
        bool stops;
        real step, guess;  // s; the length of this step, and of the next
    };

    // A patch's arrays in shared memory. They hold its points already drifted to the end of the
    // current step, while the store in global memory still has them at its start.
    struct Held {
        Position* positions;
        Vec4* motions;
        Home* homes;
        Vec3* tile_places;
        uint* indices;  // in the store
    };

    KERNEL_FUNCTION Held hold(const Arguments& in, Patch patch) {
        extern __shared__ uint4 patch_memory[];
        Held held;
        held.positions = reinterpret_cast<Position*>(patch_memory);
        held.motions = reinterpret_cast<Vec4*>(held.positions + patch.points);
        held.homes = reinterpret_cast<Home*>(held.motions + patch.points);
        held.tile_places = reinterpret_cast<Vec3*>(held.homes + patch.own_points);
        held.indices = reinterpret_cast<uint*>(held.tile_places + patch.tile_places + 1);
        FOR_EACH_IN_GROUP(k, patch.tile_places) held.tile_places[k] = {0, 0, 0};
        FOR_EACH_IN_GROUP(k, patch.points) held.indices[k] = in.patch_points[patch.first_point + k];
        return held;
    }

    KERNEL_FUNCTION void begin_next(const Arguments& in, real longest, Clock* fluid,
                                    Clock* solids) {
        if (in.fluid_loads == nullptr) {
            K::begin_whole_step(longest, fluid, solids);
        } else {
            *solids = K::with_next_substep(longest, *solids);
        }
    }

    KERNEL_FUNCTION void take_peaks(Clock* clock, PatchReport report) {
        clock->peak_speed = report.peak_speed;
        clock->peak_acceleration = report.peak_acceleration;
        clock->peak_stiffening = report.peak_stiffening;
        clock->fault = report.fault;
    }

    KERNEL_FUNCTION PatchReport joined(PatchReport a, PatchReport b) {
        return {max(a.peak_speed, b.peak_speed), max(a.peak_acceleration, b.peak_acceleration),
                max(a.peak_stiffening, b.peak_stiffening), min(a.fault, b.fault)};
    }

    // Reduces all the patches' reports, and then either sets the length of this step and a guess at
    // the next, or stops the kernel. All 32 lanes of one warp must call it.
    KERNEL_FUNCTION void choose_step(const Arguments& in, const PatchReport* reports,
                                     Keeper* keeper) {
        const uint lane = threadIdx.x % warp_size;
        PatchReport all{0, 0, 0, NO_FAULT};
#pragma unroll
        for (uint k = 0; k < most_patches; k += warp_size)
            all = joined(all, reports[min(k + lane, in.patch_count - 1)]);
        for (uint apart = 1; apart < warp_size; apart *= 2) {
            const auto other = [apart](uint value) { return __shfl_xor_sync(~0U, value, apart); };
            all = joined(all, {other(all.peak_speed), other(all.peak_acceleration),
                               other(all.peak_stiffening), other(all.fault)});
        }
        if (lane != 0) return;

        take_peaks(&keeper->solids, all);
        Clock fluid = keeper->fluid;
        Clock solids = keeper->solids;
        const bool near_contact = solids.peak_contact != 0;
        // The guess takes the same limit, whose divisions are slow in double precision.
        const real longest = in.fluid_loads == nullptr
                                 ? K::longest_whole_step(in.limits, fluid, solids)
                                 : K::longest_substep(in.limits, solids);
        begin_next(in, longest, &fluid, &solids);
        const real step = solids.time_step;
        const real travel = (solids.last_speed + solids.last_acceleration * step) * step;
        const bool blocked = solids.halted || near_contact || !(travel <= in.most_travel);
        // Plan just one more step in this batch: an ordinary one, which can handle contact.
        if (blocked && in.fluid_loads == nullptr) keeper->fluid.planned = 1;
        keeper->stops = blocked || keeper->taken == in.most_steps;
        if (keeper->stops) return;

        keeper->fluid = fluid;
        keeper->solids = solids;
        keeper->taken += 1;
        keeper->step = step;
        begin_next(in, longest, &fluid, &solids);
        keeper->guess = solids.time_step;
    }

    // Gives an owned point the first half kick and the drift of its next step, and publishes it to
    // the other patches. `half` is the offset of the half of the double buffer to write.
    KERNEL_FUNCTION void move_on(const Arguments& in, Held held, uint k, SolidPoint point,
                                 Vec3 acceleration, real step, uint half) {
        if (point.motion.w != 0) point = K::drifted(in.grid, in.bounded, point, acceleration, step);
        in.passed_positions[half + held.indices[k]] = point.position;
        if (in.elements.damped) in.passed_motions[half + held.indices[k]] = point.motion;
        held.homes[k] = point.home;
        held.positions[k] = point.position;
        held.motions[k] = point.motion;
    }

    KERNEL_FUNCTION void move_on_from_store(const Arguments& in, Patch patch, Held held, real step,
                                            uint half) {
        FOR_EACH_IN_GROUP(k, patch.own_points) {
            const uint i = held.indices[k];
            move_on(in, held, k, {in.homes[i], in.positions[i], in.motions[i]},
                    K::acceleration_of(in.forces[i], in.tags[i], in.gravity), step, half);
        }
    }

    // Evaluates the patch's cells into the tile of corner forces. `Damped` is a template parameter
    // because the law needs far fewer registers without damping.
    template <bool Damped>
    KERNEL_FUNCTION real store_cells(const Arguments& in, Patch patch, Held held) {
        auto elements = in.elements;
        elements.damped = Damped;
        real stiffening = 0;
        for (uint c = threadIdx.x; c < patch.cells; c += workers) {
            const auto cell = in.cells[patch.first_cell + c];
            const auto response = K::respond_as_cell(
                elements, cell.corners, in.cell_kinds[cell.kind], held.positions, held.motions);
            K::store_four(held.tile_places, cell.tile_places.low, response.forces.low);
            K::store_four(held.tile_places, cell.tile_places.high, response.forces.high);
            stiffening = greater(response.stiffening, stiffening);
        }
        return stiffening;
    }

    // Reads the ghost points, and evaluates all of the patch's elements into the tile. Returns the
    // greatest stiffening that this thread found. Only the workers call it, so it uses a named
    // barrier that leaves out the last warp.
    KERNEL_FUNCTION real store_forces(const Arguments& in, Patch patch, Held held, uint half) {
        for (uint k = patch.own_points + threadIdx.x; k < patch.points; k += workers) {
            const uint passed = half + held.indices[k];
            const Position position = in.passed_positions[passed];
            if (in.elements.damped) held.motions[k] = in.passed_motions[passed];
            held.positions[k] = position;
        }
        __barrier_sync_count(1, workers);
        real stiffening = in.elements.damped ? store_cells<true>(in, patch, held)
                                             : store_cells<false>(in, patch, held);
        for (uint e = threadIdx.x; e < patch.singles; e += workers) {
            const auto single = in.singles[patch.first_single + e];
            const auto response =
                K::respond(in.elements, single.corners, in.single_kinds[single.kind],
                           held.positions, held.motions);
            K::store_corners(held.tile_places, single.tile_places, response.forces);
            stiffening = greater(response.stiffening, stiffening);
        }
        return stiffening;
    }

    // Sums each owned point's forces, applies the closing half kick and writes the finished step to
    // the store. It then starts the next step speculatively, with the length `guess`.
    KERNEL_FUNCTION void end_step(const Arguments& in, Patch patch, Held held, real step,
                                  real guess, uint half, Clock* found) {
        typename K::Peaks peaks{0, 0};
        FOR_EACH_IN_GROUP(k, patch.own_points) {
            const uint i = held.indices[k];
            const auto tag = in.tags[i];
            const Vec4 load = in.fluid_loads == nullptr ? K::zero4() : in.fluid_loads[i];
            const Vec4 travel = in.fluid_loads == nullptr ? K::zero4() : in.travels[i];
            Vec4 steady = in.steady_forces == nullptr ? K::zero4() : in.steady_forces[i];
            SolidPoint point{held.homes[k], held.positions[k], held.motions[k]};
            Vec3 sum{};
#pragma unroll 4
            for (uint tile_place = k; tile_place < patch.tile_places;
                 tile_place += patch.own_points)
                sum = K::plus(sum, held.tile_places[tile_place]);
            if (in.steady_forces != nullptr) {
                sum =
                    K::with_ringing_damped(sum, in.ringing_gain, in.ringing_memory, step, &steady);
                in.steady_forces[i] = steady;
            }
            if (in.fluid_loads != nullptr) in.travels[i] = K::travelled(travel, point.motion, step);
            const Vec4 force = K::plus4(K::vec4(sum, 0), load);
            const Vec3 acceleration = K::acceleration_of(force, tag, in.gravity);
            if (point.motion.w != 0)
                point.motion = K::kicked(point.motion, acceleration, step, in.speed_limit, tag.id,
                                         found, &peaks);
            if (point.position.w == 0 && in.positions[i].w != 0)
                fetch_increment(&in.solid_clock->lost_solids);
            in.homes[i] = point.home;
            in.positions[i] = point.position;
            in.motions[i] = point.motion;
            in.forces[i] = force;
            move_on(in, held, k, point, acceleration, guess, half);
        }
        K::report_peaks(found, peaks);
    }

    KERNEL void coast(const Arguments& in) {
        __shared__ Keeper keeper;
        __shared__ Clock found;  // It holds this patch's report.
        const Patch patch = in.patches[blockIdx.x];
        const Held held = hold(in, patch);
        if (threadIdx.x == 0) {
            keeper = {*in.clock, *in.solid_clock, 0, false, 0, 0};
            found = keeper.solids;
        }
        real step = 0;
        move_on_from_store(in, patch, held, step, 0);
        // True while a round is being repeated, so that its length is already known to be right.
        bool checked = false;
        for (uint turn = 0;; turn ^= 1U) {
            PatchReport* const reports = in.reports + turn * in.patch_count;
            __syncthreads();
            if (threadIdx.x == 0) {
                reports[blockIdx.x] = {found.peak_speed, found.peak_acceleration,
                                       found.peak_stiffening, found.fault};
                take_peaks(&found, {0, 0, 0, NO_FAULT});
            }
            cooperative_groups::this_grid().sync();
            real stiffening = 0;
            if (threadIdx.x < workers) {
                stiffening = store_forces(in, patch, held, turn * in.point_count);
            } else if (!checked) {
                choose_step(in, reports, &keeper);
            }
            __syncthreads();
            if (keeper.stops) break;
            const uint next_half = (turn ^ 1U) * in.point_count;
            checked = !checked && step != keeper.step;
            step = checked ? keeper.step : keeper.guess;
            if (checked) {
                move_on_from_store(in, patch, held, step, next_half);
            } else {
                K::report_stiffening(&found, stiffening);
                end_step(in, patch, held, keeper.step, step, next_half, &found);
            }
        }
        if (blockIdx.x != 0 || threadIdx.x != 0) return;
        keeper.solids.lost_solids = in.solid_clock->lost_solids;
        *in.clock = keeper.fluid;
        *in.solid_clock = keeper.solids;
    }
};

template <class Real>
__global__ void __launch_bounds__(Coast<Real>::threads, 1)
    coast(typename Source<Real>::Work /*work*/, const GRID_CONSTANT Coast<Real> in) {
    Coasting<Real>::coast(in);
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
