// CUDA's traversals for a scene with too few particles to fill the device. They sum any SPH pass
// (see pass.h).
//
// Such a step takes as long as its slowest chain of loads and launches, however little arithmetic
// it has. So LANES_OF_FEW lanes share each particle's candidates, with no filter and no tile, and
// add up their sums with shuffles. The still walls' part of a pass runs in the same launch as the
// fluid's, so there are no lists and no join.
#pragma once

#include "kernels/sph/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The still walls' part of a pass, or void.
template <class Pass>
struct WallPart {
    using Type = void;
};
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define SPRINGTIDE_WALL_PART(Name, Walls)   \
    template <class S>                      \
    struct WallPart<Name##Description<S>> { \
        using Type = Walls##Description<S>; \
    };
// NOLINTEND(bugprone-macro-parentheses)
SPH_WALL_PARTS(SPRINGTIDE_WALL_PART)

// A launch has LANES_OF_FEW items for each particle.
template <class Real, unsigned BlockSize>
class FewParticles {
    using K = SphSource<Real>;
    using real = Real;
    using fixed_point = typename K::fixed_point;
    using Work = typename K::Work;
    using PassData = typename K::PassData;
    using Position = typename K::Position;

  public:
    // If `AddsSolids`, the pass's finish() also gets the sums that solids have set apart, so the
    // moving boundary's part must have run. That of the still walls runs here if `wall_starts` is
    // set.
    template <class Pass, bool AddsSolids = false>
    KERNEL_FUNCTION void gather(Work launched, const PassData* in) {
        using Walls = typename WallPart<Pass>::Type;
        if constexpr (!std::is_void_v<Walls>) {
            if (in->wall_starts != nullptr) {
                PassData at_walls = *in;
                at_walls.other_starts = in->wall_starts;
                at_walls.other_positions = in->wall_positions;
                at_walls.near_other = in->near_walls;
                gather<Walls>(launched, &at_walls);
            }
        }
        const Work owned = K::owned_part({0, launched.end / lanes}, in);
        const bool wanted =
            particle() >= owned.begin && particle() < owned.end && Pass::acts(in, particle());
        if (!__any_sync(warp, wanted)) return;
        // An idle lane cannot return, because it must take part in the warp's shuffles.
        const uint i = wanted ? particle() : 0;
        const auto own = Pass::begin(in, i);
        typename Pass::Sums sums{};
        walk(in, wanted, i, 0,
             [&](uint j, Position centre) { Pass::meet(&sums, in, own, centre, j); });
        add_up_lanes(PARTS_OF(sums));
        if (!wanted || lane() != 0) return;
        if constexpr (AddsSolids) K::add_solids(in, i, PARTS_OF(sums));
        Pass::finish(in, i, sums);
    }

    // Evaluates each pair once and adds to both particles, as DEFINE_SCATTER in portable.h does.
    template <class Pass>
    KERNEL_FUNCTION void scatter(Work work, const PassData* in) {
        const bool wanted =
            particle() < work.end / lanes && particle() < in->own_starts[in->grid.cell_count];
        if (!__any_sync(warp, wanted)) return;
        const uint i = wanted ? particle() : 0;
        const auto own = Pass::begin(in, i);
        const auto self = Pass::load(in, i, in->own_positions[i].w);
        auto weights = Pass::weights(in);
        typename Pass::Sums sums{};
        if (lane() == 0) Pass::pair(&sums, in->sph, own, K::vec3(0, 0, 0), self);
        walk(in, wanted, i, i + 1, [&](uint j, Position centre) {
            Pass::meet_both(&sums, in, own, self, weights, centre, j);
        });
        add_up_lanes(PARTS_OF(sums));
        if (wanted && lane() == 0)
            K::deposit_parts(in, i, reinterpret_cast<real*>(&weights), PARTS_OF(sums));
    }

  private:
    static constexpr uint lanes = LANES_OF_FEW;
    static constexpr uint warp = 0xffffffffU;
    // The candidates whose loads a lane has in flight together.
    static constexpr uint at_once = 3;

    // The candidates in one row of cells, and the particle's image as seen from them.
    struct PACKED_FOR_LOADS Row {
        uint first, count;
        fixed_point y, z;
    };

    KERNEL_FUNCTION uint particle() { return (blockIdx.x * BlockSize + threadIdx.x) / lanes; }
    KERNEL_FUNCTION uint lane() { return threadIdx.x % lanes; }

    KERNEL_FUNCTION Row* own_rows() {
        __shared__ Row of_block[BlockSize / lanes][25];
        return of_block[threadIdx.x / lanes];
    }

    // Leaves the totals in all the lanes of a particle.
    template <class Value>
    KERNEL_FUNCTION void add_up_lanes(Value* parts, int count) {
        UNROLLED for (uint apart = 1; apart < lanes; apart *= 2) {
            UNROLLED for (int k = 0; k < count; ++k) parts[k] +=
                __shfl_xor_sync(warp, parts[k], apart);
        }
    }

    // Calls meet(j, centre) for this lane's share of the candidates of particle i whose index is at
    // least `least`. The lanes first find the rows together, and then take their candidates in
    // turn. Every lane of the warp must call this.
    template <class Meet>
    KERNEL_FUNCTION void walk(const PassData* in, bool wanted, uint i, uint least, Meet meet) {
        const auto& grid = in->grid;
        const auto locus = K::locate(grid, in->own_positions[i], in->own_cells[i]);
        Row* const rows = own_rows();
#pragma unroll 1
        for (int image = -grid.x.periodic; image <= grid.x.periodic; ++image) {
            uint total = 0;
            __syncwarp();
#pragma unroll 1
            for (int row = int(lane()); wanted && row < K::rows_around(grid); row += lanes) {
                const auto span = K::span_of_row(grid, in->other_starts, locus, row, image);
                const uint first = min(max(span.begin, least), span.end);
                rows[row] = {first, span.end - first, span.centre.y, span.centre.z};
                total += span.end - first;
            }
            __syncwarp();
            add_up_lanes(&total, 1);
            meet_rows(rows, total, locus.position.x - fixed_point(image) * K::period_of(grid.x),
                      meet);
        }
    }

    template <class Meet>
    KERNEL_FUNCTION void meet_rows(const Row* next_row, uint total, fixed_point x, Meet meet) {
        Row row{0, 0, 0, 0};
        uint place = lane();  // in `row`
#pragma unroll 1
        for (uint done = lane(); done < total; done += at_once * lanes) {
            uint candidates[at_once];
            Position centres[at_once];
            UNROLLED for (uint k = 0; k < at_once; ++k, place += lanes) {
                // Past the last candidate, a lane meets its first again from out of reach.
                const bool left = done + k * lanes < total;
                for (; left && place >= row.count; row = *next_row++) place -= row.count;
                candidates[k] = left ? row.first + place : candidates[0];
                centres[k] = {left ? x : x + fixed_point(36 * RADIUS_UNITS), row.y, row.z, 0};
            }
            UNROLLED for (uint k = 0; k < at_once; ++k) meet(candidates[k], centres[k]);
        }
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
