// 3×3 convolution layers on the tensor cores of any GPU from compute capability 7.5. Each warp
// computes a small block of the output with half-precision matrix products (mma.sync), in place of
// the scalar multiply-adds of the portable direct_layer.
//
// Activations and weights are stored in the layout of the lanes' fragments (see fragments.cuh), so
// they come straight from the cache in 16-byte loads. That needs no shared memory, whose size
// differs from one GPU to the next.
#pragma once

#include "kernels/image/cnn/cuda/fragments.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The first layer, which reads floats and writes packed halves. It computes in single precision,
// without tensor cores, from weights in direct_layer's layout. A warp computes 64 columns of one
// row in 8 planes, with two columns to a lane.
KERNEL_FUNCTION void first_by_warps(const LayerShape& shape, const float* weights,
                                    const float* input, uint4* output) {
    const uint warp = blockIdx.x * (warp_block / 32) + threadIdx.x / 32;
    const uint groups = shape.to.planes / half_planes;
    const uint strips = K::pieces_of(shape.to.width, 64);
    const uint group = warp % groups;
    const uint x = warp / groups % strips * 64 + threadIdx.x % 32;
    const uint y = warp / groups / strips;
    const Extent from = shape.from;
    const uint columns[] = {min(x, from.width - 3), min(x + 32, from.width - 3)};
    weights += group * (1 + 9 * from.planes) * half_planes;
    float sums[2][half_planes];
    UNROLLED for (auto& side : sums) K::read_fours(weights, 2, side);
#pragma unroll 1
    for (uint plane = 0; plane < from.planes; ++plane) {
        const float* const row = input + K::place_in(from, plane, y, 0);
        UNROLLED for (uint tap = 0; tap < 9; ++tap) {
            float factors[half_planes];
            K::read_fours(weights += half_planes, 2, factors);
            UNROLLED for (uint side = 0; side < 2; ++side) {
                const float value = __ldg(row + (tap / 3 * from.pitch + columns[side]) + tap % 3);
                UNROLLED for (uint k = 0; k < half_planes; ++k) sums[side][k] += value * factors[k];
            }
        }
    }
    UNROLLED for (uint side = 0; side < 2; ++side) {
        if (x + 32 * side >= shape.to.width) continue;
        output[K::place_in(shape.to, group, y, x + 32 * side)] =
            activate_eight(sums[side], 2, shape.slope);
    }
}

// A warp computes 16 columns of 4 rows, in a slice of `Planes` output planes, and a block's warps
// are stacked vertically. `Planes` is 8 for the last layer, which writes float planes that are not
// interleaved. Weights are [slice][biases, or input / 32 × column × row × plane / 8 × lane].
template <uint Planes>
KERNEL_FUNCTION void layer_by_warps(const LayerShape& shape, const float* weights,
                                    const uint4* input, float* output) {
    const Extent from = shape.from;
    const Extent to = shape.to;
    const uint lane = threadIdx.x % 32;
    const uint slices = K::pieces_of(to.planes, Planes);
    const uint strips = K::pieces_of(to.width, warp_columns);
    const uint slice = blockIdx.x % slices;
    const uint x = blockIdx.x / slices % strips * warp_columns + lane / 4;
    const uint top =
        (blockIdx.x / slices / strips * (warp_block / 32) + threadIdx.x / 32) * warp_rows;
    if (top >= to.height) return;

    const float* const biases = weights + slice * Planes * (1 + from.planes * 9 / 2);
    float sums[warp_rows][Planes / 2];
    UNROLLED for (auto& row : sums) {
        if constexpr (Planes == 8) {
            UNROLLED for (uint k = 0; k < 4; ++k) row[k] = biases[lane % 4 * 2 + k % 2];
        } else {
            UNROLLED for (uint k = 0; k < Planes; k += 32) {
                start_sums(row + k / 2, biases + k + lane % 4 * half_planes);
            }
        }
    }

    const uint4* factors = reinterpret_cast<const uint4*>(biases + Planes) + lane;
#pragma unroll 1
    for (uint step = 0; step < from.planes / 32 * 3; ++step) {
        const uint4* const planes = input + K::place_in(from, step / 3 * 4 + lane % 4, 0, 0);
        uint4 values[warp_rows + 2][2];
        UNROLLED for (uint k = 0; k < 2 * (warp_rows + 2); ++k) {
            values[k / 2][k % 2] = __ldg(planes + (min(top + k / 2, from.height - 1) * from.pitch +
                                                   min(x + k % 2 * 8 + step % 3, from.width - 1)));
        }
        UNROLLED for (uint dy = 0; dy < 3; ++dy) {
            UNROLLED for (uint k = 0; k < Planes / 8; ++k, factors += 32) {
                const uint4 factor = __ldg(factors);
                UNROLLED for (uint r = 0; r < warp_rows; ++r) {
                    multiply_32(sums[r] + 4 * k, values[r + dy][0], values[r + dy][1], factor);
                }
            }
        }
    }

    UNROLLED for (uint k = 0; k < 2 * warp_rows; ++k) {
        const uint row = top + k / 2;
        const uint column = x + k % 2 * 8;
        const float* const own = sums[k / 2] + k % 2 * 2;
        if (row >= to.height || column >= to.width) continue;
        if constexpr (Planes == 8) {
            UNROLLED for (uint side = 0; side < 2; ++side) {
                const uint plane = lane % 4 * 2 + side;
                if (plane < to.planes) output[K::place_in(to, plane, row, column)] = own[side];
            }
        } else {
            UNROLLED for (uint first = 0; first < Planes; first += 32) {
                const uint group = (slice * Planes + first) / half_planes + lane % 4;
                reinterpret_cast<uint4*>(output)[K::place_in(to, group, row, column)] =
                    activate_eight(own + first / 2, 4, shape.slope);
            }
        }
    }
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
