// Makes CUDA's kernels and table entries of traversals.
#pragma once

#include "kernels/backends/cuda/entry.cuh"
#include "kernels/sph/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

#define VALUE_TYPE(Type, name) , typename S::Type
#define INPUT_TYPE(Type, name) , const typename S::Type*
#define OUTPUT_TYPE(Type, name) , typename S::Type*
template <class S>
using PassSignature = void (*)(typename S::Work SPH_ARGUMENTS(VALUE_TYPE, INPUT_TYPE, OUTPUT_TYPE));

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

// clang-format off
// Defines a kernel. `bounds` are its launch bounds, in brackets. The last arguments are statements,
// which have `work`, `in`, and the SphSource `S`.
#define CUDA_PASS(name, bounds, ...)                                                               \
    CUDA_PASS_BODY(name, __VA_ARGS__) CUDA_GLOBAL(name##_body, name, WITHOUT_BRACKETS bounds)
#define CUDA_LONE_PASS(name, bounds, ...)                                                          \
    CUDA_PASS_BODY(name, __VA_ARGS__) CUDA_LONE_GLOBAL(name##_body, name, WITHOUT_BRACKETS bounds)
#define CUDA_PASS_BODY(name, ...)                                                                  \
    template <class Real>                                                                          \
    struct name##_body {                                                                           \
        using S = SphSource<Real>;                                                                 \
        template <class... Arguments>                                                              \
        KERNEL void name(typename S::Work work, Arguments... arguments) {                          \
            const typename S::PassData data{arguments...};                                         \
            const auto* const in = &data;                                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    };
#define WITHOUT_BRACKETS(...) __VA_ARGS__

#define CUDA_PASS_FUNCTION(Real, name) name##_address<Real>(PassSignature<SphSource<Real>>{})
#if FAST_MATHS
#define CUDA_PASS_ENTRY(name, block_size)                                                          \
    CUDA_WAITING_ENTRY(name, CUDA_PASS_FUNCTION(float, name), CUDA_PASS_FUNCTION(double, name),    \
                       block_size),
#else
#define CUDA_PASS_ENTRY(name, block_size)                                                          \
    CUDA_WAITING_ENTRY(name, CUDA_PASS_FUNCTION(float, name), nullptr, block_size),
#endif
// clang-format on
