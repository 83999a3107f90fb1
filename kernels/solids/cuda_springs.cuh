// CUDA's specialisations of two kernels in springs.h.
//
// gather_records sums the spring forces on points whose neighbours are scattered in memory, and
// this form takes a tenth off the time for a large graph. As in the portable kernel, each thread
// sums one row of links. But two adjacent lanes load each 32-byte PointRecord together, 16 bytes
// each, so a warp's load touches 16 cache lines and not 32. The sum is added to the point's force
// with an uncontended atomic, so the thread need not wait to read the old force.
#pragma once

#include "kernels/physics/source.hpp"
#include "kernels/solids/solid_names.hpp"

namespace springtide::kernels {

template <class Real>
struct TunedSprings {
    SPRINGTIDE_USING_SOLIDS(Source<Real>);

    static constexpr unsigned warp = 0xffffffffU;

    // It has large blocks, whose points span several lines of the lattice and so share most of
    // their neighbours. The L1 cache is then what limits it, so the materials are read from shared
    // memory.
    KERNEL void gather_lattice(Work work, SPRING_PARAMETERS) {
        __shared__ SpringMaterial kept[MOST_LATTICE_MATERIALS];
        FOR_EACH_IN_GROUP(k, springs.materials) kept[k] = materials[k];
        wait_for_group();
        materials = kept;
        K::gather_lattice(work, SPRING_ARGUMENTS);
    }

    KERNEL void gather_records(Work work, SPRING_PARAMETERS) {
        if constexpr (sizeof(Real) == 4) {
            gather_in_pairs(work, SPRING_ARGUMENTS);
        } else {
            K::gather_records(work, SPRING_ARGUMENTS);
        }
    }

    KERNEL_FUNCTION void gather_in_pairs(Work work, SPRING_PARAMETERS) {
        const uint row = blockIdx.x * blockDim.x + threadIdx.x;
        // Only whole warps may return, since every lane takes part in the shuffles. For the same
        // reason, all lanes loop over the slice's longest row, and mask the links that they lack.
        if (row - row % SLICE_ROWS >= work.end) return;
        const LinkRow own_row = row < work.end ? read_once(rows + row) : LinkRow{0, 0};
        const Position own = read_once(positions + own_row.point);
        const Vec3 velocity = K::xyz(read_once(motions + own_row.point));
        const uint first = slice_starts[row / SLICE_ROWS];
        const uint end = slice_starts[row / SLICE_ROWS + 1];
        const Vec4* const halves = reinterpret_cast<const Vec4*>(records);
        const bool odd = row % 2 != 0;

        Vec3 sum{};
        real longest = 0;
#pragma unroll 4
        for (uint k = 0; k < (end - first) / SLICE_ROWS; ++k) {
            const uint at = first + k * SLICE_ROWS + row % SLICE_ROWS;
            const uint key = read_once(keys + at);
            const real rest = read_once(rests + at);
            const uint other = key & ((1U << springs.point_bits) - 1);
            // The first load fetches the even lane's record, and the second the odd lane's. Each
            // lane gets the position that it needs and the velocity that its partner needs, and
            // they then swap the velocities.
            const uint partners = __shfl_xor_sync(warp, other, 1);
            const Vec4 for_even = halves[odd ? 2 * partners + 1 : 2 * other];
            const Vec4 for_odd = halves[odd ? 2 * other : 2 * partners + 1];
            const auto place = __builtin_bit_cast(Position, odd ? Vec4(for_odd) : Vec4(for_even));
            const Vec3 passed = odd ? K::xyz(for_even) : K::xyz(for_odd);
            const Vec3 motion{__shfl_xor_sync(warp, passed.x, 1),
                              __shfl_xor_sync(warp, passed.y, 1),
                              __shfl_xor_sync(warp, passed.z, 1)};
            const Vec4 pull = K::spring_force(K::offset_to(own, place), K::minus(motion, velocity),
                                              rest, materials[key >> springs.point_bits]);
            const real intact = k < own_row.links ? own.w * place.w : 0;
            sum = K::plus_scaled(sum, K::xyz(pull), intact);
            longest = greater(intact * pull.w, longest);
        }
        if (row >= work.end) return;
        K::check_longest(springs, clock, own_row.point, longest);
        if (row < springs.split_rows) {
            partials[row] = K::vec4(sum, 0);
        } else {
            add_four_natively(&forces[own_row.point].x, sum.x, sum.y, sum.z, real(0));
        }
    }
};

}  // namespace springtide::kernels
