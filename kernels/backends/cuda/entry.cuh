// Wraps kernels as __global__ functions, and as entries of a program's kernel table.
#pragma once

#include "kernels/backends/cuda/batch_rows.cuh"
#include "kernels/backends/dialect.hpp"
#include "kernels/backends/table.hpp"

#define CUDA_KERNEL(Kernels, name, ...)                                            \
    template <class Real, class... Parameters>                                     \
    __global__ void __launch_bounds__(__VA_ARGS__) name(Parameters... arguments) { \
        wait_for_earlier_kernels();                                                \
        Kernels<Real>::name(arguments...);                                         \
    }

// Defines a __global__ function under the kernel's own name, which is what a profiler shows, and a
// function that gives its address. The macro's last arguments are the launch bounds.
#define CUDA_LONE_GLOBAL(Kernels, name, ...)                             \
    CUDA_KERNEL(Kernels, name, __VA_ARGS__)                              \
    template <class Real, class... Parameters>                           \
    const void* name##_address(void (*)(Parameters...)) {                \
        return reinterpret_cast<const void*>(name<Real, Parameters...>); \
    }

// The same, and single precision with fast maths also gets a batched form.
#define CUDA_GLOBAL(Kernels, name, ...)                                                    \
    CUDA_KERNEL(Kernels, name, __VA_ARGS__)                                                \
    template <class Real, class... Parameters>                                             \
    __global__ void __launch_bounds__((block_size_in<__VA_ARGS__>)) name##_in_rows(        \
        const char* __restrict__ inbox, std::uint64_t first, std::uint32_t stride) {       \
        call_with_row<Parameters...>(                                                      \
            inbox + first + blockIdx.y * stride,                                           \
            [](Parameters... arguments) { Kernels<Real>::name(arguments...); },            \
            std::index_sequence_for<Parameters...>());                                     \
    }                                                                                      \
    template <class Real, class... Parameters>                                             \
    const void* name##_address(void (*)(Parameters...)) {                                  \
        const auto* const lone = reinterpret_cast<const void*>(name<Real, Parameters...>); \
        if constexpr (FAST_MATHS && sizeof(Real) == 4)                                     \
            register_batched_form(                                                         \
                lone, reinterpret_cast<const void*>(name##_in_rows<Real, Parameters...>)); \
        return lone;                                                                       \
    }

// The parameters are always the portable kernel's, so a specialisation cannot differ from it.
#define CUDA_FUNCTION(Real, name) \
    name##_address<Real>(std::add_pointer_t<decltype(Source<Real>::name)>{})

// The entry of functions that CUDA_GLOBAL has defined.
#define CUDA_WAITING_ENTRY(name, in_single, in_double, block_size) \
    CudaEntry { #name, in_single, in_double, block_size, 0, false, true }

#if FAST_MATHS
#define CUDA_ENTRY(name, block_size) \
    CUDA_WAITING_ENTRY(name, CUDA_FUNCTION(float, name), CUDA_FUNCTION(double, name), block_size)
#else
#define CUDA_ENTRY(name, block_size) \
    CUDA_WAITING_ENTRY(name, CUDA_FUNCTION(float, name), nullptr, block_size)
#endif

// The same for a program in single precision alone. `Specialised` is `Portable` itself, or its
// specialisations.
#define CUDA_SINGLE_GLOBAL(Specialised, name, ...)                                 \
    template <class... Parameters>                                                 \
    __global__ void __launch_bounds__(__VA_ARGS__) name(Parameters... arguments) { \
        Specialised::name(arguments...);                                           \
    }                                                                              \
    template <class... Parameters>                                                 \
    const void* name##_address(void (*)(Parameters...)) {                          \
        return reinterpret_cast<const void*>(name<Parameters...>);                 \
    }

// The last arguments are the block size and any dynamic shared memory.
#define CUDA_SINGLE_ENTRY(Portable, name, ...)                                           \
    CudaEntry {                                                                          \
#name, name##_address(std::add_pointer_t <decltype(Portable::name)>{}), nullptr, \
            __VA_ARGS__                                                                  \
    }
