// Transposes records of four numbers, from anywhere in memory, into a structure of arrays that a
// loop can vectorise over. Each of the arrays is called a plane.
#pragma once

#include "kernels/physics/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

constexpr uint batch_lanes = SLICE_ROWS;

// Puts the point and the link count of each row in [begin, end) into that row's lane, and returns
// the greatest count. The rows must lie in one slice: see kernels/solids/springs.h.
template <class Real>
[[gnu::always_inline]] inline uint list_rows(const typename Source<Real>::LinkRow* rows, uint begin,
                                             uint end, uint (&points)[batch_lanes],
                                             Real (&counts)[batch_lanes]) {
    const uint slice = begin - begin % batch_lanes;
    uint longest = 0;
    for (uint row = begin; row < end; ++row) {
        points[row - slice] = rows[row].point;
        counts[row - slice] = Real(rows[row].links);
        longest = greater(longest, rows[row].links);
    }
    return longest;
}

template <class Real>
struct alignas(64) Planes {
    using K = Source<Real>;
    using fixed_point = typename K::fixed_point;

    Real x[batch_lanes], y[batch_lanes], z[batch_lanes], w[batch_lanes];

    // Fills four lanes from the records at where(0) to where(3). Shuffles within 16 bytes are cheap
    // on every processor, unlike the gathers and wide permutes that a compiler would choose.
    template <class Where>
    [[gnu::always_inline]] void load(uint lane, Where where) {
        using Four [[gnu::vector_size(4 * sizeof(Real)), gnu::aligned(16), gnu::may_alias]] = Real;
        const Four a = *reinterpret_cast<const Four*>(where(0));
        const Four b = *reinterpret_cast<const Four*>(where(1));
        const Four c = *reinterpret_cast<const Four*>(where(2));
        const Four d = *reinterpret_cast<const Four*>(where(3));
        const Four low_ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
        const Four low_cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
        const Four high_ab = __builtin_shufflevector(a, b, 2, 6, 3, 7);
        const Four high_cd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
        *reinterpret_cast<Four*>(x + lane) = __builtin_shufflevector(low_ab, low_cd, 0, 1, 4, 5);
        *reinterpret_cast<Four*>(y + lane) = __builtin_shufflevector(low_ab, low_cd, 2, 3, 6, 7);
        *reinterpret_cast<Four*>(z + lane) = __builtin_shufflevector(high_ab, high_cd, 0, 1, 4, 5);
        *reinterpret_cast<Four*>(w + lane) = __builtin_shufflevector(high_ab, high_cd, 2, 3, 6, 7);
    }

    [[nodiscard, gnu::always_inline]] typename K::Vec3 vector(uint k) const {
        return {x[k], y[k], z[k]};
    }
    [[nodiscard, gnu::always_inline]] typename K::Vec4 four(uint k) const {
        return {x[k], y[k], z[k], w[k]};
    }

    [[nodiscard, gnu::always_inline]] typename K::Position position(uint k) const {
        using Bits [[gnu::may_alias]] = fixed_point;
        return {reinterpret_cast<const Bits*>(x)[k], reinterpret_cast<const Bits*>(y)[k],
                reinterpret_cast<const Bits*>(z)[k], w[k]};
    }

    [[gnu::always_inline]] void set(uint k, typename K::Vec3 value) {
        x[k] = value.x;
        y[k] = value.y;
        z[k] = value.z;
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
