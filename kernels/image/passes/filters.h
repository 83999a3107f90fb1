// Convolution, with the edges replicated. A thread holds FILTER_RUN sums along one line, and slides
// a window of samples through its registers, so that each load serves many taps.

enum { MOST_TAPS_AT_ONCE = 8, FILTER_WINDOW = FILTER_RUN + MOST_TAPS_AT_ONCE - 1 };

KERNEL_FUNCTION void apply_taps(float* sums, float* window, GLOBAL const float* weights,
                                int count) {
    UNROLLED for (int tap = 0; tap < MOST_TAPS_AT_ONCE; ++tap) {
        if (tap >= count) continue;
        const float weight = weights[tap];
        UNROLLED for (int k = 0; k < FILTER_RUN; ++k) sums[k] += weight * window[k + tap];
    }
    UNROLLED for (int k = 0; k < FILTER_RUN - 1; ++k) window[k] = window[k + count];
}

// Adds weights[tap] × READ(k + tap) to sums[k], for an odd number of taps. These are macros since
// OpenCL's functions cannot take a pointer into either kind of memory.
#define TAKE_TAPS(count, sums, weights, READ)                                                \
    {                                                                                        \
        UNROLLED for (int k = FILTER_RUN - 1; k < FILTER_RUN - 1 + (count); ++k) window[k] = \
            READ(tap + k);                                                                   \
        apply_taps(sums, window, (weights) + tap, count);                                    \
        tap += (count);                                                                      \
    }
#define ADD_TAPS(sums, weights, taps, READ)                                                        \
    {                                                                                              \
        float window[FILTER_WINDOW];                                                               \
        UNROLLED for (int k = 0; k < FILTER_RUN - 1; ++k) window[k] = READ(k);                     \
        int tap = 0;                                                                               \
        while (tap + MOST_TAPS_AT_ONCE < (taps)) TAKE_TAPS(MOST_TAPS_AT_ONCE, sums, weights, READ) \
        if ((taps)&4) TAKE_TAPS(4, sums, weights, READ)                                            \
        if ((taps)&2) TAKE_TAPS(2, sums, weights, READ)                                            \
        TAKE_TAPS(1, sums, weights, READ)                                                          \
    }

// The sample in a row that stands for this one, which may lie past either end.
KERNEL_FUNCTION int within_row(int sample, int channel, FilterShape shape) {
    return clamped(sample, channel, (shape.width - 1) * shape.channels + channel);
}

KERNEL_FUNCTION int row_start(int row, FilterShape shape) {
    return clamped(row, 0, shape.height - 1) * (shape.width * shape.channels);
}

// A division by a constant is far cheaper, here and in channel_of().
KERNEL_FUNCTION int pixel_of(int sample, int channels) {
    return channels == 3 ? (int)((uint)sample / 3) : sample >> channels / 2;
}

KERNEL_FUNCTION int channel_of(uint sample, FilterShape shape) {
    return (int)(shape.channels == 3 ? sample % 3 : sample & (uint)(shape.channels - 1));
}

KERNEL_FUNCTION void store_column(GLOBAL float* to, const float* sums, int column, int top,
                                  FilterShape shape) {
    const int pitch = shape.width * shape.channels;
    if (column >= pitch) return;
    GLOBAL float* const target = to + (uint)(top * pitch + column);
    if (top + FILTER_RUN <= shape.height) {
        UNROLLED for (int k = 0; k < FILTER_RUN; ++k) target[(uint)(k * pitch)] = sums[k];
        return;
    }
    UNROLLED for (int k = 0; k < FILTER_RUN; ++k) {
        if (top + k < shape.height) target[(uint)(k * pitch)] = sums[k];
    }
}

// An item is one sample across and FILTER_RUN rows down. Rows are rounded up to whole groups.
KERNEL_FUNCTION int column_of(uint item, FilterShape shape) {
    return (int)(item % (shape.groups_across * GROUP_SIZE));
}

KERNEL_FUNCTION int top_of(uint item, FilterShape shape) {
    return (int)(item / (shape.groups_across * GROUP_SIZE)) * FILTER_RUN;
}

KERNEL_FUNCTION void convolve_item(uint item, GLOBAL const float* from, GLOBAL float* to,
                                   GLOBAL const float* weights, FilterShape shape) {
    const int column = column_of(item, shape);
    const int top = top_of(item, shape);
    const int channel = channel_of((uint)column, shape);
    float sums[FILTER_RUN] = {0};
    for (int across = 0; across < shape.taps_across; ++across) {
        const int source =
            within_row(column + (across - shape.taps_across / 2) * shape.channels, channel, shape);
#define DOWN_THE_IMAGE(k) from[(uint)(row_start(top - shape.taps_down / 2 + (k), shape) + source)]
        ADD_TAPS(sums, weights + across * shape.taps_down, shape.taps_down, DOWN_THE_IMAGE)
    }
    store_column(to, sums, column, top, shape);
}

KERNEL void convolve(Work work, GLOBAL const float* from, GLOBAL float* to,
                     GLOBAL const float* weights, FilterShape shape) {
    FOR_EACH(item) convolve_item(item, from, to, weights, shape);
}

enum {
    TILE_WIDTH = GROUP_SIZE + 2 * SMALL_FILTER_REACH,
    TILE_HEIGHT = FILTER_RUN + SMALL_FILTER_HEIGHT - 1,
    // The threads share out the tile's two margins, this many rows at a time.
    MARGIN_ROWS = GROUP_SIZE / (2 * SMALL_FILTER_REACH),
    MARGIN_ROUNDS = (TILE_HEIGHT + MARGIN_ROWS - 1) / MARGIN_ROWS
};

// Where row k of a tile starts. `inside` is a constant, and says that no row is past an edge.
KERNEL_FUNCTION GLOBAL const float* tile_row(GLOBAL const float* column, int first_row, int k,
                                             bool inside, FilterShape shape) {
    const int pitch = shape.width * shape.channels;
    return inside ? column + first_row * pitch + (uint)(k * pitch)
                  : column + row_start(first_row + k, shape);
}

// All of the loads come before the first store, so that they are in flight together.
KERNEL_FUNCTION void load_tile(IN_GROUP float* tile, GLOBAL const float* from, int column, int top,
                               bool inside, FilterShape shape) {
    const int lane = (int)((uint)column % GROUP_SIZE);
    const int rows = FILTER_RUN + shape.taps_down - 1;
    const int first_row = top - shape.taps_down / 2;
    const int source = within_row(column, channel_of((uint)column, shape), shape);
    const int side = lane % (2 * SMALL_FILTER_REACH);
    const int margin = side < SMALL_FILTER_REACH ? side : side + GROUP_SIZE;
    const int beside = column - lane - SMALL_FILTER_REACH + margin;
    const int margin_source =
        within_row(beside, channel_of((uint)(beside + 12 * SMALL_FILTER_REACH), shape), shape);
    const int margin_row = lane / (2 * SMALL_FILTER_REACH);
    const int reach = shape.taps_across / 2 * shape.channels;
    const bool needed = side >= SMALL_FILTER_REACH - reach && side < SMALL_FILTER_REACH + reach;

    float middle[TILE_HEIGHT];
    float margins[MARGIN_ROUNDS];
    UNROLLED for (int k = 0; k < TILE_HEIGHT; ++k) {
        middle[k] =
            k < FILTER_RUN || k < rows ? *tile_row(from + source, first_row, k, inside, shape) : 0;
    }
    UNROLLED for (int k = 0; k < MARGIN_ROUNDS; ++k) {
        const bool wanted = needed && k * MARGIN_ROWS + margin_row < rows;
        margins[k] = wanted ? *tile_row(from + margin_source, first_row + margin_row,
                                        k * MARGIN_ROWS, inside, shape)
                            : 0;
    }
    UNROLLED for (int k = 0; k < TILE_HEIGHT; ++k) {
        if (k < FILTER_RUN || k < rows)
            tile[k * TILE_WIDTH + SMALL_FILTER_REACH + lane] = middle[k];
    }
    UNROLLED for (int k = 0; k < MARGIN_ROUNDS; ++k) {
        const int row = k * MARGIN_ROWS + margin_row;
        if (row < rows) tile[row * TILE_WIDTH + margin] = margins[k];
    }
}

KERNEL_FUNCTION void add_tile_column(float* sums, IN_GROUP const float* middle,
                                     GLOBAL const float* weights, int across, FilterShape shape) {
    IN_GROUP const float* const source = middle + (across - shape.taps_across / 2) * shape.channels;
#define DOWN_THE_TILE(k) source[(k)*TILE_WIDTH]
    ADD_TAPS(sums, weights + across * shape.taps_down, shape.taps_down, DOWN_THE_TILE)
}

// The shape, with a constant for the size of the usual kernel.
KERNEL_FUNCTION FilterShape five_by_five(FilterShape shape) {
    shape.taps_across = shape.taps_down = 5;
    return shape;
}

// The specialisation copies a tile into shared memory, so it reads each sample from global memory
// once, and not once for each column of weights. It is still limited by its instruction count,
// which a constant filter size cuts by two fifths, so 5 x 5 has its own path. A thread takes one
// item.
GROUP_KERNEL void convolve_small(Work work, GLOBAL const float* from, GLOBAL float* to,
                                 GLOBAL const float* weights, FilterShape shape) {
    GROUP_MEMORY float tile[TUNED ? TILE_HEIGHT * TILE_WIDTH : 1];
    FOR_EACH(item) {
        if (!TUNED) {
            convolve_item(item, from, to, weights, shape);
            continue;
        }
        const int lane = (int)(item % GROUP_SIZE);
        const int column = (int)(GROUP_INDEX % shape.groups_across) * GROUP_SIZE + lane;
        const int top = (int)(GROUP_INDEX / shape.groups_across) * FILTER_RUN;
        const bool usual = shape.taps_across == 5 && shape.taps_down == 5;
        if (top == 0 || top + FILTER_RUN + shape.taps_down / 2 > shape.height) {
            load_tile(tile, from, column, top, false, shape);
        } else if (usual) {
            load_tile(tile, from, column, top, true, five_by_five(shape));
        } else {
            load_tile(tile, from, column, top, true, shape);
        }
        wait_for_group();
        float sums[FILTER_RUN] = {0};
        IN_GROUP const float* const middle = tile + SMALL_FILTER_REACH + lane;
        if (usual) {
            UNROLLED for (int across = 0; across < 5; ++across) {
                add_tile_column(sums, middle, weights, across, five_by_five(shape));
            }
        } else {
            for (int across = 0; across < shape.taps_across; ++across)
                add_tile_column(sums, middle, weights, across, shape);
        }
        store_column(to, sums, column, top, shape);
    }
}
