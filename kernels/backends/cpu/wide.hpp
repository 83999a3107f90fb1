// A SIMD vector that stands in for `real`, so that a scalar law compiles to vector code.
#pragma once

#include "kernels/backends/cpu/lanes.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// A scalar converts to it implicitly, by broadcast, since the laws mix reals with constants.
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
    [[gnu::always_inline]] void operator*=(Wide other) { *this = *this * other; }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
