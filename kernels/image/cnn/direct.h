// A layer of any shape by direct convolution: the portable form of every other layer kernel.

// An item is one column of this many rows, in this many planes, whose sums stay in registers.
enum { direct_rows = 4, direct_planes = 8 };

// Weights are [plane / 8][bias, or input × row × column][8], and planes are not interleaved.
KERNEL void direct_layer(Work work, LayerShape shape, GLOBAL const float* weights,
                         GLOBAL const float* input, GLOBAL float* output) {
    const uint groups = pieces_of(shape.to.planes, direct_planes);
    const uint taps = shape.from.planes * shape.kernel_height * shape.kernel_width;
    FOR_EACH(item) {
        const uint x = item % shape.to.width;
        const uint group = item / shape.to.width % groups;
        const uint top = item / shape.to.width / groups * direct_rows;
        GLOBAL const float* weight = weights + (size_t)group * (taps + 1) * direct_planes;
        float sums[direct_rows][direct_planes];
        uint rows[direct_rows];
        UNROLLED for (uint r = 0; r < direct_rows; ++r) {
            rows[r] = at_most(top + r, shape.to.height - 1) * shape.from.pitch;
            IN_LANES for (uint k = 0; k < direct_planes; ++k) sums[r][k] = weight[k];
        }
        for (uint plane = 0; plane < shape.from.planes; ++plane) {
            for (uint dy = 0; dy < shape.kernel_height; ++dy) {
                GLOBAL const float* line = input + place_in(shape.from, plane, dy, x);
                for (uint dx = 0; dx < shape.kernel_width; ++dx) {
                    weight += direct_planes;
                    UNROLLED for (uint r = 0; r < direct_rows; ++r) {
                        const float value = line[rows[r] + dx];
                        IN_LANES for (uint k = 0; k < direct_planes; ++k) {
                            sums[r][k] += value * weight[k];
                        }
                    }
                }
            }
        }
        UNROLLED for (uint r = 0; r < direct_rows; ++r) {
            IN_LANES for (uint k = 0; k < direct_planes; ++k) {
                const uint plane = group * direct_planes + k;
                if (plane < shape.to.planes && top + r < shape.to.height) {
                    output[place_in(shape.to, plane, top + r, x)] =
                        activate(sums[r][k], shape.slope);
                }
            }
        }
    }
}

// Only the compiled code knows what it was compiled with: a new GPU may be running old PTX.
KERNEL void find_abilities(Work work, GLOBAL uint* abilities) {
    FOR_EACH(item) abilities[item] = OPENCL_TUNED ? has_groups : 0;
}
