// How the tuned kernels share out their work, which the host must know to launch them.
#pragma once

namespace springtide::kernels {

// On the CPU, this many planes (channels) of a pixel are stored together, as one cache line.
constexpr unsigned vector_planes = 16;
// Tiles of 4×4 pixels that a CPU thread multiplies by each weight that it fetches.
constexpr unsigned vector_tiles = 24;

// For tensor cores, this many planes of a pixel are stored together, as 16 bytes of half precision.
constexpr unsigned half_planes = 8;
constexpr unsigned warp_block = 128;   // threads in a block, without warpgroups or Winograd
constexpr unsigned warp_columns = 16;  // of output that a warp of layer_by_warps computes
constexpr unsigned warp_rows = 4;      // likewise

// The warpgroups in a block, for a layer that makes 32 or 64 planes at a time from `inputs`.
constexpr unsigned warpgroups_for(unsigned inputs, unsigned outputs) {
    return outputs == 32 ? 4 : (inputs < 128 ? 3 : 2);
}

}  // namespace springtide::kernels
