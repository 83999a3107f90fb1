// Makes the CPU's table entries of traversals.
#pragma once

#include "kernels/backends/table.hpp"
#include "kernels/sph/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real, auto traversal>
void run_traversal(const void* const* arguments) {
    using S = SphSource<Real>;
    const auto work = *static_cast<const typename S::Work*>(*arguments++);
    typename S::PassData data;
    // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define SPRINGTIDE_TAKE(Type, name) \
    data.name = *static_cast<const decltype(data.name)*>(*arguments++);
    SPH_ARGUMENTS(SPRINGTIDE_TAKE, SPRINGTIDE_TAKE, SPRINGTIDE_TAKE)
#undef SPRINGTIDE_TAKE
    traversal(work, &data);
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// The last arguments name a static member of `Class<Real>`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// clang-format off
#define CPU_PASS_ENTRY(kernel, Class, ...)                                                         \
    CpuEntry{"sph_" #kernel, run_traversal<float, Class<float>::__VA_ARGS__>,                      \
             run_traversal<double, Class<double>::__VA_ARGS__>},
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
