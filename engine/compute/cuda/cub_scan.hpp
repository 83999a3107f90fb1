#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace springtide {

// CUB's exclusive sum, in place. With no scratch memory it only sets `scratch_bytes`.
cudaError_t cub_scan(void* scratch, std::size_t& scratch_bytes, void* values, std::uint32_t count,
                     cudaStream_t stream);

}  // namespace springtide
