// The laws of SPH once more, from the same source, with a vector of lanes as their `real`.
//
// That is about a tenth faster than a loop that the compiler vectorises. With AVX-512, GCC takes an
// inverse root as a root and then an inverse, and it regroups sums so that fewer multiplies fuse.
#pragma once

#include "kernels/cpu/lanes.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// A vector that a single number converts to, as the laws expect.
template <class Real>
struct Wide {
    using L = Lanes<Real>;
    using Reals = typename L::Reals;

    Reals lanes;

    Wide() = default;
    // NOLINTBEGIN(google-explicit-constructor)
    template <class Number>
    requires std::is_arithmetic_v<Number>
    [[gnu::always_inline]] Wide(Number value) : lanes(Real(value) - Reals{}) {}
    [[gnu::always_inline]] Wide(Reals values) : lanes(values) {}
    // NOLINTEND(google-explicit-constructor)

    [[gnu::always_inline]] friend Wide operator+(Wide a, Wide b) {
        return L::in_order(a.lanes + b.lanes);
    }
    [[gnu::always_inline]] friend Wide operator-(Wide a, Wide b) {
        return L::in_order(a.lanes - b.lanes);
    }
    [[gnu::always_inline]] friend Wide operator*(Wide a, Wide b) { return a.lanes * b.lanes; }
    [[gnu::always_inline]] friend Wide operator/(Wide a, Wide b) { return a.lanes / b.lanes; }
    [[gnu::always_inline]] Wide operator-() const { return -lanes; }
    [[gnu::always_inline]] void operator+=(Wide other) { *this = *this + other; }
    [[gnu::always_inline]] void operator-=(Wide other) { *this = *this - other; }
};

template <class real, class tick>
constexpr real radius_in_ticks = RADIUS_TICKS;

template <class Real>
struct LaneLaws {
    using real = Wide<Real>;
    using tick = typename Source<Real>::tick;

    KERNEL_FUNCTION real lesser(real value, real limit) {
        return kernels::lesser(value.lanes, limit.lanes);
    }
    KERNEL_FUNCTION real greater(real value, real limit) {
        return kernels::greater(value.lanes, limit.lanes);
    }
    KERNEL_FUNCTION real saturate(real value) { return lesser(greater(value, 0), 1); }

    KERNEL_FUNCTION real inverse_root(real value) {
        const real root = Lanes<Real>::inverse_root(value.lanes);
        if constexpr (!Lanes<Real>::estimates_roots) return root;
        return root + (root * Real{0.5}) * (1 - (value * root) * root);  // Newton's step
    }

    // A record's first `Count` members, which are reals, in every lane. Any others are left zero.
    template <class Records, class Record, std::size_t Count = sizeof(Record) / sizeof(Real)>
    KERNEL_FUNCTION Records in_lanes(const Record& record) {
        Real values[Count];
        __builtin_memcpy(values, &record, sizeof values);
        real members[sizeof(Records) / sizeof(real)] = {};
#pragma GCC unroll 32
        for (std::size_t k = 0; k < Count; ++k) members[k] = values[k];
        return __builtin_bit_cast(Records, members);
    }

    // The macro goes by the size of `real`.
    static constexpr Real radius_ticks = radius_in_ticks<Real, tick>;
#pragma push_macro("RADIUS_TICKS")
#undef RADIUS_TICKS
#define RADIUS_TICKS radius_ticks
#include "kernels/basics.h"
#include "kernels/sph_laws.h"
#pragma pop_macro("RADIUS_TICKS")

    // Adds up the lanes.
    KERNEL_FUNCTION typename Source<Real>::Vec4 total(Vec4 sums) {
        return Lanes<Real>::total(sums.x.lanes, sums.y.lanes, sums.z.lanes, sums.w.lanes);
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
