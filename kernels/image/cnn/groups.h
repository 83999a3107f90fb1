// A 3×3 convolution layer in single precision, for GPUs, without tensor cores. Winograd's F(4, 3)
// along the vertical axis halves the multiplications of the portable direct_layer, and each value
// read from shared memory serves about six of them.
//
// A work-group computes 64 columns of 4 rows in 32 output planes. Each of the six Winograd points
// has 32 threads, and each thread accumulates 8 columns of 8 planes in registers. Input planes pass
// through a shared-memory tile eight at a time.

enum {
    group_threads = 192,
    group_columns = 64,
    group_planes = 32,
    group_inputs = 8,  // input planes in shared memory at a time, so that it fits in 32 KB
    group_pitch = group_columns + 4,
    group_value_count = group_inputs * 6 * group_pitch,
    group_weight_count = group_inputs * 6 * 3 * group_planes
};

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)

KERNEL_FUNCTION void read_fours(IN_GROUP_MEMORY const float* from, uint count, float* to) {
    UNROLLED for (uint k = 0; k < count; ++k) {
        const float4 four = ((IN_GROUP_MEMORY const float4*)from)[k];
        to[4 * k] = four.x;
        to[4 * k + 1] = four.y;
        to[4 * k + 2] = four.z;
        to[4 * k + 3] = four.w;
    }
}

// A thread's share of the next 8 input planes, prefetched into registers while the current 8 are
// multiplied. The weights are not prefetched too: with those extra registers, NVIDIA's OpenCL would
// fit only one work-group at a time.
typedef struct {
    float columns[3][6];
} Fetched;

// 24 threads share each plane.
KERNEL_FUNCTION void fetch_inputs(Extent from, GLOBAL const float* rows, uint left,
                                  Fetched* fetched) {
    GLOBAL const float* plane = rows + place_in(from, PLACE_IN_GROUP / 24, 0, 0);
    UNROLLED for (uint part = 0; part < 3; ++part) {
        GLOBAL const float* column =
            plane + at_most(left + 24 * part + PLACE_IN_GROUP % 24, from.width - 1);
        UNROLLED for (uint k = 0; k < 6; ++k, column += from.pitch) fetched->columns[part][k] =
            *column;
    }
}

// Transforms the prefetched inputs, and stores them in shared memory as [input][point][column],
// followed by their weights.
KERNEL_FUNCTION void stage_inputs(const Fetched* fetched, GLOBAL const float* weights,
                                  IN_GROUP_MEMORY float4* memory) {
    GLOBAL const float4* own = (GLOBAL const float4*)weights + PLACE_IN_GROUP;
    UNROLLED for (uint k = 0; k < group_weight_count / 4; k += group_threads) {
        memory[group_value_count / 4 + k + PLACE_IN_GROUP] = own[k];
    }
    IN_GROUP_MEMORY float* plane =
        (IN_GROUP_MEMORY float*)memory + PLACE_IN_GROUP / 24 * 6 * group_pitch;
    UNROLLED for (uint part = 0; part < 3; ++part) {
        const uint column = 24 * part + PLACE_IN_GROUP % 24;
        float points[6];
        to_six_points(fetched->columns[part], points);
        if (column >= group_pitch) continue;
        UNROLLED for (uint k = 0; k < 6; ++k) plane[k * group_pitch + column] = points[k];
    }
}

// Weights are [plane / 32][bias, or input × point × column][32], and planes are not interleaved.
KERNEL GROUP_OF(group_threads) void winograd_in_groups(Work work, LayerShape shape,
                                                       GLOBAL const float* weights,
                                                       GLOBAL const float* input,
                                                       GLOBAL float* output) {
    GROUP_MEMORY float4 memory[(group_value_count + group_weight_count) / 4];
    IN_GROUP_MEMORY float* const staged = (IN_GROUP_MEMORY float*)memory;
    const uint slices = shape.to.planes / group_planes;
    const uint strips = pieces_of(shape.to.width, group_columns);
    const uint slice = GROUP_INDEX % slices;
    const uint left = GROUP_INDEX / slices % strips * group_columns;
    const uint top = GROUP_INDEX / slices / strips * 4;
    const uint point = PLACE_IN_GROUP / 32;
    const uint own_column = PLACE_IN_GROUP % 32 / 4 * 8;
    const uint quarter = PLACE_IN_GROUP % 4;
    GLOBAL const float* biases = weights + slice * (1 + shape.from.planes * 18) * group_planes;

    float sums[8][8];
    UNROLLED for (uint k = 0; k < 64; ++k) sums[k / 8][k % 8] = 0;
    Fetched fetched;
    fetch_inputs(shape.from, input + place_in(shape.from, 0, top, 0), left, &fetched);
    for (uint first = 0; first < shape.from.planes; first += group_inputs) {
        stage_inputs(&fetched, biases + (1 + first * 18) * group_planes, memory);
        wait_for_group();
        const uint next = at_most(first + group_inputs, shape.from.planes - group_inputs);
        fetch_inputs(shape.from, input + place_in(shape.from, next, top, 0), left, &fetched);
#pragma unroll 1
        for (uint plane = 0; plane < group_inputs; ++plane) {
            const uint line = plane * 6 + point;
            float values[12];
            read_fours(staged + line * group_pitch + own_column, 3, values);
            UNROLLED for (uint dx = 0; dx < 3; ++dx) {
                float factors[8];
                read_fours(
                    staged + group_value_count + (line * 3 + dx) * group_planes + quarter * 8, 2,
                    factors);
                UNROLLED for (uint k = 0; k < 64; ++k) {
                    sums[k / 8][k % 8] += factors[k / 8] * values[k % 8 + dx];
                }
            }
        }
        wait_for_group();
    }

    // The inverse transform needs all six points, which different threads hold. They are exchanged
    // through shared memory, 16 planes at a time.
    UNROLLED for (uint part = 0; part < 2; ++part) {
        UNROLLED for (uint k = 0; k < 32; ++k) {
            staged[(point * 16 + k / 8 * 4 + quarter) * group_pitch + own_column + k % 8] =
                sums[part * 4 + k / 8][k % 8];
        }
        wait_for_group();
        const uint column = PLACE_IN_GROUP % group_columns;
        for (uint line = PLACE_IN_GROUP / group_columns;
             line < 16 && left + column < shape.to.width; line += group_threads / group_columns) {
            const uint plane = line % 4 * 8 + part * 4 + line / 4;
            float points[6];
            float values[4];
            UNROLLED for (uint k = 0; k < 6; ++k) {
                points[k] = staged[(k * 16 + line) * group_pitch + column];
            }
            from_six_points(points, values);
            GLOBAL float* target =
                output + place_in(shape.to, slice * group_planes + plane, top, left + column);
            const float bias = biases[plane];
            UNROLLED for (uint k = 0; k < 4; ++k) {
                target[k * shape.to.pitch] = activate(values[k] + bias, shape.slope);
            }
        }
        wait_for_group();
    }
}

// The last layer has too few output planes to gain from a shared tile, so it uses direct
// convolution. An item is 4 rows of a column in one plane. Weights are
// [plane][bias, or input × row × column].
KERNEL void last_in_columns(Work work, LayerShape shape, GLOBAL const float* weights,
                            GLOBAL const float* input, GLOBAL float* output) {
    FOR_EACH(item) {
        const uint x = item % shape.to.width;
        const uint plane = item / shape.to.width % shape.to.planes;
        const uint top = item / shape.to.width / shape.to.planes * 4;
        GLOBAL const float* weight = weights + plane * (1 + 9 * shape.from.planes);
        float sums[4] = {weight[0], weight[0], weight[0], weight[0]};
        for (uint source = 0; source < shape.from.planes; ++source, weight += 9) {
            GLOBAL const float* corner = input + place_in(shape.from, source, top, x);
            float values[6][3];
            UNROLLED for (uint k = 0; k < 18; ++k) {
                values[k / 3][k % 3] = (corner + k / 3 * shape.from.pitch)[k % 3];
            }
            UNROLLED for (uint k = 0; k < 36; ++k) {
                sums[k % 4] += weight[1 + k / 4] * values[k % 4 + k / 12][k / 4 % 3];
            }
        }
        UNROLLED for (uint k = 0; k < 4; ++k) output[place_in(shape.to, plane, top + k, x)] =
            sums[k];
    }
}

#endif
