// Wraps CPU kernels as entries of a program's kernel table. An entry takes its arguments as an
// array of pointers, so the host can call every kernel in the same way.
#pragma once

#include <utility>

#include "kernels/backends/dialect.hpp"
#include "kernels/backends/table.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class... Parameters, std::size_t... Index>
[[gnu::always_inline]] inline void unpack(void (*kernel)(Parameters...),
                                          const void* const* arguments,
                                          std::index_sequence<Index...> /*unused*/) {
    kernel(*static_cast<const Parameters*>(arguments[Index])...);
}

template <class... Parameters>
constexpr auto indices_for(void (* /*kernel*/)(Parameters...)) {
    return std::index_sequence_for<Parameters...>{};
}

// A specialisation whose signature differs from the portable kernel's does not compile.
template <class Signature, Signature* kernel>
void call(const void* const* arguments) {
    unpack(kernel, arguments, indices_for(kernel));
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CPU_ENTRY(Kernels, name)                                                \
    CpuEntry {                                                                  \
#name, call < decltype(Source <float>::name), Kernels < float> ::name>, \
            call < decltype(Source <double>::name), Kernels < double> ::name>   \
    }

// For a program in single precision alone. `Specialised` is `Portable` itself, or its
// specialisations.
#define CPU_SINGLE_ENTRY(Portable, Specialised, name) \
    CpuEntry { #name, call < decltype(Portable::name), Specialised::name>, nullptr }
// NOLINTEND(bugprone-macro-parentheses)
