// CUDA's walk over neighbours.
//
// The portable walk applies the law to every candidate, and two in three of those are out of range.
// Here each thread first sieves its candidates by their packed keys, at three instructions each,
// into a queue of bit masks. It then applies the law to the survivors in one flat loop, in which
// the threads of a warp stay busy although their rows differ in length.
#pragma once

#include "kernels/source.hpp"

namespace springtide::kernels {

template <class Real, unsigned BlockSize>
class Sieve {
    using K = Source<Real>;
    using Grid = typename K::Grid;
    using Position = typename K::Position;
    using Span = typename K::Span;

  public:
    // Particles in sorted order.
    struct Layer {
        const uint* starts;
        const uint* keys;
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

    // Bit b of `mask` stands for the particle `last - b`.
    struct alignas(8) Entry {
        uint last, mask;
    };

    // This thread's entries lie BlockSize apart, so that a warp meets no bank conflict.
    KERNEL_FUNCTION Entry* own_queue() {
        __shared__ Entry queues[depth * BlockSize];
        return queues + threadIdx.x;
    }

    // The rows from the centre outwards, each beside its opposite. What a particle lacks in one it
    // has in the other, so a queue that is drained early is still about as long for all threads.
    struct Rows {
        int y = 0, z = 0, side = -1, image = 0;

        __device__ __forceinline__ void next(const Grid& grid) {
            if (grid.x.periodic && (image = image == 0 ? 1 : -int(image > 0)) != 0) return;
            side = -side;
            if (side < 0 || ++y <= grid.y.reach) return;
            y = -grid.y.reach;
            ++z;
        }
    };

    KERNEL_FUNCTION uint sieve_four(uint mask, uint4 keys, uint centre) {
        for (const uint key : {keys.x, keys.y, keys.z, keys.w}) {
            const int offset = int(key - centre);
            mask = __funnelshift_l(uint(__dp4a(offset, offset, -KEY_REACH * KEY_REACH)), mask, 1);
        }
        return mask;
    }

    // Takes up to 32 candidates off the front of a span that is not empty.
    KERNEL_FUNCTION Entry sieve(Span& span, const uint* keys) {
        const uint first = span.begin & ~3U;
        const uint count = min(span.end - first, 32U);
        const uint centre = K::key_of(span.centre);
        const uint4* const fours = reinterpret_cast<const uint4*>(keys + first);
        uint mask = 0;
#pragma unroll
        for (uint k = 0; k < 4; ++k) {
            if (k > 0 && 8 * k >= count) break;
            mask = sieve_four(sieve_four(mask, __ldg(fours + 2 * k), centre),
                              __ldg(fours + 2 * k + 1), centre);
        }
        const uint end = first + count;
        mask = mask >> (-count & 7U) & 0xffffffffU >> (32 - (end - span.begin));
        span.begin = end;
        return {end - 1, mask};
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
            const uint bit = 31 - __clz(entry.mask);
            entry.mask ^= 1U << bit;
            meet(entry.last - bit, centre);
        }
    }

    template <bool Periodic, class Meet>
    KERNEL_FUNCTION void walk_rows(const Grid& grid, Layer layer, bool wanted, Position position,
                                   uint cell, Meet meet) {
        Entry* const queue = own_queue();
        const auto locus = K::locate(grid, position, cell);
        Rows rows;
        Span span{0, 0, position};
        for (bool more = true; more;) {
            Position centre = position;  // One periodic image serves the whole queue.
            uint used = 0;
            uint count = 0;
            while (true) {
                if (!any(span.begin < span.end)) {
                    more = rows.z <= grid.z.reach;
                    if (!more) break;
                    if (wanted)
                        span = K::span_of(grid, layer.starts, locus, rows.side * rows.y,
                                          rows.side * rows.z, rows.image);
                    rows.next(grid);
                }
                const bool waiting = span.begin < span.end;
                const bool elsewhere = Periodic && used > 0 &&
                                       (span.centre.x != centre.x || span.centre.y != centre.y ||
                                        span.centre.z != centre.z);
                if (any(waiting && (used == depth || elsewhere))) break;
                if (!waiting) continue;
                if (Periodic) centre = span.centre;
                const Entry entry = sieve(span, layer.keys);
                if (entry.mask != 0) queue[BlockSize * used++] = entry;
                count += __popc(entry.mask);
            }
            drain(queue, count, centre, meet);
        }
    }
};

}  // namespace springtide::kernels
