#pragma once

#include "engine/compute/kernel.hpp"
#include "kernels/physics/source.hpp"

namespace springtide {

// Every kernel of the physics, on one device and in one precision.
template <class Real>
struct Kernels {
    static constexpr Precision precision =
        sizeof(Real) == 4 ? Precision::single : Precision::double_;

    ComputeDevice& device;

    // NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define SPRINGTIDE_MEMBER(name)                         \
    Kernel<decltype(kernels::Source<Real>::name)> name{ \
        device, kernels::program<kernels::Physics>(), #name, precision};
    SPRINGTIDE_KERNELS(SPRINGTIDE_MEMBER)
#undef SPRINGTIDE_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)
};

}  // namespace springtide
