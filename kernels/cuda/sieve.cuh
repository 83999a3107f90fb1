// CUDA's tuned walk over neighbours: the sieve of ../sieve.h, with its queue in shared memory and
// the threads of a warp voting on when to drain it.
// It takes about a third off a step, by running the law on fewer than half as many candidates.
#pragma once

#include "kernels/source.hpp"

namespace springtide::kernels {

template <class Real, unsigned BlockSize>
class Sieve {
    using K = Source<Real>;
    using Grid = typename K::Grid;
    using Position = typename K::Position;
    using Span = typename K::Span;
    using Entry = typename K::Survivors;

  public:
    // Particles in sorted order.
    struct Layer {
        const uint* starts;
        const uint* keys;
        uint first = 0;  // Those before it are left out.
    };

    // Calls meet(j, centre) for every neighbour j of a point and for a few others, in an order that
    // depends on the state alone. Every thread of the warp must call it; some may want nothing.
    template <class Meet>
    KERNEL_FUNCTION void walk(Grid grid, Layer layer, bool wanted, Position position, uint cell,
                              Meet meet) {
        if (grid.x.periodic | grid.y.periodic | grid.z.periodic) {
            walk_rows<true>(grid, layer, wanted, position, cell, meet);
        } else {
            grid.x.periodic = grid.y.periodic = grid.z.periodic =
                0;  // Lets the compiler drop them.
            walk_rows<false>(grid, layer, wanted, position, cell, meet);
        }
    }

    KERNEL_FUNCTION bool any(bool condition) { return __any_sync(0xffffffffU, condition); }

  private:
    // Entries in a queue. A deeper one is drained less often, but takes its room from the L1 cache.
    static constexpr unsigned depth = 9;

    // This thread's entries lie BlockSize apart, so that a warp meets no bank conflict.
    KERNEL_FUNCTION Entry* own_queue() {
        __shared__ Entry queues[depth * BlockSize];
        return queues + threadIdx.x;
    }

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
                const Entry entry = K::sieve_span(&span, layer.keys);
                if (entry.mask != 0) queue[BlockSize * used++] = entry;
                count += __popc(entry.mask);
            }
            drain(queue, count, centre, meet);
        }
    }
};

}  // namespace springtide::kernels
