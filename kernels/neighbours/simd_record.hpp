// Views of candidates' fields in a SIMD tile. The tile is a structure of arrays: each field has its
// own array, or plane, and the planes lie `stride` reals apart.
#pragma once

#include "kernels/backends/cpu/wide.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The fields of one candidate.
template <class Real>
struct Record {
    Real* first;
    std::size_t stride;

    [[gnu::always_inline]] Real& operator[](int field) const { return first[field * stride]; }

    // Writes a struct of reals to the fields from `field` on.
    template <class Reals>
    [[gnu::always_inline]] void put(int field, const Reals& value) const {
#pragma GCC unroll 32
        for (std::size_t k = 0; k < sizeof(Reals) / sizeof(Real); ++k)
            first[(field + k) * stride] = reinterpret_cast<const Real*>(&value)[k];
    }

    template <class Reals>
    [[nodiscard, gnu::always_inline]] Reals get(int field) const {
        Reals value;
#pragma GCC unroll 32
        for (std::size_t k = 0; k < sizeof(Reals) / sizeof(Real); ++k)
            reinterpret_cast<Real*>(&value)[k] = first[(field + k) * stride];
        return value;
    }
};

// The fields of consecutive candidates, one in each SIMD lane.
template <class Real>
struct LaneRecord {
    Real* first;
    std::size_t stride;

    [[gnu::always_inline]] Wide<Real> operator[](int field) const {
        return Lanes<Real>::load(first + field * stride);
    }

    // As in Record, for a struct of Wides.
    template <class Wides>
    [[gnu::always_inline]] void put(int field, const Wides& value) const {
#pragma GCC unroll 32
        for (std::size_t k = 0; k < sizeof(Wides) / sizeof(Wide<Real>); ++k)
            Lanes<Real>::store(first + (field + k) * stride,
                               reinterpret_cast<const Wide<Real>*>(&value)[k].lanes);
    }

    template <class Wides>
    [[nodiscard, gnu::always_inline]] Wides get(int field) const {
        Wides value;
#pragma GCC unroll 32
        for (std::size_t k = 0; k < sizeof(Wides) / sizeof(Wide<Real>); ++k)
            reinterpret_cast<Wide<Real>*>(&value)[k] = (*this)[field + int(k)];
        return value;
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
