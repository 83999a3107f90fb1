// The laws of SPH once more, from the same source, with a vector of lanes as their `real`. Only
// pair() and what it calls are ever instantiated, so the rest of a description may do anything.
//
// That is about a tenth faster than a loop that the compiler vectorises. With AVX-512, GCC takes an
// inverse root as a root and then an inverse, and it regroups sums so that fewer multiplies fuse.
#pragma once

#include "kernels/backends/cpu/wide.hpp"
#include "kernels/sph/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class real, class fixed_point>
constexpr real radius_in_units = RADIUS_UNITS;

template <class Real>
struct LaneLaws {
    using real = Wide<Real>;
    using fixed_point = typename Source<Real>::fixed_point;
    using PassData = typename SphSource<Real>::PassData;
    using FluidConstants = typename SphSource<Real>::FluidConstants;
    using ViscosityLaw = typename SphSource<Real>::ViscosityLaw;
    using StageWeights = typename SphSource<Real>::StageWeights;

    KERNEL_FUNCTION real lesser(real value, real limit) {
        return kernels::lesser(value.lanes, limit.lanes);
    }
    KERNEL_FUNCTION real greater(real value, real limit) {
        return kernels::greater(value.lanes, limit.lanes);
    }
    KERNEL_FUNCTION real saturate(real value) { return lesser(greater(value, 0), 1); }
    KERNEL_FUNCTION real magnitude(real value) { return greater(value, -value); }
    KERNEL_FUNCTION real if_less(real a, real b, real then, real otherwise) {
        return a.lanes < b.lanes ? then.lanes : otherwise.lanes;
    }
    KERNEL_FUNCTION bool is_set(real flag) { return flag.lanes[0] != 0; }
    KERNEL_FUNCTION bool any_less(real a, real b) {
        return Lanes<Real>::negative(a.lanes - b.lanes, Lanes<Real>::all) != 0;
    }
    KERNEL_FUNCTION bool any_differ(real a, real b) { return any_less(0, magnitude(a - b)); }
    KERNEL_FUNCTION real square_root(real value) {
        return value * inverse_root(greater(value, 1e-36));
    }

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
    static constexpr Real radius_units = radius_in_units<Real, fixed_point>;
#pragma push_macro("RADIUS_UNITS")
#undef RADIUS_UNITS
#define RADIUS_UNITS radius_units
// clang-format off
#include "kernels/core/basics.h"
#include "kernels/sph/types.h"
#include "kernels/sph/smoothing.h"
#include "kernels/sph/symmetric.h"
#include "kernels/sph/compression.h"
#include "kernels/sph/density.h"
#include "kernels/sph/pressure.h"
#include "kernels/sph/correction.h"
#include "kernels/sph/walls.h"
#include "kernels/sph/coupling.h"
#include "kernels/sph/extrapolation.h"
#include "kernels/sph/film.h"
#include "kernels/sph/shifting.h"
#include "kernels/sph/tension.h"
#include "kernels/sph/shear.h"
#include "kernels/sph/stress.h"
#include "kernels/sph/stages.h"
// clang-format on
#pragma pop_macro("RADIUS_UNITS")
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
