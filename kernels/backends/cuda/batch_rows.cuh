// Unpacks the arguments of a kernel's batched form. Each simulation's arguments are one row of a
// table in global memory: see kernels/backends/batch_rows.hpp.
#pragma once

#include <type_traits>
#include <utility>

#include "kernels/backends/batch_rows.hpp"

namespace springtide::kernels {

template <class... Parameters>
constexpr std::size_t place_of_argument(std::size_t index) {
    const std::size_t sizes[] = {sizeof(Parameters)...};
    std::size_t end = 0;
    for (std::size_t k = 0; k < index; ++k) end = place_in_row(end, sizes[k]) + sizes[k];
    return place_in_row(end, sizes[index]);
}

template <std::size_t Index, class... Parameters>
constexpr std::size_t argument_place = place_of_argument<Parameters...>(Index);

template <class Value>
__device__ __forceinline__ Value read_argument(const char* place) {
    const Value value = *reinterpret_cast<const Value*>(place);
    // The compiler assumes that a kernel's pointer parameters are to global memory, but must be
    // told so of a pointer that is loaded.
    if constexpr (std::is_pointer_v<Value>) __builtin_assume(__isGlobal(value));
    return value;
}

template <class... Parameters, class Kernel, std::size_t... Index>
__device__ __forceinline__ void call_with_row(const char* row, Kernel kernel,
                                              std::index_sequence<Index...> /*unused*/) {
    const auto* aligned = static_cast<const char*>(__builtin_assume_aligned(row, row_alignment));
    kernel(read_argument<Parameters>(aligned + argument_place<Index, Parameters...>)...);
}

// The block size, which is the first of a kernel's launch bounds. A batched form drops the other
// bounds, since arguments that are loaded from a row need extra registers.
template <unsigned BlockSize, unsigned... Others>
constexpr unsigned block_size_in = BlockSize;

}  // namespace springtide::kernels
