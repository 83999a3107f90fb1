#include "engine/image/cnn/packing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "kernels/image/cnn/sizes.hpp"

namespace springtide::upscaling {
namespace {

using std::uint32_t;

// Calls `visit` with every combination of indices below these counts, the last running fastest.
template <std::size_t Rank, class Visit>
void for_indices(const uint32_t (&counts)[Rank], Visit visit) {
    std::size_t total = 1;
    for (const uint32_t count : counts) total *= count;
    std::array<uint32_t, Rank> indices{};
    for (std::size_t k = 0; k < total; ++k) {
        std::apply(visit, indices);
        for (std::size_t axis = Rank; axis-- > 0;) {
            if (++indices[axis] < counts[axis]) break;
            indices[axis] = 0;
        }
    }
}

void add_biases(Packed& packed, const Layer& layer, uint32_t first, uint32_t count) {
    for (uint32_t k = 0; k < count; ++k) packed.push_back(float(layer.bias(first + k)));
}

int half_exponent(double value) { return std::max(std::ilogb(value), -14); }

double nearest_half(double value) {
    const int shift = 10 - half_exponent(value);
    return std::ldexp(std::nearbyint(std::ldexp(value, shift)), -shift);
}

void add_pair(Packed& packed, double low, double high) {
    packed.push_back(std::bit_cast<float>(uint32_t(half_bits(high)) << 16U | half_bits(low)));
}

// The weights from 8 planes at one tap to one output.
void add_halves(Packed& packed, const Layer& layer, uint32_t output, uint32_t first_input,
                uint32_t row, uint32_t column) {
    for (uint32_t input = first_input; input < first_input + kernels::half_planes; input += 2) {
        add_pair(packed, layer.weight(output, input, row, column),
                 layer.weight(output, input + 1, row, column));
    }
}

// The plane that a column of a tensor core's product must make: see
// kernels/image/cnn/cuda/fragments.cuh.
uint32_t plane_in_column(uint32_t column) {
    return column / 32 * 32 + column % 8 / 2 * 8 + column % 32 / 8 * 2 + column % 2;
}

// One column of a filter, at one of the points of kernels/image/cnn/winograd.h.
double at_point(uint32_t point, const std::array<double, 3>& taps) {
    if (point == 5) return taps[2];
    constexpr std::array<double, 5> places{0, 1, -1, 2, -2};
    constexpr std::array<double, 5> divisors{4, -6, -6, 24, 24};
    const double x = places.at(point);
    return (taps[0] + x * (taps[1] + x * taps[2])) / divisors.at(point);
}

double down_column(const Layer& layer, uint32_t output, uint32_t input, uint32_t point,
                   uint32_t column) {
    return at_point(point,
                    {layer.weight(output, input, 0, column), layer.weight(output, input, 1, column),
                     layer.weight(output, input, 2, column)});
}

}  // namespace

std::uint16_t half_bits(double value) {
    const double rounded = std::abs(nearest_half(value));
    const int exponent = half_exponent(rounded);
    const auto fraction = int(std::ldexp(rounded, 10 - exponent));
    return std::uint16_t((value < 0 ? 0x8000 : 0) + (exponent + 14) * 1024 + fraction);
}

Packed pack_direct(const Padded& padded, uint32_t planes_in_group) {
    const Layer& layer = padded.layer;
    Packed packed;
    for (uint32_t first = 0; first < padded.outputs; first += planes_in_group) {
        add_biases(packed, layer, first, planes_in_group);
        for_indices({padded.inputs, layer.height, layer.width, planes_in_group},
                    [&](uint32_t input, uint32_t row, uint32_t column, uint32_t k) {
                        packed.push_back(float(layer.weight(first + k, input, row, column)));
                    });
    }
    return packed;
}

Packed pack_for_vectors(const Padded& padded) {
    constexpr uint32_t line = kernels::vector_planes;
    Packed packed;
    add_biases(packed, padded.layer, 0, padded.outputs);
    for_indices({6, 6, padded.outputs / line, padded.inputs, line},
                [&](uint32_t across, uint32_t down, uint32_t block, uint32_t input, uint32_t k) {
                    const auto column = [&](uint32_t x) {
                        return down_column(padded.layer, block * line + k, input, down, x);
                    };
                    packed.push_back(float(at_point(across, {column(0), column(1), column(2)})));
                });
    return packed;
}

Packed pack_last_for_vectors(const Padded& padded) {
    constexpr uint32_t line = kernels::vector_planes;
    Packed packed;
    add_biases(packed, padded.layer, 0, line);
    for_indices(
        {padded.outputs, padded.inputs / line, 3, 3, line},
        [&](uint32_t output, uint32_t block, uint32_t row, uint32_t column, uint32_t k) {
            packed.push_back(float(padded.layer.weight(output, block * line + k, row, column)));
        });
    return packed;
}

Packed pack_for_groups(const Padded& padded) {
    Packed packed;
    for (uint32_t first = 0; first < padded.outputs; first += 32) {
        add_biases(packed, padded.layer, first, 32);
        for_indices({padded.inputs, 6, 3, 32}, [&](uint32_t input, uint32_t point, uint32_t column,
                                                   uint32_t k) {
            packed.push_back(float(down_column(padded.layer, first + k, input, point, column)));
        });
    }
    return packed;
}

Packed pack_for_warps(const Padded& padded, uint32_t planes_in_slice) {
    Packed packed;
    for (uint32_t first = 0; first < padded.outputs; first += planes_in_slice) {
        add_biases(packed, padded.layer, first, planes_in_slice);
        for_indices({padded.inputs / 32, 3, 3, planes_in_slice, 4},
                    [&](uint32_t block, uint32_t x, uint32_t y, uint32_t k, uint32_t quarter) {
                        const uint32_t plane = planes_in_slice == 8 ? k : plane_in_column(k);
                        add_halves(packed, padded.layer, first + plane, 32 * block + 8 * quarter, y,
                                   x);
                    });
    }
    return packed;
}

Packed pack_first_for_strips(const Layer& first, const Padded& second) {
    Packed packed = pack_for_strips(second, 32);
    for (uint32_t output = 0; output < 32; ++output) {
        double at_mid_grey = first.bias(output);
        for_indices({first.inputs, 3, 3}, [&](uint32_t input, uint32_t y, uint32_t x) {
            at_mid_grey += first.weight(output, input, y, x) / 2;
        });
        packed.push_back(float(at_mid_grey));
    }
    for_indices({first.inputs, 32, 4}, [&](uint32_t input, uint32_t k, uint32_t y) {
        const auto tap = [&](uint32_t x) {
            return y < 3 ? first.weight(plane_in_column(k), input, y, x) : 0;
        };
        add_pair(packed, tap(0), tap(1));
        add_pair(packed, tap(2), 0);
        const auto error = [&](uint32_t x) { return tap(x) - nearest_half(tap(x)); };
        add_pair(packed, error(0), error(1));
        add_pair(packed, error(2), 0);
    });
    return packed;
}

Packed pack_for_strips(const Padded& padded, uint32_t planes_in_slice, const Layer* last) {
    Packed packed;
    for (uint32_t first = 0; first < padded.outputs; first += planes_in_slice) {
        add_biases(packed, padded.layer, first, planes_in_slice);
        for_indices({3, padded.inputs / 8, 3, planes_in_slice}, [&](uint32_t x, uint32_t group,
                                                                    uint32_t age, uint32_t k) {
            add_halves(packed, padded.layer, first + plane_in_column(k), 8 * group, 2 - age, x);
        });
        if (last == nullptr) continue;
        for_indices({planes_in_slice / 32, 3, 16, 4}, [&](uint32_t block, uint32_t y, uint32_t k,
                                                          uint32_t quarter) {
            add_halves(packed, *last, k / 3, first + 32 * block + 8 * quarter, y, k % 3);
        });
    }
    return packed;
}

}  // namespace springtide::upscaling
