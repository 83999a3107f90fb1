// How the tuned kernels share out their work, which the host must know to launch them.
#pragma once

namespace springtide::kernels {

// On the CPU, a pixel has this many planes side by side: one cache line.
constexpr unsigned vector_planes = 16;
// Tiles of 4×4 pixels that a CPU thread multiplies by each weight that it fetches.
constexpr unsigned vector_tiles = 24;

// For tensor cores, a pixel has this many planes side by side: 16 bytes of half precision.
constexpr unsigned half_planes = 8;
constexpr unsigned warp_block = 128;   // threads, of each kernel that has no warpgroups
constexpr unsigned warp_columns = 16;  // that each warp makes,
constexpr unsigned warp_rows = 4;      // in this many rows

// The warpgroups in a block, for a layer that makes 32 or 64 planes at a time from `inputs`.
constexpr unsigned warpgroups_for(unsigned inputs, unsigned outputs) {
    return outputs == 32 ? 4 : (inputs < 128 ? 3 : 2);
}

}  // namespace springtide::kernels
