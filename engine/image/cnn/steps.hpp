// A model as a list of kernels, each of which computes one layer or two.
#pragma once

#include "engine/compute/kernel.hpp"
#include "engine/image/cnn/method.hpp"
#include "kernels/image/cnn/source.hpp"

namespace springtide::upscaling {

using Source = kernels::CnnSource;
using kernels::Extent;
using kernels::LayerShape;

constexpr std::uint32_t round_up_to(std::uint32_t count, std::uint32_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

// What the host must know of a kernel's result.
struct StepForm {
    std::uint32_t planes = 1;
    std::uint32_t kernel_width = 3;  // of all its layers together
    std::uint32_t kernel_height = 3;
    std::uint32_t grain_x = 1;  // It makes whole tiles of this size.
    std::uint32_t grain_y = 1;
    std::uint32_t value_bytes = 4;
    std::uint32_t slices = 1;
    float slope = float(leak);
};

struct Step {
    Kernel<decltype(Source::direct_layer)> kernel;
    Buffer<float> weights;
    StepForm form;
    std::function<Launch(const Extent& to)> launch;
};

// The first step reads whole planes of floats, and the last writes them.
std::vector<Step> steps_for(ComputeDevice& device, const Layers& layers, Method method);

// What each step reads and writes, to make a tile of at least this size. Winograd's rounding mixes
// all the inputs of one of its tiles, so each is given true values, even past what is wanted. A
// pixel then has the same bits in any tile whose corner is at a multiple of `tile_grain`.
constexpr std::uint32_t tile_grain = 4;
std::vector<LayerShape> shapes_for(const std::vector<Step>& steps, std::uint32_t channels,
                                   std::uint32_t width, std::uint32_t height);

}  // namespace springtide::upscaling
