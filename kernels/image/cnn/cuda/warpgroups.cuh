// 3×3 convolution layers for compute capability 9.0, as half-precision matrix products (wgmma).
//
// Each block is persistent: it computes one slice of the output planes, and keeps that slice's
// weights in shared memory for the whole layer. Each of its warpgroups (128 threads) moves down a
// vertical strip of the image, 64 columns wide. Input rows are prefetched into a ring of buffers in
// shared memory, the pipeline's stages.
//
// Unlike the portable direct_layer, this uses the tensor cores and fetches an input row only once
// for the three output rows that it affects: each product is wide enough to accumulate into all
// three. The window's three columns read the same buffer, at offsets of one pixel (16 bytes). While
// one warpgroup stores a finished row, the others keep the tensor cores busy.
#pragma once

#include "kernels/image/cnn/cuda/hopper.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// Whether the network's first or last layer is fused into this kernel, so that the activations
// between the two never go through global memory.
enum class Fused { none, first, last };

// A slice's weights are its biases, then [column][input / 8][2 - row][plane] in uint4s, and then
// the fused layer's: for the first, biases and [input][plane / 8][lane]; for the last,
// [plane / 32][row][2][lane].
template <uint Inputs, uint Outputs, Fused With = Fused::none>
struct Strips {
    static constexpr uint warpgroups = warpgroups_for(Inputs, Outputs);
    static constexpr uint threads = 128 * warpgroups;
    static constexpr uint stages = With == Fused::first || Inputs == 128 ? 2 : 4;
    static constexpr uint columns = With == Fused::first ? 62 : 64;
    static constexpr uint extra_rows = With == Fused::last ? 4 : 2;

    // The layout of shared memory, in uint4s: biases, weights, the fused layer's weights, each
    // warpgroup's stages, and one mbarrier for each stage.
    static constexpr uint groups = Inputs / half_planes;
    static constexpr uint pitch = With == Fused::first ? 66 : 72;  // 66 spreads stores over banks
    static constexpr uint weights_at = Outputs / 4;
    static constexpr uint fused_at = weights_at + 9 * groups * Outputs;
    static constexpr uint stages_at =
        fused_at + (With == Fused::last ? Outputs * 6 : (With == Fused::first ? 8 + 3 * 128 : 0));
    static constexpr uint barriers_at = stages_at + warpgroups * stages * groups * pitch;
    static constexpr uint shared_bytes = 16 * barriers_at + 8 * warpgroups * stages;

#if WARPGROUPS
    const LayerShape& shape;
    const float* input;
    float* output;
    uint4* shared;
    uint slice;
    uint warpgroup, warp, lane;
    uint turn = 0;  // input rows consumed so far, which selects the stage
    float biases[Outputs / 4] = {};
    float sums[3 * Outputs / 2] = {};  // of three rows, the oldest first
    float last_sums[3][2][4] = {};     // the same for a fused last layer

    __device__ uint stage_at(uint of_turn) const {
        return stages_at + (warpgroup * stages + of_turn % stages) * groups * pitch;
    }

    __device__ uint barrier(uint of_turn) const {
        return shared_address(shared + barriers_at) + 8 * (warpgroup * stages + of_turn % stages);
    }

    // Computes one row of the fused first layer straight into a stage. Each lane loads row
    // `lane % 4` of its pixels' 3×3 windows; the fourth row is padding, with weights of zero.
    // Subtracting 0.5 from the samples halves their rounding error in half precision, and the
    // biases compensate. Each sample is used twice, with its rounded weight and with that weight's
    // rounding error, because later layers would amplify the error.
    __device__ void make_first_row(uint left, uint y, uint stage) const {
        const uint column = 16 * warp + lane / 4;
        float first_sums[16];
        start_sums(first_sums, reinterpret_cast<const float*>(shared + fused_at + lane % 4 * 2));
        for (uint plane = 0; plane < shape.from.planes; ++plane) {
            const float* const row =
                input + K::place_in(shape.from, plane, y + min(lane % 4, 2U), 0);
            uint4 windows[2];
            UNROLLED for (uint k = 0; k < 2; ++k) {
                const float* const at = row + min(left + column + 8 * k, shape.from.width - 3);
                windows[k].x = windows[k].z = pair_of_halves(at[0] - 0.5F, at[1] - 0.5F);
                windows[k].y = windows[k].w = pair_of_halves(at[2] - 0.5F, 0);
            }
            UNROLLED for (uint k = 0; k < 4; ++k) {
                multiply_32(first_sums + 4 * k, windows[0], windows[1],
                            shared[fused_at + 8 + 128 * plane + 32 * k + lane]);
            }
        }
        UNROLLED for (uint k = 0; k < 2; ++k) {
            shared[stage + lane % 4 * pitch + column + 8 * k] =
                activate_eight(first_sums + 2 * k, 4, shape.slope);
        }
        publish_stores();
    }

    // Starts to fill a stage with one input row. Each warp copies a quarter of the planes. Columns
    // past the image's edge are left stale, since they affect no pixel that is stored.
    __device__ void fetch_row(uint left, uint y, uint for_turn) const {
        if constexpr (With == Fused::first) {
            make_first_row(left, y, stage_at(for_turn));
        } else {
            if (lane == 0) {
                const uint bytes = 16 * min(columns + 2, shape.from.width - left);
                arrive_expecting(barrier(for_turn), groups / 4 * bytes);
                UNROLLED for (uint k = 0; k < groups / 4; ++k) {
                    const uint group = 4 * k + warp;
                    copy_in_bulk(shared_address(shared + stage_at(for_turn) + group * pitch),
                                 input + 4 * K::place_in(shape.from, group, y, left), bytes,
                                 barrier(for_turn));
                }
            }
            __syncwarp();
        }
    }

    // Issues the products that add the current stage's input row to the three rows of sums.
    __device__ void queue_row() {
        const uint base = shared_address(shared) / 16;
        const uint stage = base + stage_at(turn);
        begin_products(sums);
        UNROLLED for (uint dx = 0; dx < 3; ++dx) {
            UNROLLED for (uint group = 0; group < groups; group += 2) {
                const uint weights = base + weights_at + (dx * groups + group) * 3 * Outputs;
                queue_product(sums, describe_matrix(stage + group * pitch + dx, pitch),
                              describe_matrix(weights, 3 * Outputs));
            }
        }
        end_products();
    }

    __device__ void start_row() {
        UNROLLED for (uint k = 0; k < Outputs / 32; ++k) {
            start_sums(sums + Outputs + 16 * k, biases + 8 * k);
        }
    }

    // Applies the activation to the oldest row of sums, which is complete, and puts it in `made`.
    // The other two rows shift along, and a new row starts from the biases.
    __device__ void roll(uint4 (&made)[Outputs / 32][2]) {
        UNROLLED for (uint k = 0; k < Outputs / 16; ++k) {
            made[k / 2][k % 2] = activate_eight(sums + k / 2 * 16 + k % 2 * 2, 4, shape.slope);
        }
        UNROLLED for (uint k = 0; k < Outputs; ++k) sums[k] = sums[k + Outputs / 2];
        start_row();
    }

    __device__ void store_row(const uint4 (&made)[Outputs / 32][2], uint left, uint y) const {
        UNROLLED for (uint k = 0; k < Outputs / 16; ++k) {
            const uint column = 16 * warp + lane / 4 + k % 2 * 8;
            const uint group = slice * Outputs / half_planes + k / 2 * 4 + lane % 4;
            if (column < columns && left + column < shape.to.width) {
                reinterpret_cast<uint4*>(output)[K::place_in(shape.to, group, y, left + column)] =
                    made[k / 2][k % 2];
            }
        }
    }

    // Applies the fused last layer to a finished row. It sums over this slice's planes and the
    // window's rows only, so it writes a plane of partial sums for each output plane and each
    // column of the window. add_columns() adds those up.
    __device__ void fold_row(const uint4 (&made)[Outputs / 32][2], uint left, uint y, bool whole) {
        const uint planes = shape.to.planes / shape.slices;
        UNROLLED for (uint part = 0; part < 2; ++part) {
            if (8 * part >= planes) continue;
            UNROLLED for (uint k = 0; k < Outputs / 32 * 3; ++k) {
                multiply_32(last_sums[2 - k % 3][part], made[k / 3][0], made[k / 3][1],
                            shared[fused_at + (2 * k + part) * 32 + lane]);
            }
            UNROLLED for (uint k = 0; k < 4; ++k) {
                const uint plane = 8 * part + lane % 4 * 2 + k % 2;
                const uint x = left + 16 * warp + lane / 4 + k / 2 * 8;
                if (whole && plane < planes && x < shape.to.width) {
                    output[K::place_in(shape.to, slice * planes + plane, y, x)] =
                        last_sums[0][part][k];
                }
                last_sums[0][part][k] = last_sums[1][part][k];
                last_sums[1][part][k] = last_sums[2][part][k];
                last_sums[2][part][k] = 0;
            }
        }
    }

    // Computes `height` rows of one strip. The sums need no reset between strips: the stale ones go
    // into the first `extra_rows` rows, which are never stored.
    __device__ void walk(uint left, uint top, uint height) {
        const uint rows = height + extra_rows;
        const uint ahead = With == Fused::first ? 1 : stages;
        for (uint row = 0; row < min(ahead, rows); ++row) fetch_row(left, top + row, turn + row);
        if (With == Fused::first) wait_for_warpgroup(warpgroup);
#pragma unroll 1
        for (uint row = 0; row < rows; ++row, ++turn) {
            const bool more = row + ahead < rows;
            if (With != Fused::first) wait_at_barrier(barrier(turn), turn / stages % 2);
            queue_row();
            if (With == Fused::first && more) fetch_row(left, top + row + ahead, turn + ahead);
            wait_for_products(sums);
            wait_for_warpgroup(warpgroup);
            if (With != Fused::first && more) fetch_row(left, top + row + ahead, turn + ahead);

            uint4 made[Outputs / 32][2];
            roll(made);
            if constexpr (With == Fused::last) {
                fold_row(made, left, top + row - extra_rows, row >= extra_rows);
            } else if (row >= extra_rows) {
                store_row(made, left, top + row - extra_rows);
            }
        }
    }

    __device__ void load_weights(const float* weights) {
        const uint count =
            With == Fused::first ? fused_at + 8 + 128 * shape.from.planes : stages_at;
        const uint4* const own = reinterpret_cast<const uint4*>(weights) + slice * count;
#pragma unroll 4
        for (uint k = threadIdx.x; k < count; k += threads) shared[k] = __ldg(own + k);
        if (threadIdx.x % 128 < stages) start_barrier(barrier(threadIdx.x % 128), 4);
        publish_stores();
        __syncthreads();
        UNROLLED for (uint k = 0; k < Outputs / 32; ++k) {
            K::read_fours(reinterpret_cast<const float*>(shared) + 32 * k + lane % 4 * half_planes,
                          2, biases + 8 * k);
        }
        start_row();
    }
#endif

    // The rows of all strips are numbered consecutively, and divided evenly among the warpgroups.
    // Blocks that differ only in their slice read the same rows at about the same time, so all but
    // one of them find those in the cache.
    KERNEL void run([[maybe_unused]] const LayerShape& shape, [[maybe_unused]] const float* weights,
                    [[maybe_unused]] const float* input, [[maybe_unused]] float* output) {
#if WARPGROUPS
        extern __shared__ __align__(128) uint4 shared[];
        const uint slices = shape.slices;
        // The shuffle tells the compiler that this value is uniform across the warp.
        const uint warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
        Strips own{shape,    input,    output,          shared, blockIdx.x % slices,
                   warp / 4, warp % 4, threadIdx.x % 32};
        own.load_weights(weights);

        const uint height = shape.to.height;
        const uint total = K::pieces_of(shape.to.width, columns) * height;
        const uint share = K::pieces_of(total, gridDim.x / slices * warpgroups);
        uint at = (blockIdx.x / slices * warpgroups + own.warpgroup) * share;
        for (const uint end = min(at + share, total); at < end;) {
            const uint rows = min(end - at, height - at % height);
            own.walk(at / height * columns, at % height, rows);
            at += rows;
        }
#endif
    }
};

// Finishes a fused last layer, by adding the biases and the partial sums from fold_row(). Its input
// is [slice][plane][column of the window], as float planes that are not interleaved.
KERNEL_FUNCTION void add_columns(Work work, const LayerShape& shape, const float* biases,
                                 const float* input, float* output) {
    FOR_EACH(item) {
        const uint x = item % shape.to.width;
        const uint y = item / shape.to.width;
        for (uint plane = 0; plane < shape.to.planes; ++plane) {
            float sum = biases[plane];
            for (uint part = 3 * plane; part < shape.from.planes; part += 3 * shape.to.planes) {
                UNROLLED for (uint dx = 0; dx < 3; ++dx) {
                    sum += __ldg(input + K::place_in(shape.from, part + dx, y, x + dx));
                }
            }
            output[K::place_in(shape.to, plane, y, x)] = sum;
        }
    }
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
