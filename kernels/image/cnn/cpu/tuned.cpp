// 3×3 convolution layers with the CPU's SIMD instructions. Winograd's F(4×4, 3×3) needs a quarter
// of the multiplications of the portable direct_layer.
//
// An item is a batch of `vector_tiles` tiles, each of 4×4 output pixels. A thread transforms each
// tile's 6×6 input pixels into 36 Winograd points, multiplies by the weights with one matrix
// product for each point, and transforms the results back. The first and last layers, which have
// few planes on one side, use direct convolution.
//
// Between layers, activations are [plane / 16][row][column][16], so SIMD lanes are planes
// (channels).
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/image/cnn/sizes.hpp"
#include "kernels/image/cnn/source.hpp"

namespace springtide::kernels {
namespace {

using K = CnnSource;
using Vector [[gnu::vector_size(SPRINGTIDE_VECTOR_BITS / 8), gnu::may_alias]] = float;

constexpr size_t lanes = sizeof(Vector) / sizeof(float);
constexpr size_t line = vector_planes;
constexpr size_t batch = vector_tiles * line;  // 16 planes of all the tiles, at one point

// A panel is the block of a matrix product that is accumulated in registers: `panel_vectors`
// vectors of output planes, for each of `panel_tiles` tiles.
constexpr size_t panel_vectors = lanes == 4 ? 4 : 2;
constexpr size_t panel_tiles = lanes == 4 ? 2 : (lanes == 8 ? 6 : 12);

KERNEL_FUNCTION Vector load(const float* from) { return *reinterpret_cast<const Vector*>(from); }
KERNEL_FUNCTION void store(float* to, Vector value) { *reinterpret_cast<Vector*>(to) = value; }

KERNEL_FUNCTION Vector activate(Vector sum, float slope) {
    const Vector leaked = sum * slope;
    return sum > leaked ? sum : leaked;
}

// The floats from one Winograd point's matrix to the next. The extra cache line keeps a tile's 36
// points from mapping to the same cache sets.
KERNEL_FUNCTION size_t point_stride(size_t planes) { return planes * vector_tiles + line; }

KERNEL_FUNCTION void transform_tile(const float* corner, size_t pitch, float* points,
                                    size_t stride) {
    Vector rows[6][6];
    Vector values[6];
    UNROLLED for (size_t y = 0; y < 6; ++y) {
        UNROLLED for (size_t x = 0; x < 6; ++x) values[x] = load(corner + y * pitch + x * line);
        K::to_six_points(values, rows[y]);
    }
    UNROLLED for (size_t x = 0; x < 6; ++x) {
        Vector column[6];
        UNROLLED for (size_t y = 0; y < 6; ++y) values[y] = rows[y][x];
        K::to_six_points(values, column);
        UNROLLED for (size_t y = 0; y < 6; ++y) {
            store(points, column[y]);
            points += stride;
        }
    }
}

KERNEL_FUNCTION void restore_tile(const float* points, size_t stride, Vector bias, float slope,
                                  float* corner, size_t pitch) {
    Vector columns[6][4];
    Vector values[6];
    UNROLLED for (auto& column : columns) {
        UNROLLED for (Vector& value : values) {
            value = load(points);
            points += stride;
        }
        K::from_six_points(values, column);
    }
    UNROLLED for (size_t y = 0; y < 4; ++y) {
        Vector row[4];
        UNROLLED for (size_t x = 0; x < 6; ++x) values[x] = columns[x][y];
        K::from_six_points(values, row);
        UNROLLED for (size_t x = 0; x < 4; ++x) {
            store(corner + y * pitch + x * line, activate(row[x] + bias, slope));
        }
    }
}

// Computes one panel. Weights are [plane / 16][input][16]. They are streamed from memory, so the
// next panel's are prefetched during this one.
KERNEL_FUNCTION void multiply_panel(const float* values, const float* weights, size_t inputs,
                                    float* products) {
    Vector sums[panel_tiles][panel_vectors] = {};
    const size_t block = inputs * line;
    for (size_t first = 0; first < inputs; first += line, values += batch) {
#pragma GCC unroll 4
        for (size_t k = 0; k < line; ++k, weights += line) {
            Vector factors[panel_vectors];
            UNROLLED for (size_t v = 0; v < panel_vectors; ++v) {
                const float* const factor = weights + v * lanes / line * block + v * lanes % line;
                factors[v] = load(factor);
                if (v * lanes % line == 0)
                    __builtin_prefetch(factor + panel_vectors * lanes * inputs, 0, 2);
            }
            UNROLLED for (size_t tile = 0; tile < panel_tiles; ++tile) {
                UNROLLED for (size_t v = 0; v < panel_vectors; ++v) {
                    sums[tile][v] += factors[v] * values[tile * line + k];
                }
            }
        }
    }
    UNROLLED for (size_t tile = 0; tile < panel_tiles; ++tile) {
        UNROLLED for (size_t v = 0; v < panel_vectors; ++v) {
            store(products + v * lanes / line * batch + tile * line + v * lanes % line,
                  sums[tile][v]);
        }
    }
}

// The tiles of one item. The last item repeats its last tile up to a whole panel.
struct Tiles {
    size_t count = 0;
    size_t padded = 0;
    size_t from[vector_tiles] = {};
    size_t to[vector_tiles] = {};

    Tiles(const LayerShape& shape, uint item) {
        const uint across = shape.to.width / 4;
        const uint first = item * vector_tiles;
        count = K::at_most(across * (shape.to.height / 4) - first, vector_tiles);
        padded = (count + panel_tiles - 1) / panel_tiles * panel_tiles;
        for (uint k = 0; k < padded; ++k) {
            const uint tile = first + K::at_most(k, uint(count) - 1);
            from[k] = K::place_in(shape.from, 0, tile / across * 4, tile % across * 4) * line;
            to[k] = K::place_in(shape.to, 0, tile / across * 4, tile % across * 4) * line;
        }
    }
};

[[gnu::noinline]] void transform(const LayerShape& shape, const Tiles& tiles, const float* input,
                                 float* points) {
    const size_t stride = point_stride(shape.from.planes);
    const size_t pitch = shape.from.pitch * line;
    for (uint block = 0; block < shape.from.planes / line; ++block) {
        const float* const planes = input + K::place_in(shape.from, block, 0, 0) * line;
        for (size_t tile = 0; tile < tiles.padded; ++tile) {
            for (size_t lane = 0; lane < line; lane += lanes) {
                transform_tile(planes + tiles.from[tile] + lane, pitch,
                               points + block * batch + tile * line + lane, stride);
            }
        }
    }
}

[[gnu::noinline]] void multiply(size_t inputs, size_t outputs, size_t tiles, const float* points,
                                const float* weights, float* products) {
    for (size_t plane = 0; plane < outputs; plane += panel_vectors * lanes) {
        for (size_t tile = 0; tile < tiles; tile += panel_tiles) {
            multiply_panel(points + tile * line, weights + plane * inputs, inputs,
                           products + plane * vector_tiles + tile * line);
        }
    }
}

[[gnu::noinline]] void restore(const LayerShape& shape, const Tiles& tiles, const float* products,
                               const float* biases, float* output) {
    const size_t stride = point_stride(shape.to.planes);
    const size_t pitch = shape.to.pitch * line;
    for (uint block = 0; block < shape.to.planes / line; ++block) {
        float* const planes = output + K::place_in(shape.to, block, 0, 0) * line;
        for (size_t tile = 0; tile < tiles.count; ++tile) {
            for (size_t lane = 0; lane < line; lane += lanes) {
                restore_tile(products + block * batch + tile * line + lane, stride,
                             load(biases + block * line + lane), shape.slope,
                             planes + tiles.to[tile] + lane, pitch);
            }
        }
    }
}

struct Tuned {
    // Weights are the biases and then [column's point][row's point][plane / 16][input][16].
    KERNEL void winograd_in_vectors(Work work, LayerShape shape, const float* weights,
                                    const float* input, float* output) {
        const size_t inputs = shape.from.planes;
        const size_t outputs = shape.to.planes;
        auto* const points = static_cast<float*>(
            thread_scratch(36 * (point_stride(inputs) + point_stride(outputs)) * sizeof(float)));
        float* const products = points + 36 * point_stride(inputs);
        FOR_EACH(item) {
            const Tiles tiles(shape, item);
            transform(shape, tiles, input, points);
            for (size_t point = 0; point < 36; ++point) {
                multiply(inputs, outputs, tiles.padded, points + point * point_stride(inputs),
                         weights + outputs + point * outputs * inputs,
                         products + point * point_stride(outputs));
            }
            restore(shape, tiles, products, weights, output);
        }
    }

    // The first layer, whose few input planes are not interleaved. An item is a row, and weights
    // are [plane / 16][bias, or tap][16].
    KERNEL void first_in_vectors(Work work, LayerShape shape, const float* weights,
                                 const float* input, float* output) {
        const uint taps = shape.from.planes * 9;
        FOR_EACH(y) {
            for (uint plane = 0; plane < shape.to.planes; plane += lanes) {
                const float* const bias = weights + plane / line * (taps + 1) * line + plane % line;
                float* const row = output + K::place_in(shape.to, plane / line, y, 0) * line;
                for (uint x = 0; x < shape.to.width; x += 4) {
                    Vector sums[4] = {load(bias), load(bias), load(bias), load(bias)};
                    for (uint source = 0; source < shape.from.planes; ++source) {
                        const float* const corner = input + K::place_in(shape.from, source, y, x);
                        UNROLLED for (uint tap = 0; tap < 9; ++tap) {
                            const Vector factor = load(bias + (1 + source * 9 + tap) * line);
                            const float* const values = corner + tap / 3 * shape.from.pitch;
                            UNROLLED for (uint k = 0; k < 4; ++k) {
                                sums[k] += factor * values[tap % 3 + k];
                            }
                        }
                    }
                    UNROLLED for (uint k = 0; k < 4; ++k) {
                        store(row + (x + k) * line + plane % line, activate(sums[k], shape.slope));
                    }
                }
            }
        }
    }

    // The last layer, whose few output planes are not interleaved. An item is a row. Weights are 16
    // biases and then [plane][input / 16][tap][16].
    KERNEL void last_in_vectors(Work work, LayerShape shape, const float* weights,
                                const float* input, float* output) {
        const uint blocks = shape.from.planes / line;
        auto* const sums = static_cast<Vector*>(thread_scratch(shape.to.width * sizeof(Vector)));
        FOR_EACH(y) {
            for (uint plane = 0; plane < shape.to.planes; ++plane) {
                for (uint x = 0; x < shape.to.width; ++x) sums[x] = Vector{};
                for (uint source = 0; source < shape.from.planes; source += lanes) {
                    const uint block = source / line;
                    add_row(input + K::place_in(shape.from, block, y, 0) * line + source % line,
                            weights + (1 + (plane * blocks + block) * 9) * line + source % line,
                            shape, sums);
                }
                for (uint x = 0; x < shape.to.width; ++x) {
                    float total = weights[plane];
                    for (size_t lane = 0; lane < lanes; ++lane) total += sums[x][lane];
                    output[K::place_in(shape.to, plane, y, x)] = total;
                }
            }
        }
    }

    KERNEL_FUNCTION void add_row(const float* corner, const float* weights, const LayerShape& shape,
                                 Vector* sums) {
        Vector factors[9];
        UNROLLED for (uint tap = 0; tap < 9; ++tap) factors[tap] = load(weights + tap * line);
        const size_t pitch = shape.from.pitch * line;
        for (Vector* const end = sums + shape.to.width; sums != end; ++sums, corner += line) {
            Vector rows[3] = {*sums};
            UNROLLED for (uint tap = 0; tap < 9; ++tap) {
                rows[tap / 3] += factors[tap] * load(corner + tap / 3 * pitch + tap % 3 * line);
            }
            *sums = rows[0] + rows[1] + rows[2];
        }
    }

    KERNEL void find_abilities(Work /*work*/, uint* abilities) { *abilities = K::has_vectors; }
};

}  // namespace

template <>
Table<CpuEntry> tuned_cpu_kernels<Cnn, SPRINGTIDE_VECTOR_BITS>() {
#define LAYER(name) \
    CpuEntry { #name, call < decltype(K::direct_layer), Tuned::name>, nullptr }
    static constexpr CpuEntry entries[] = {LAYER(first_in_vectors), LAYER(winograd_in_vectors),
                                           LAYER(last_in_vectors),
                                           CPU_SINGLE_ENTRY(K, Tuned, find_abilities)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
