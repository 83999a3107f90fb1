// The body of the kernel that sort_of_few.hpp declares.
#pragma once

#include "kernels/core/sort_of_few.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The sum of `value` over the lanes of the warp up to this one.
KERNEL_FUNCTION uint sum_in_warp(uint value) {
    for (uint apart = 1; apart < 32; apart *= 2) {
        const uint lower = __shfl_up_sync(0xffffffffU, value, apart);
        if (threadIdx.x % 32 >= apart) value += lower;
    }
    return value;
}

template <class Real>
__device__ __forceinline__ void SortOfFew<Real>::sort_few(Work /*work*/, uint count,
                                                          uint cell_count, uint* starts,
                                                          uint* members, REORDER_PARAMETERS) {
    constexpr uint warps = threads / 32;
    __shared__ uint of_warps[warps];
    // Each cell's count, then its start, and at last its end.
    __shared__ uint places[most_cells];
    __shared__ uint earlier;  // the particles in the cells of earlier blocks

    const uint span = cell_count / gridDim.x + 1;
    const uint first = blockIdx.x * span;
    const uint cells_of_thread = (span + threads - 1) / threads;
    uint* const own = places + cells_of_thread * threadIdx.x;
#pragma unroll 1
    for (uint k = 0; k < cells_of_thread; ++k) own[k] = 0;
    if (threadIdx.x == 0) earlier = 0;
    __syncthreads();

    // The loads of a round are all issued before any is used.
    const auto for_each_particle = [&](auto visit) {
        constexpr uint at_once = 8;
        for (uint base = threadIdx.x; base < count; base += at_once * threads) {
            uint found[at_once];
            for (uint k = 0; k < at_once; ++k)
                found[k] = base + k * threads < count ? cells[base + k * threads] : NO_CELL;
            for (uint k = 0; k < at_once; ++k) visit(base + k * threads, found[k]);
        }
    };
    uint lower = 0;
    for_each_particle([&](uint /*i*/, uint cell) {
        lower += uint(cell < first);
        if (cell - first < span) atomicAdd(places + (cell - first), 1U);
    });
    atomicAdd(&earlier, lower);
    __syncthreads();

    uint sum = 0;
#pragma unroll 1
    for (uint k = 0; k < cells_of_thread; ++k) sum += own[k];
    uint start = sum_in_warp(sum);
    if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = start;
    __syncthreads();
    const uint of_warp = threadIdx.x % 32 < warps ? of_warps[threadIdx.x % 32] : 0;
    const uint up_to_warp = sum_in_warp(of_warp);
    const uint total = __shfl_sync(0xffffffffU, up_to_warp, 31);
    start += earlier - sum + __shfl_sync(0xffffffffU, up_to_warp - of_warp, threadIdx.x / 32);
#pragma unroll 1
    for (uint k = 0; k < cells_of_thread; ++k) {
        const uint cell = cells_of_thread * threadIdx.x + k;
        if (cell < span && first + cell <= cell_count) starts[first + cell] = start;
        const uint members_of_cell = own[k];
        own[k] = start;
        start += members_of_cell;
    }
    if (total == 0) return;
    __syncthreads();

    for_each_particle([&](uint i, uint cell) {
        if (cell - first < span) members[atomicAdd(places + (cell - first), 1U)] = i;
    });
    __syncthreads();

    for (uint k = threadIdx.x; k < total; k += threads) {
        const uint i = members[earlier + k];
        const uint cell = cells[i] - first;
        K::move_to_place(REORDER_ARGUMENTS, members, cell == 0 ? earlier : places[cell - 1],
                         places[cell], i);
    }
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
