#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "engine/compute/cuda/cub.hpp"

namespace springtide {

cudaError_t cub_scan(void* scratch, std::size_t& scratch_bytes, void* values, std::uint32_t count,
                     cudaStream_t stream) {
    auto* const counts = static_cast<std::uint32_t*>(values);
    return cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, counts, counts, int(count),
                                         stream);
}

cudaError_t cub_sort(void* scratch, std::size_t& scratch_bytes, std::array<void*, 2> keys,
                     std::array<void*, 2> values, std::uint32_t count, cudaStream_t stream) {
    const auto both = [](std::array<void*, 2> buffers) {
        return cub::DoubleBuffer<std::uint32_t>(static_cast<std::uint32_t*>(buffers[0]),
                                                static_cast<std::uint32_t*>(buffers[1]));
    };
    std::array columns{both(keys), both(values)};
    cudaError_t result = cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, columns[0],
                                                         columns[1], int(count), 0, 32, stream);
    // It leaves the pairs in either buffer.
    for (auto& column : columns) {
        if (result == cudaSuccess && column.selector != 0)
            result =
                cudaMemcpyAsync(column.Alternate(), column.Current(), count * sizeof(std::uint32_t),
                                cudaMemcpyDeviceToDevice, stream);
    }
    return result;
}

}  // namespace springtide
