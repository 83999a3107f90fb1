// The network's kernels, compiled for CUDA.
#include "kernels/backends/cuda/entry.cuh"
#include "kernels/image/cnn/cuda/warpgroups.cuh"
#include "kernels/image/cnn/cuda/warps.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace network_portable {

constexpr unsigned block_size = 128;

#define DEFINE(name) CUDA_SINGLE_GLOBAL(CnnSource, name, block_size)
SPRINGTIDE_NETWORK_KERNELS(DEFINE)

#define ENTRY(name) CUDA_SINGLE_ENTRY(CnnSource, name, block_size),
const CudaEntry entries[] = {SPRINGTIDE_NETWORK_KERNELS(ENTRY)};

}  // namespace network_portable

namespace network_tuned {

__global__ void find_abilities(Work /*work*/, uint* abilities) {
    *abilities = K::has_groups | (TENSOR_CORES ? K::has_tensor_cores : 0) |
                 (WARPGROUPS ? K::has_warpgroups : 0);
}

// Defines a kernel with direct_layer's signature. The last arguments are the launch bounds.
#define LAYER(name, ...)                                                         \
    __global__ void __launch_bounds__(__VA_ARGS__)                               \
        name([[maybe_unused]] Work work, const GRID_CONSTANT LayerShape shape,   \
             const float* __restrict__ weights, const float* __restrict__ input, \
             float* __restrict__ output)

// clang-format off
LAYER(winograd_in_groups, K::group_threads, 2) {
    K::winograd_in_groups(work, shape, weights, input, output);
}
LAYER(last_in_columns, warp_block) { K::last_in_columns(work, shape, weights, input, output); }
LAYER(first_in_warps, warp_block) {
    first_by_warps(shape, weights, input, reinterpret_cast<uint4*>(output));
}
LAYER(warps_to_32, warp_block, 3) {
    layer_by_warps<32>(shape, weights, reinterpret_cast<const uint4*>(input), output);
}
LAYER(warps_to_64, warp_block, 2) {
    layer_by_warps<64>(shape, weights, reinterpret_cast<const uint4*>(input), output);
}
LAYER(last_in_warps, warp_block, 4) {
    layer_by_warps<8>(shape, weights, reinterpret_cast<const uint4*>(input), output);
}
LAYER(sum_columns, warp_block) { add_columns(work, shape, weights, input, output); }

#define STRIP_KERNELS(X) \
    X(strips_first_32_to_32, 32, 32, Fused::first) \
    X(strips_32_to_64, 32, 64) \
    X(strips_64_to_64, 64, 64) \
    X(strips_128_to_64, 128, 64) \
    X(strips_128_to_64_last, 128, 64, Fused::last)

#define DEFINE_STRIPS(name, ...) \
    LAYER(name, (Strips<__VA_ARGS__>::threads), 1) { \
        Strips<__VA_ARGS__>::run(shape, weights, input, output); \
    }
STRIP_KERNELS(DEFINE_STRIPS)

#define PLAIN_ENTRY(name, ...) {#name, reinterpret_cast<const void*>(name), nullptr, __VA_ARGS__},
#define STRIP_ENTRY(name, ...) \
    PLAIN_ENTRY(name, Strips<__VA_ARGS__>::threads, Strips<__VA_ARGS__>::shared_bytes)

const CudaEntry entries[] = {
    PLAIN_ENTRY(find_abilities, 1)
    PLAIN_ENTRY(winograd_in_groups, K::group_threads)
    PLAIN_ENTRY(last_in_columns, warp_block)
    PLAIN_ENTRY(first_in_warps, warp_block)
    PLAIN_ENTRY(warps_to_32, warp_block)
    PLAIN_ENTRY(warps_to_64, warp_block)
    PLAIN_ENTRY(last_in_warps, warp_block)
    PLAIN_ENTRY(sum_columns, warp_block)
    STRIP_KERNELS(STRIP_ENTRY)};
// clang-format on

}  // namespace network_tuned
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Cnn, true>() {
    return {network_portable::entries, std::extent_v<decltype(network_portable::entries)>};
}

template <>
Table<CudaEntry> tuned_cuda_kernels<Cnn, true>() {
    return {network_tuned::entries, std::extent_v<decltype(network_tuned::entries)>};
}

}  // namespace springtide::kernels
