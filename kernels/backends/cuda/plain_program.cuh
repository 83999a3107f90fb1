// The CUDA tables of a program that is in single precision alone and has no specialisations.
#pragma once

#include "kernels/backends/cuda/entry.cuh"

#define PLAIN_GLOBAL(name) CUDA_SINGLE_GLOBAL(Plain, name, block_size)
#define PLAIN_ENTRY(name) CUDA_SINGLE_ENTRY(Plain, name, block_size),

// `space` keeps its functions' names apart from those of other programs.
#define CUDA_PLAIN_PROGRAM(Tag, space, Kernels, LIST)                     \
    inline namespace SPRINGTIDE_TARGET {                                  \
    namespace space {                                                     \
    using Plain = Kernels;                                                \
    constexpr unsigned block_size = 128;                                  \
    LIST(PLAIN_GLOBAL)                                                    \
    const CudaEntry entries[] = {LIST(PLAIN_ENTRY)};                      \
    }                                                                     \
    }                                                                     \
    template <>                                                           \
    Table<CudaEntry> portable_cuda_kernels<Tag, true>() {                 \
        return {space::entries, std::extent_v<decltype(space::entries)>}; \
    }                                                                     \
    template <>                                                           \
    Table<CudaEntry> tuned_cuda_kernels<Tag, true>() {                    \
        return {nullptr, 0};                                              \
    }
