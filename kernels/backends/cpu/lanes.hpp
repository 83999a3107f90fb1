// The few SIMD operations that a compiler does not generate by itself.
#pragma once

#include <utility>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "kernels/physics/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// Look-up tables. For each 8-bit lane mask, they give the indices of its set bits and their count.
struct LaneSets {
    uchar members[256][8] = {};
    uchar sizes[256] = {};
    std::uint16_t firsts[17] = {};  // the sets of the first lanes, by size

    constexpr LaneSets() {
        for (uint size = 0; size <= 16; ++size) firsts[size] = std::uint16_t((1U << size) - 1);
        for (uint set = 0; set < 256; ++set) {
            for (uchar lane = 0; lane < 8; ++lane) {
                if ((set >> lane & 1U) != 0) members[set][sizes[set]++] = lane;
            }
        }
    }
};

inline constexpr LaneSets lane_sets;

// Operations on one SIMD vector of reals. A set of lanes is a bit mask.
template <class Real>
struct Lanes {
    using K = Source<Real>;
    static constexpr uint bytes = SPRINGTIDE_VECTOR_BITS / 8;
    static constexpr uint count = bytes / sizeof(Real);
    static constexpr uint all = (1U << count) - 1;

    using Reals [[gnu::vector_size(bytes)]] = Real;
    using FixedPoints [[gnu::vector_size(bytes)]] = typename K::fixed_point;
    using Offsets [[gnu::vector_size(bytes)]] = typename K::fixed_offset;

    template <class Vector = Reals>
    KERNEL_FUNCTION Vector load(const void* from) {
        Vector values;
        __builtin_memcpy(&values, from, bytes);
        return values;
    }

    KERNEL_FUNCTION void store(Real* to, Reals values) { __builtin_memcpy(to, &values, bytes); }

    // Writes offset_to(origin, position) and the w of `count` positions into four planes.
    KERNEL_FUNCTION void spread(const typename K::Position* positions, typename K::Position origin,
                                Real* planes, std::size_t stride) {
        constexpr auto lanes = std::make_index_sequence<count>();
        const auto part = [&](uint k) {
            return load<FixedPoints>(reinterpret_cast<const char*>(positions) + k * bytes);
        };
        const FixedPoints xz[] = {alternate<0>(part(0), part(1), lanes),
                                  alternate<0>(part(2), part(3), lanes)};
        const FixedPoints yw[] = {alternate<1>(part(0), part(1), lanes),
                                  alternate<1>(part(2), part(3), lanes)};
        store(planes, reals_of(alternate<0>(xz[0], xz[1], lanes) - origin.x));
        store(planes + stride, reals_of(alternate<0>(yw[0], yw[1], lanes) - origin.y));
        store(planes + 2 * stride, reals_of(alternate<1>(xz[0], xz[1], lanes) - origin.z));
        store(planes + 3 * stride, Reals(alternate<1>(yw[0], yw[1], lanes)));
    }

    // An optimisation barrier that keeps a sum in the order written. Fast maths would reassociate
    // it, and so lose its fused multiply-adds.
    KERNEL_FUNCTION Reals in_order(Reals sum) {
#ifdef __SSE2__
        __asm__("" : "+v"(sum));
#endif
        return sum;
    }

#ifdef __SSE2__
    static constexpr bool estimates_roots = sizeof(Real) == 4;
#else
    static constexpr bool estimates_roots = false;
#endif

    // To 11 bits or more if `estimates_roots`, and otherwise in full.
    KERNEL_FUNCTION Reals inverse_root(Reals values) {
#if SPRINGTIDE_VECTOR_BITS == 512
        if constexpr (estimates_roots) return _mm512_maskz_rsqrt14_ps(all, values);
#elif SPRINGTIDE_VECTOR_BITS == 256
        if constexpr (estimates_roots) return _mm256_rsqrt_ps(values);
#elif defined(__SSE2__)
        if constexpr (estimates_roots) return _mm_rsqrt_ps(values);
#endif
        Reals roots{};
        IN_LANES
        for (uint lane = 0; lane < count; ++lane) roots[lane] = kernels::inverse_root(values[lane]);
        return roots;
    }

    // Adds up the lanes of each of four vectors.
    KERNEL_FUNCTION typename K::Vec4 total(Reals x, Reals y, Reals z, Reals w) {
        if constexpr (count == 2) {
            return {x[0] + x[1], y[0] + y[1], z[0] + z[1], w[0] + w[1]};
        } else {
            constexpr auto lanes = std::make_index_sequence<count>();
            const Reals fours = add_pairs(add_pairs(x, y, lanes), add_pairs(z, w, lanes), lanes);
            using Four [[gnu::vector_size(4 * sizeof(Real))]] = Real;
            Four sum = __builtin_shufflevector(fours, fours, 0, 1, 2, 3);
            if constexpr (count > 4) sum += __builtin_shufflevector(fours, fours, 4, 5, 6, 7);
            if constexpr (count > 8) {
                sum += __builtin_shufflevector(fours, fours, 8, 9, 10, 11) +
                       __builtin_shufflevector(fours, fours, 12, 13, 14, 15);
            }
            return {sum[0], sum[1], sum[2], sum[3]};
        }
    }

    // The mask of the first `size` lanes, or of all lanes if there are fewer.
    KERNEL_FUNCTION uint first(uint size) { return lane_sets.firsts[lesser(size, count)]; }

    // The lanes of a set that hold negative values.
    KERNEL_FUNCTION uint negative(Reals values, uint among) {
#if SPRINGTIDE_VECTOR_BITS == 512
        if constexpr (count == 16) {
            return _mm512_mask_cmplt_ps_mask(__mmask16(among), __m512(values), __m512{});
        } else {
            return _mm512_mask_cmplt_pd_mask(__mmask8(among), __m512d(values), __m512d{});
        }
#elif SPRINGTIDE_VECTOR_BITS == 256
        return among & uint(count == 8 ? _mm256_movemask_ps(__m256(values))
                                       : _mm256_movemask_pd(__m256d(values)));
#elif defined(__SSE2__)
        return among & uint(count == 4 ? _mm_movemask_ps(__m128(values))
                                       : _mm_movemask_pd(__m128d(values)));
#else
        const Offsets below = values < 0;
        uint set = 0;
        for (uint lane = 0; lane < count; ++lane) set |= uint(below[lane]) & 1U << lane;
        return among & set;
#endif
    }

    // A compress operation: in each of `Planes` arrays, `stride` apart, this copies the lanes in
    // `set` to the front of the vector at `to`. It stores a whole vector, whose other lanes are
    // unspecified. Returns the number of lanes in `set`.
    template <int Planes>
    KERNEL_FUNCTION uint pack(uint set, const Real* from, Real* to, std::size_t stride) {
#if SPRINGTIDE_VECTOR_BITS == 512
        const auto lanes = __m512i(numbered(std::make_index_sequence<count>()));
        const __m512i order = count == 16 ? _mm512_mask_compress_epi32(lanes, __mmask16(set), lanes)
                                          : _mm512_mask_compress_epi64(lanes, __mmask8(set), lanes);
        const auto packed = [&](const Real* plane) {
            const auto values = load<__m512i>(plane);
            return Reals(count == 16 ? _mm512_maskz_permutexvar_epi32(all, order, values)
                                     : _mm512_maskz_permutexvar_epi64(uchar(all), order, values));
        };
#elif SPRINGTIDE_VECTOR_BITS == 256
        const __m128i members = _mm_loadu_si64(lane_sets.members[set]);
        // A double moves as its two halves.
        const auto order =
            count == 8
                ? _mm256_cvtepu8_epi32(members)
                : _mm256_cvtepu8_epi32(_mm_unpacklo_epi8(members, members)) * 2 + (1LL << 32);
        const auto packed = [&](const Real* plane) {
            return Reals(_mm256_permutevar8x32_epi32(load<__m256i>(plane), order));
        };
#else
        uint order[count];
        for (uint lane = 0; lane < count; ++lane) order[lane] = lane_sets.members[set][lane];
        const auto packed = [&](const Real* plane) {
            if constexpr (count == 4) {
                return Reals{plane[order[0]], plane[order[1]], plane[order[2]], plane[order[3]]};
            } else {
                return Reals{plane[order[0]], plane[order[1]]};
            }
        };
#endif
#pragma GCC unroll 32
        for (int plane = 0; plane < Planes; ++plane)
            store(to + plane * stride, packed(from + plane * stride));
        return bytes == 16 ? lane_sets.sizes[set] : __builtin_popcount(set);
    }

  private:
    // Every second lane of two vectors.
    template <int First, std::size_t... Lane>
    KERNEL_FUNCTION FixedPoints alternate(FixedPoints a, FixedPoints b,
                                          std::index_sequence<Lane...> /*unused*/) {
        return __builtin_shufflevector(a, b, (2 * Lane + First)...);
    }

    // In every four lanes, the sums of the two pairs of a and then of b.
    template <std::size_t... Lane>
    KERNEL_FUNCTION Reals add_pairs(Reals a, Reals b, std::index_sequence<Lane...> /*unused*/) {
        return __builtin_shufflevector(a, b, (pair_at(Lane))...) +
               __builtin_shufflevector(a, b, (pair_at(Lane) + 1)...);
    }

    static constexpr std::size_t pair_at(std::size_t lane) {
        return lane / 4 * 4 + lane % 2 * 2 + lane / 2 % 2 * count;
    }

    template <std::size_t... Lane>
    KERNEL_FUNCTION FixedPoints numbered(std::index_sequence<Lane...> /*unused*/) {
        return FixedPoints{Lane...};
    }

    KERNEL_FUNCTION Reals reals_of(FixedPoints units) {
        return __builtin_convertvector(Offsets(units), Reals);
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
