// The kernels that evaluate a scene's expressions. A GPU builds them at run time around a generated
// evaluate(). The CPU has kernels of the same signatures in cpu.cpp, which interpret instead.
#pragma once

#include "kernels/physics/source.hpp"
#include "kernels/solids/solid_names.hpp"

// For the text of the program alone: C++ has these in Source.
// clang-format off
#ifdef __OPENCL_VERSION__
#include "kernels/core/basics.h"
#include "kernels/core/grid.h"
#include "kernels/core/clock.h"
#include "kernels/core/sink.h"
#include "kernels/core/integrate.h"
#include "kernels/solids/points.h"
#include "kernels/solids/springs.h"
#endif
// clang-format on

namespace springtide::kernels {

struct Expressions;

inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct ExpressionSource {
    SPRINGTIDE_USING_SOLIDS(Source<Real>);
    using Tag = typename K::Tag;
    static constexpr auto scale = K::scale;
    static constexpr auto dot3 = K::dot3;
    static constexpr auto plus_scaled = K::plus_scaled;
    static constexpr auto raise_fault = K::raise_fault;
    static constexpr auto units_from = K::units_from;

    // clang-format off
#include "kernels/expressions/operations.h"
#include "kernels/expressions/inputs.h"
    // clang-format on

    using PushPoints = void(Work, PUSH_POINTS_PARAMETERS);
    using PullLinks = void(Work, PULL_LINKS_PARAMETERS);
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// clang-format off
#ifdef __OPENCL_VERSION__
#include "kernels/expressions/compiled.h"
#endif
// clang-format on
