#include <cub/device/device_scan.cuh>

#include "engine/compute/cuda/cub_scan.hpp"

namespace springtide {

cudaError_t cub_scan(void* scratch, std::size_t& scratch_bytes, void* values, std::uint32_t count,
                     cudaStream_t stream) {
    auto* const counts = static_cast<std::uint32_t*>(values);
    return cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, counts, counts, int(count),
                                         stream);
}

}  // namespace springtide
