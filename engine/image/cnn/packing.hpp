// A layer's weights in the order in which each kernel of kernels/image/cnn/ reads them.
#pragma once

#include "engine/image/cnn/layers.hpp"

namespace springtide::upscaling {

// Words of 32 bits. Each is a float, or a pair of halves.
using Packed = std::vector<float>;

// A layer with its planes rounded up, as its kernel and those beside it need.
struct Padded {
    const Layer& layer;
    std::uint32_t inputs;
    std::uint32_t outputs;
};

Packed pack_direct(const Padded& padded, std::uint32_t planes_in_group);
Packed pack_for_vectors(const Padded& padded);
Packed pack_last_for_vectors(const Padded& padded);
Packed pack_for_groups(const Padded& padded);
Packed pack_for_warps(const Padded& padded, std::uint32_t planes_in_slice);
Packed pack_first_for_strips(const Layer& first, const Padded& second);
// With the layer after it fused in, if one is given.
Packed pack_for_strips(const Padded& padded, std::uint32_t planes_in_slice,
                       const Layer* last = nullptr);

// The bits of the nearest number in half precision. The value must be within ±65504.
std::uint16_t half_bits(double value);

}  // namespace springtide::upscaling
