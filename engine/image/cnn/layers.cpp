#include "engine/image/cnn/layers.hpp"

#include <cmath>
#include <random>

namespace springtide::upscaling {

Margin margin_of(const Layers& layers) {
    Margin both_sides;
    for (const Layer& layer : layers) {
        both_sides.x += layer.width - 1;
        both_sides.y += layer.height - 1;
    }
    return {both_sides.x / 2, both_sides.y / 2};
}

double operations_per_pixel(const Layers& layers) {
    double operations = 0;
    for (const Layer& layer : layers) operations += 2 * double(layer.weights.size());
    return operations;
}

Layers random_layers(const std::vector<std::uint32_t>& planes, std::uint32_t seed,
                     const std::vector<std::pair<std::uint32_t, std::uint32_t>>& windows) {
    // Unlike the standard distributions, the generator itself is the same in every library.
    std::mt19937 generator(seed);
    const auto around_zero = [&] { return double(generator()) / 0x1p31 - 1; };
    Layers layers;
    for (std::size_t k = 0; k + 1 < planes.size(); ++k) {
        Layer& layer = layers.emplace_back(Layer{planes[k], planes[k + 1]});
        if (k < windows.size()) std::tie(layer.width, layer.height) = windows[k];
        const bool last = k + 2 == planes.size();
        const std::size_t taps = std::size_t(layer.inputs) * layer.width * layer.height;
        // He's scaling keeps the values of one size from layer to layer.
        const double scale = std::sqrt(6 / double(taps)) * (last ? 0.15 : 1);
        layer.biases.resize(layer.outputs);
        layer.weights.resize(layer.outputs * taps);
        for (double& bias : layer.biases) bias = 0.05 * around_zero() + (last ? 0.5 : 0);
        for (double& weight : layer.weights) weight = scale * around_zero();
    }
    return layers;
}

}  // namespace springtide::upscaling
