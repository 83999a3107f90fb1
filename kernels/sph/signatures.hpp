// What the host knows of the passes of SPH: their names and their arguments, but not their laws.
#pragma once

#include "kernels/physics/source.hpp"
#include "kernels/sph/pass_list.h"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// Each precision is written out, since names in a base that depends on a parameter are not found.
template <class Real>
struct SphSignatures;

template <>
struct SphSignatures<float> : Source<float> {
    using uint = kernels::uint;
    using uchar = kernels::uchar;
    using int64 = kernels::int64;
#include "kernels/sph/arguments.h"
};

template <>
struct SphSignatures<double> : Source<double> {
    using uint = kernels::uint;
    using uchar = kernels::uchar;
    using int64 = kernels::int64;
#include "kernels/sph/arguments.h"  // NOLINT(readability-duplicate-include)
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
