// CUB's algorithms over the whole device. With no scratch memory, each only sets `scratch_bytes`.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>

namespace springtide {

// An exclusive sum, in place.
cudaError_t cub_scan(void* scratch, std::size_t& scratch_bytes, void* values, std::uint32_t count,
                     cudaStream_t stream);

// A stable sort of pairs by key. They begin and end in the first buffer of `keys` and of `values`,
// and the second is overwritten.
cudaError_t cub_sort(void* scratch, std::size_t& scratch_bytes, std::array<void*, 2> keys,
                     std::array<void*, 2> values, std::uint32_t count, cudaStream_t stream);

}  // namespace springtide
