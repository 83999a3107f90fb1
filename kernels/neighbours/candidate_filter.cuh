// CUDA's traversals with the candidate filter of filter_keys.h. They sum any SPH pass (see pass.h)
// over each particle's neighbours, with one thread to a particle.
//
// Each thread filters its candidates into its own queue of bit masks in shared memory. The warp
// votes, and once any lane's queue is full, or the rows run out, all lanes drain their queues
// together by evaluating the pair law. This takes about a third off a step, because the law runs on
// fewer than half as many candidates as in the portable traversal.
#pragma once

#include "kernels/sph/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real, unsigned BlockSize>
class CandidateFilter {
    using K = SphSource<Real>;
    using real = Real;
    using Work = typename K::Work;
    using PassData = typename K::PassData;
    using Grid = typename K::Grid;
    using Position = typename K::Position;
    using Span = typename K::Span;
    using Entry = typename K::Survivors;

  public:
    // Sums the pass for each particle. If `Reacts` is set, each pair's contribution also goes to
    // the pass's react(), which applies it to the neighbour.
    template <class Pass, bool Reacts = false>
    KERNEL_FUNCTION void gather(Work launched, const PassData* in) {
        const Work owned = K::owned_part(launched, in);
        const uint index = blockIdx.x * blockDim.x + threadIdx.x;
        const bool wanted = index >= owned.begin && index < owned.end && Pass::acts(in, index);
        if (!any(wanted)) return;
        // An idle lane cannot return, because it must take part in the warp's votes.
        const uint i = wanted ? index : 0;
        const auto own = Pass::begin(in, i);
        typename Pass::Sums sums{};
        walk(in->grid, {in->other_starts, in->other_keys}, wanted, in->own_positions[i],
             in->own_cells[i], [&](uint j, Position centre) {
                 if constexpr (Reacts) {
                     Pass::meet_both(&sums, in, own, centre, j);
                 } else {
                     Pass::meet(&sums, in, own, centre, j);
                 }
             });
        if (wanted) Pass::end(in, i, sums);
    }

    // Evaluates each pair once and adds to both particles, as DEFINE_SCATTER in portable.h does.
    template <class Pass>
    KERNEL_FUNCTION void scatter(Work work, const PassData* in) {
        const uint index = blockIdx.x * blockDim.x + threadIdx.x;
        const bool wanted = index < work.end && index < in->own_starts[in->grid.cell_count];
        if (!any(wanted)) return;
        const uint i = wanted ? index : 0;
        const Position position = in->own_positions[i];
        const auto own = Pass::begin(in, i);
        const auto self = Pass::load(in, i, position.w);
        auto weights = Pass::weights(in);
        typename Pass::Sums sums{};
        Pass::pair(&sums, in->sph, own, K::vec3(0, 0, 0), self);
        walk(in->grid, {in->other_starts, in->other_keys, i + 1}, wanted, position,
             in->own_cells[i], [&](uint j, Position centre) {
                 Pass::meet_both(&sums, in, own, self, weights, centre, j);
             });
        if (wanted) K::deposit_parts(in, i, reinterpret_cast<real*>(&weights), PARTS_OF(sums));
    }

  private:
    // The particles that are searched, sorted by cell.
    struct Layer {
        const uint* starts;
        const uint* keys;
        uint first = 0;  // Candidates with a lower index are skipped.
    };

    // Calls meet(j, centre) for every neighbour j of a point, and for the few other candidates that
    // pass the filter. The order depends only on the particles' state, so sums are reproducible.
    // Every lane of the warp must call this; one that has no particle passes `wanted` as false.
    template <class Meet>
    KERNEL_FUNCTION void walk(Grid grid, Layer layer, bool wanted, Position position, uint cell,
                              Meet meet) {
        if (grid.x.periodic | grid.y.periodic | grid.z.periodic) {
            walk_rows<true>(grid, layer, wanted, position, cell, meet);
        } else {
            // These are 0 already. As constants, they let the compiler drop the periodic code.
            grid.x.periodic = grid.y.periodic = grid.z.periodic = 0;
            walk_rows<false>(grid, layer, wanted, position, cell, meet);
        }
    }

    KERNEL_FUNCTION bool any(bool condition) { return __any_sync(0xffffffffU, condition); }

    // The capacity of a thread's queue. A deeper queue is drained less often, but its shared memory
    // comes out of the L1 cache.
    static constexpr unsigned depth = 9;

    // This thread's entries lie BlockSize apart, so that a warp meets no bank conflict.
    KERNEL_FUNCTION Entry* own_queue() {
        __shared__ Entry queues[depth * BlockSize];
        return queues + threadIdx.x;
    }

    // Calls meet() for the `count` candidates in the queue. One flat loop covers all the masks, so
    // lanes diverge only by their totals, and not row by row.
    template <class Meet>
    KERNEL_FUNCTION void drain(const Entry* queue, uint count, Position centre, Meet meet) {
        Entry entry{0, 0};
#pragma unroll 2
        for (; count > 0; --count) {
            if (entry.mask == 0) {
                entry = *queue;
                queue += BlockSize;
            }
            meet(K::take_survivor(&entry), centre);
        }
    }

    // The lanes of a warp move from row to row together. They stop to drain their queues when a
    // lane with candidates left has a full queue, or has come to another periodic image.
    template <bool Periodic, class Meet>
    KERNEL_FUNCTION void walk_rows(const Grid& grid, Layer layer, bool wanted, Position position,
                                   uint cell, Meet meet) {
        Entry* const queue = own_queue();
        const auto locus = K::locate(grid, position, cell);
        auto rows = K::first_row();
        Span span{0, 0, position};
        for (bool more = true; more;) {
            Position centre = position;  // One periodic image serves the whole queue.
            uint used = 0;
            uint count = 0;
            while (true) {
                if (!any(span.begin < span.end)) {
                    more = K::rows_left(grid, rows);
                    if (!more) break;
                    if (wanted) span = K::span_from(grid, layer.starts, locus, rows, layer.first);
                    rows = K::next_row(grid, rows);
                }
                const bool waiting = span.begin < span.end;
                const bool elsewhere = Periodic && used > 0 && !K::same_image(span.centre, centre);
                if (any(waiting && (used == depth || elsewhere))) break;
                if (!waiting) continue;
                if (Periodic) centre = span.centre;
                const Entry entry = K::filter_span(&span, layer.keys);
                if (entry.mask != 0) queue[BlockSize * used++] = entry;
                count += __popc(entry.mask);
            }
            drain(queue, count, centre, meet);
        }
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
