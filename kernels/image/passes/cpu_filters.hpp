// The CPU's specialisations of the convolutions. Each thread takes whole rows. It copies them with
// their edges replicated, so that the inner loops need no clamping, and accumulates stretches of
// consecutive samples in SIMD registers.
#pragma once

#include "kernels/image/passes/cpu_pixels.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

struct TunedFilters : TunedPixels {
    static constexpr int lanes = SPRINGTIDE_VECTOR_BITS / 32;
    using Vector [[gnu::vector_size(4 * lanes), gnu::aligned(4), gnu::may_alias]] = float;

    static constexpr int vectors = 6;  // Two rows of sums then fill AVX2's registers.
    static constexpr int stretch = vectors * lanes;
    using Sums = Vector[vectors];

    static void copy_with_edges(float* to, const float* row, int first, int count,
                                FilterShape shape) {
        const int begin = clamped(-first, 0, count);
        const int end = clamped(shape.width * shape.channels - first, begin, count);
        const auto replicate = [&](int at) {
            const int sample = first + at;
            to[at] = row[within_row(
                sample, (sample % shape.channels + shape.channels) % shape.channels, shape)];
        };
        for (int at = 0; at < begin; ++at) replicate(at);
        __builtin_memcpy(to + begin, row + first + begin, std::size_t(end - begin) * sizeof(float));
        for (int at = end; at < count; ++at) replicate(at);
    }

    KERNEL_FUNCTION Vector vector_at(const float* source, int k) {
        return reinterpret_cast<const Vector*>(source)[k];
    }

    KERNEL_FUNCTION void add_weighted(Sums& sums, const float* source, float weight) {
        UNROLLED for (int k = 0; k < vectors; ++k) sums[k] += weight * vector_at(source, k);
    }

    KERNEL_FUNCTION void store_sums(const Sums& sums, float* to, int count) {
        float last[stretch];
        float* const target = count < stretch ? last : to;
        UNROLLED for (int k = 0; k < vectors; ++k) reinterpret_cast<Vector*>(target)[k] = sums[k];
        if (count < stretch && count > 0)
            __builtin_memcpy(to, last, std::size_t(count) * sizeof(float));
    }

    // Filters two adjacent stretches of a row.
    static void filter_along(const float* source, const float* weights, FilterShape shape,
                             float* to, int count) {
        Sums left = {};
        Sums right = {};
        for (int tap = 0; tap < shape.taps_across; ++tap, source += shape.channels) {
            add_weighted(left, source, weights[tap]);
            add_weighted(right, source + stretch, weights[tap]);
        }
        store_sums(left, to, count);
        store_sums(right, to + stretch, count - stretch);
    }

    // Filters the same stretch of two adjacent rows, which share their loads. The lower row is
    // stored only if `both` is set.
    static void filter_pair(const float* tile, int tile_pitch, const float* weights,
                            FilterShape shape, float* to, int count, bool both) {
        Sums upper = {};
        Sums lower = {};
        for (int across = 0; across < shape.taps_across; ++across, weights += shape.taps_down) {
            const float* source = tile + across * shape.channels;
            float weight = weights[0];
            add_weighted(upper, source, weight);
            for (int tap = 1; tap < shape.taps_down; ++tap) {
                source += tile_pitch;
                const float above = weight;
                weight = weights[tap];
                UNROLLED for (int k = 0; k < vectors; ++k) {
                    Vector given = vector_at(source, k);
#ifdef __x86_64__
                    asm("" : "+v"(given));  // or the compiler loads it twice
#endif
                    upper[k] += weight * given;
                    lower[k] += above * given;
                }
            }
            add_weighted(lower, source + tile_pitch, weight);
        }
        store_sums(upper, to, count);
        if (both) store_sums(lower, to + shape.width * shape.channels, count);
    }

    KERNEL_FUNCTION void prefetch_stretch(const float* first) {
        for (int k = 0; k < stretch; k += 16) __builtin_prefetch(first + k, 0, 2);
    }

    static void filter_row(const float* from, float* to, const float* weights, FilterShape shape) {
        const int pitch = shape.width * shape.channels;
        const int reach = shape.taps_across / 2 * shape.channels;
        const int padded = pitch + 2 * (stretch + reach);
        auto* const line = static_cast<float*>(thread_scratch(std::size_t(padded) * sizeof(float)));
        copy_with_edges(line, from, -reach, padded, shape);
        for (int at = 0; at < pitch; at += 2 * stretch) {
            for (int k = 0; k < 2; ++k) {
                prefetch_stretch(from + pitch + at + k * stretch);
                prefetch_stretch(to + pitch + at + k * stretch);
            }
            filter_along(line + at, weights, shape, to + at, pitch - at);
        }
    }

    // Tiles are copied with their margins, so the sums meet no edge and stay in the cache. The
    // next tile is fetched from memory meanwhile.
    static void filter_band(const float* from, float* to, const float* weights, FilterShape shape,
                            int top, int bottom) {
        constexpr int span = 576;  // samples
        static_assert(span % stretch == 0);
        const int pitch = shape.width * shape.channels;
        const int reach = shape.taps_across / 2 * shape.channels;
        // An odd number of cache lines spreads a column over all of the cache's sets.
        const int tile_pitch = (((span + 2 * reach + 15) / 16) | 1) * 16;
        const int rows = bottom - top + shape.taps_down;  // with one for an odd row's partner
        const auto source = [&](int row) {
            return from + row_start(top - shape.taps_down / 2 + row, shape);
        };
        auto* const tile =
            static_cast<float*>(thread_scratch(std::size_t(rows) * tile_pitch * sizeof(float)));
        for (int left = 0; left < pitch; left += span) {
            const int count = clamped(pitch - left, 0, span);
            const int padded = (count + stretch - 1) / stretch * stretch + 2 * reach;
            for (int row = 0; row < rows; ++row)
                copy_with_edges(tile + row * tile_pitch, source(row), left - reach, padded, shape);
            for (int at = 0; at < count; at += stretch) {
                for (int row = 0; row < bottom - top; row += 2) {
                    float* const target = to + (top + row) * pitch + left + at;
                    for (int k = 0; k < 2; ++k) {
                        prefetch_stretch(target + k * pitch + stretch);
                        prefetch_stretch(source(row + k + shape.taps_down - 1) + left + span + at);
                    }
                    filter_pair(tile + row * tile_pitch + at, tile_pitch, weights, shape, target,
                                count - at, top + row + 1 < bottom);
                }
            }
        }
    }

    static void convolve(Work work, const float* from, float* to, const float* weights,
                         FilterShape shape) {
        const int band = (shape.taps_down > SMALL_FILTER_HEIGHT ? 4 : 2) * FILTER_RUN;
        const int end = clamped(top_of(work.end, shape), 0, shape.height);
        for (int top = top_of(work.begin, shape); top < end; top += band)
            filter_band(from, to, weights, shape, top, clamped(top + band, 0, end));
    }

    static void convolve_small(Work work, const float* from, float* to, const float* weights,
                               FilterShape shape) {
        convolve(work, from, to, weights, shape);
    }

    static void convolve_rows(Work work, const float* from, float* to, const float* weights,
                              FilterShape shape) {
        const uint across = shape.groups_across * GROUP_SIZE;
        for (int row = int(work.begin / across); row < int(work.end / across); ++row)
            filter_row(from + row_start(row, shape), to + row_start(row, shape), weights, shape);
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
