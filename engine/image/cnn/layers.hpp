// A waifu2x model: a stack of convolutions. This knows no device.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace springtide::upscaling {

constexpr std::uint32_t most_layers = 64;
constexpr std::uint32_t most_planes = 512;
constexpr std::uint32_t widest_window = 15;
constexpr std::size_t most_model_bytes = std::size_t{128} << 20U;  // of text, once unpacked

constexpr double leak = 0.1;  // the activation's slope below zero

struct Layer {
    std::uint32_t inputs = 1;
    std::uint32_t outputs = 1;
    std::uint32_t width = 3;
    std::uint32_t height = 3;
    std::vector<double> biases{};
    std::vector<double> weights{};  // [output][input][row][column]

    // Planes that the layer lacks count as zero, so that a kernel may round their number up.
    [[nodiscard]] double bias(std::uint32_t output) const {
        return output < outputs ? biases[output] : 0;
    }
    [[nodiscard]] double weight(std::uint32_t output, std::uint32_t input, std::uint32_t row,
                                std::uint32_t column) const {
        if (output >= outputs || input >= inputs) return 0;
        return weights[((std::size_t(output) * inputs + input) * height + row) * width + column];
    }
};

// Each takes the planes that the one before gives. There is 1 at both ends, or 3.
using Layers = std::vector<Layer>;

// Reads JSON, gzipped or not. Throws InputError if it is unreadable, if its layers do not fit
// together, or if it is past the limits above.
Layers read_layers(const std::filesystem::path& path);

// The pixels that the layers take off each side.
struct Margin {
    std::uint32_t x = 0;
    std::uint32_t y = 0;
};
Margin margin_of(const Layers& layers);

// Of direct convolution, with a multiply-add as two.
double operations_per_pixel(const Layers& layers);

// A seeded model with these planes, whose results stay around mid-grey. Layers past the end of
// `windows`, which holds their widths and heights, are 3×3.
Layers random_layers(const std::vector<std::uint32_t>& planes, std::uint32_t seed,
                     const std::vector<std::pair<std::uint32_t, std::uint32_t>>& windows = {});

// The planes of the published models, for 1 channel or 3.
inline std::vector<std::uint32_t> usual_planes(std::uint32_t channels) {
    return {channels, 32, 32, 64, 64, 128, 128, channels};
}

}  // namespace springtide::upscaling
