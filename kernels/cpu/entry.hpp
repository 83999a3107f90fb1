// Makes table entries of kernels.
#pragma once

#include <utility>

#include "kernels/dialect.hpp"
#include "kernels/table.hpp"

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

// A twin whose signature differs from the portable kernel's does not compile.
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

// For a program in single precision alone. `Twin` is `Portable` itself, or its tuned twins.
#define CPU_SINGLE_ENTRY(Portable, Twin, name) \
    CpuEntry { #name, call < decltype(Portable::name), Twin::name>, nullptr }
// NOLINTEND(bugprone-macro-parentheses)
