// The passes of SPH and their portable traversals, as C++ sees them. Only the units in this folder
// include it: the host has signatures.hpp.
#pragma once

#include <cstddef>

#include "kernels/sph/signatures.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

using std::size_t;

template <class Real>
struct SphSource;

template <>
struct SphSource<float> : SphSignatures<float> {
#include "kernels/sph/program.hpp"
};

template <>
struct SphSource<double> : SphSignatures<double> {
#include "kernels/sph/program.hpp"  // NOLINT(readability-duplicate-include)
};

// Each description under the same names, for the traversals that are templates. `S` is a SphSource,
// or on the CPU its LaneLaws.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define SPRINGTIDE_FORWARD(name, part)                  \
    template <class... Arguments>                       \
    KERNEL_FUNCTION auto part(Arguments... arguments) { \
        return S::name##_##part(arguments...);          \
    }
#define SPRINGTIDE_DESCRIBE(name, Name)                \
    template <class S>                                 \
    struct Name##Description {                         \
        using Own = typename S::Name##Own;             \
        using Neighbour = typename S::Name##Neighbour; \
        using Sums = typename S::Name##Sums;           \
        SPRINGTIDE_FORWARD(name, acts)                 \
        SPRINGTIDE_FORWARD(name, begin)                \
        SPRINGTIDE_FORWARD(name, load)                 \
        SPRINGTIDE_FORWARD(name, pair)                 \
        SPRINGTIDE_FORWARD(name, meet)                 \
        SPRINGTIDE_FORWARD(name, meet_both)            \
        SPRINGTIDE_FORWARD(name, weights)              \
        SPRINGTIDE_FORWARD(name, react)                \
        SPRINGTIDE_FORWARD(name, end)                  \
        SPRINGTIDE_FORWARD(name, finish)               \
    };
#define SPRINGTIDE_DESCRIBE_FLUID(name, Name, first)                                            \
    SPRINGTIDE_DESCRIBE(name, Name)                                                             \
    static_assert(                                                                              \
        sizeof(SphSource<float>::Name##Sums) <= MOST_SUM_VECTORS * sizeof(Source<float>::Vec4), \
        "raise MOST_SUM_VECTORS in kernels/sph/arguments.h");
// NOLINTEND(bugprone-macro-parentheses)
SPH_PASSES(SPRINGTIDE_DESCRIBE_FLUID, SPRINGTIDE_DESCRIBE, SPRINGTIDE_DESCRIBE, SPRINGTIDE_DESCRIBE,
           SPRINGTIDE_DESCRIBE)

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
