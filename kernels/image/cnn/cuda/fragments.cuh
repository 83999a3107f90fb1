// Half-precision matrix fragments for the tensor cores, shared by warps.cuh and warpgroups.cuh.
//
// Between layers, activations are stored as [plane / 8][row][column][8], so a uint4 holds 8 planes
// (channels) of one pixel. In each matrix product, rows are pixels and columns are output planes.
// The hardware gives a lane the rows `lane / 4` and `lane / 4 + 8`, and the pair `lane % 4` of
// every 8 columns. The host permutes the weights so that a lane's four pairs in 32 columns are 8
// consecutive planes. A lane can then store its results, and load the next layer's inputs, as whole
// uint4s with no shuffles.
#pragma once

#include <cuda_fp16.h>

#include "kernels/image/cnn/sizes.hpp"
#include "kernels/image/cnn/source.hpp"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
#define TENSOR_CORES 1
#else
#define TENSOR_CORES 0
#endif

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

using K = CnnSource;

KERNEL_FUNCTION uint pair_of_halves(float low, float high) {
    const __half2 pair = __floats2half2_rn(low, high);
    return *reinterpret_cast<const uint*>(&pair);
}

KERNEL_FUNCTION uint activate_pair(float low, float high, float slope) {
    return pair_of_halves(K::activate(low, slope), K::activate(high, slope));
}

// Applies the activation to four pairs of sums, `step` apart, and packs them as eight halves.
KERNEL_FUNCTION uint4 activate_eight(const float* sums, uint step, float slope) {
    return {activate_pair(sums[0], sums[1], slope),
            activate_pair(sums[step], sums[step + 1], slope),
            activate_pair(sums[2 * step], sums[2 * step + 1], slope),
            activate_pair(sums[3 * step], sums[3 * step + 1], slope)};
}

// Initialises a lane's 16 accumulators, for 8 planes in each of its two rows, to the biases.
KERNEL_FUNCTION void start_sums(float* sums, const float* biases) {
    UNROLLED for (uint k = 0; k < 16; ++k) sums[k] = biases[k / 4 * 2 + k % 2];
}

// One warp-wide multiply-accumulate: (16 pixels × 16 input planes) times (16 input planes × 8
// columns). Each lane holds four of the sums. `upper` and `lower` are its two rows of the input.
KERNEL_FUNCTION void multiply_16([[maybe_unused]] float* sums, [[maybe_unused]] uint2 upper,
                                 [[maybe_unused]] uint2 lower, [[maybe_unused]] uint2 weights) {
#if TENSOR_CORES && __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(weights.x), "r"(weights.y));
#elif TENSOR_CORES
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(weights.x), "r"(weights.y));
#endif
}

// The same for 32 input planes. In each operand, a lane holds group `lane % 4` of 8 planes.
KERNEL_FUNCTION void multiply_32(float* sums, uint4 upper, uint4 lower, uint4 weights) {
    multiply_16(sums, {upper.x, upper.y}, {lower.x, lower.y}, {weights.x, weights.y});
    multiply_16(sums, {upper.z, upper.w}, {lower.z, lower.w}, {weights.z, weights.w});
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
