// Views of candidates' fields, which lie in planes `stride` reals apart.
#pragma once

#include "kernels/cpu/lane_laws.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// Of one candidate.
template <class Real>
struct Record {
    using Vec4 = typename Source<Real>::Vec4;

    Real* first;
    std::size_t stride;

    [[gnu::always_inline]] Real& operator[](int field) const { return first[field * stride]; }
    [[gnu::always_inline]] void put(int field, Vec4 value) const {
        (*this)[field] = value.x;
        (*this)[field + 1] = value.y;
        (*this)[field + 2] = value.z;
        (*this)[field + 3] = value.w;
    }
    [[nodiscard, gnu::always_inline]] Vec4 get(int field) const {
        return {(*this)[field], (*this)[field + 1], (*this)[field + 2], (*this)[field + 3]};
    }
};

// Of one candidate in each lane.
template <class Real>
struct LaneRecord {
    const Real* first;
    std::size_t stride;

    [[gnu::always_inline]] Wide<Real> operator[](int field) const {
        return Lanes<Real>::load(first + field * stride);
    }
    [[nodiscard, gnu::always_inline]] typename LaneLaws<Real>::Vec4 get(int field) const {
        return {(*this)[field], (*this)[field + 1], (*this)[field + 2], (*this)[field + 3]};
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
