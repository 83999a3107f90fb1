// A whole level of a wavelet in one sweep through memory, for GPUs. A work-group lifts a tile along
// one axis into its own memory, and from there along the other. The corner must be at least two
// pixels each way, and no sample that a launch reads may be one that it writes.
//
// A launch has LIFTED_TILE items for each tile, and each phase has that many tasks. A work-group on
// CUDA has a thread for each, so that a small level is quick. OpenCL's may not be so large.

// A count of threads that is known here keeps the compiler from hoisting so much out of these loops
// that registers run out.
#ifdef __CUDACC__
#define LIFTING_THREADS LIFTED_TILE
#else
#define LIFTING_THREADS GROUP_SIZE
#endif
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define FOR_EACH_TASK(task)                                      \
    for (uint done = 0, task = GROUP_THREAD; done < LIFTED_TILE; \
         done += LIFTING_THREADS, task += LIFTING_THREADS)
// NOLINTEND(bugprone-macro-parentheses)

enum {
    PAIR_WINDOW = 2 + 2 * LIFT_MARGIN,
    ROWS_AT_ONCE = LIFTED_ROWS / 2,
    // The forward tile keeps a row's odd pixels after its even ones, and in other banks.
    ODD_PIXELS = LIFTED_TILE / 2 + 16,
    LIFTED_PITCH = ODD_PIXELS + LIFTED_TILE / 2
};

// The pixels across what a work-group gives.
KERNEL_FUNCTION int pixels_of_tile(Lifting lifting) {
    if (lifting.inverse) return 2 * pixel_of(UNLIFTED_TILE / 2, lifting.channels) - 2 * LIFT_MARGIN;
    return pixel_of(LIFTED_TILE, lifting.channels) - 2 * LIFT_MARGIN;
}

typedef struct {
    int left, top;
    int pixels;
    bool inside;  // No row of its margins is past an edge.
} TilePlace;

KERNEL_FUNCTION TilePlace place_of_tile(Lifting lifting, LiftedTiles tiles, uint group) {
    const int pixels = pixels_of_tile(lifting);
    const int top = (int)(group / tiles.groups_across) * LIFTED_ROWS;
    const TilePlace place = {(int)(group % tiles.groups_across) * pixels, top, pixels,
                             top > 0 && top + LIFTED_ROWS + LIFT_MARGIN <= lifting.height};
    return place;
}

// `nine_seven` is a constant, here and below.
KERNEL_FUNCTION void lift_down_into(IN_GROUP int* tile, int sample, GLOBAL const int* corner,
                                    Lifting lifting, TilePlace place, int nine_seven) {
    const int pixel = pixel_of(sample, lifting.channels);
    const int channel = sample - pixel * lifting.channels;
    const int x = place.left - LIFT_MARGIN + pixel;
    if (x > lifting.width + LIFT_MARGIN) return;
    const int column = mirrored(x, lifting.width) * lifting.channels + channel;
    const int first = place.top - LIFT_MARGIN;
    int window[LONGEST_WINDOW];
    if (place.inside) {
        uint at = (uint)(first * lifting.pitch + column);
        UNROLLED for (int k = 0; k < LONGEST_WINDOW; ++k, at += (uint)lifting.pitch) window[k] =
            (int)at;
    } else {
        UNROLLED for (int k = 0; k < LONGEST_WINDOW; ++k) window[k] =
            mirrored(first + k, lifting.height) * lifting.pitch + column;
    }
    UNROLLED for (int k = 0; k < LONGEST_WINDOW; ++k) window[k] = corner[(uint)window[k]];
    lift_window(window, LONGEST_WINDOW, nine_seven, 0);
    IN_GROUP int* const kept =
        tile + pixel % 2 * ODD_PIXELS + pixel / 2 * lifting.channels + channel;
    UNROLLED for (int k = 0; k < LIFTED_ROWS; ++k) kept[k * LIFTED_PITCH] = window[LIFT_MARGIN + k];
}

// Lifts one channel of one pair of pixels, in the upper or the lower half of the tile's rows.
KERNEL_FUNCTION void lift_across_from(IN_GROUP const int* tile, uint task, GLOBAL int* low,
                                      GLOBAL int* bands, Lifting lifting, TilePlace place,
                                      int nine_seven) {
    const int channels = lifting.channels;
    const int sample = (int)(task % (LIFTED_TILE / 2));
    const int first = (int)(task / (LIFTED_TILE / 2)) * ROWS_AT_ONCE;
    const int x = place.left + 2 * pixel_of(sample, channels);
    if (x >= lifting.width || x >= place.left + place.pixels) return;
    tile += first * LIFTED_PITCH;
    place.top += first;
    const int even = place.left / 2 * channels + sample;
    const int odd = even + (lifting.width + 1) / 2 * channels;
    UNROLLED for (int row = 0; row < ROWS_AT_ONCE; ++row) {
        int window[PAIR_WINDOW];
        UNROLLED for (int k = 0; k < PAIR_WINDOW; ++k) window[k] =
            tile[row * LIFTED_PITCH + k % 2 * ODD_PIXELS + sample + k / 2 * channels];
        lift_window(window, PAIR_WINDOW, nine_seven, 0);
        const int start = in_bands((place.top & ~1) + row, lifting.height) * lifting.pitch;
        if (place.top + row >= lifting.height) continue;
        (row % 2 == 0 ? low : bands)[start + even] = window[LIFT_MARGIN];
        if (x + 1 < lifting.width) bands[start + odd] = window[LIFT_MARGIN + 1];
    }
}

// The quarter that is low both ways goes to `low`, and the other three to `bands`.
GROUP_KERNEL void lift_in_tiles(Work work, GLOBAL const void* corner, GLOBAL void* low,
                                GLOBAL void* bands, Lifting lifting, LiftedTiles tiles) {
    GROUP_MEMORY int tile[LIFTED_ROWS * LIFTED_PITCH];
    if (GROUP_INDEX >= work.end / LIFTED_TILE) return;
    const TilePlace place = place_of_tile(lifting, tiles, GROUP_INDEX);
    GLOBAL const int* const from = (GLOBAL const int*)corner + tiles.corner_start;
    FOR_EACH_TASK(sample) {
        if (lifting.nine_seven) {
            lift_down_into(tile, (int)sample, from, lifting, place, 1);
        } else {
            lift_down_into(tile, (int)sample, from, lifting, place, 0);
        }
    }
    wait_for_group();
    GLOBAL int* const to = (GLOBAL int*)low + tiles.low_start;
    FOR_EACH_TASK(task) {
        if (lifting.nine_seven) {
            lift_across_from(tile, task, to, (GLOBAL int*)bands, lifting, place, 1);
        } else {
            lift_across_from(tile, task, to, (GLOBAL int*)bands, lifting, place, 0);
        }
    }
}

// In the inverse, a task is one channel of one pair of pixels, in ROWS_AT_ONCE rows of the tile and
// its margins. This is its place in the first of those.
KERNEL_FUNCTION IN_GROUP int* place_of_task(IN_GROUP int* tile, uint task) {
    return tile + task / GROUP_SIZE * ROWS_AT_ONCE * UNLIFTED_TILE + task % GROUP_SIZE;
}

// The tile's rows keep their odd pixels after the even ones.
KERNEL_FUNCTION void load_bands(IN_GROUP int* tile, uint task, GLOBAL const int* low,
                                GLOBAL const int* bands, Lifting lifting, TilePlace place) {
    const int channels = lifting.channels;
    const int sample = (int)(task % GROUP_SIZE);
    const int pair = pixel_of(sample, channels);
    const int x = place.left - LIFT_MARGIN + 2 * pair;
    if (x > lifting.width + LIFT_MARGIN) return;
    const uint even = (uint)((lift_source(x, lifting.width, 1) - pair) * channels + sample);
    const uint odd = (uint)((lift_source(x + 1, lifting.width, 1) - pair) * channels + sample);
    const int first = (place.top & ~1) - LIFT_MARGIN + (int)(task / GROUP_SIZE) * ROWS_AT_ONCE;
    int rows[ROWS_AT_ONCE];
    if (place.inside) {
        UNROLLED for (int k = 0; k < ROWS_AT_ONCE; ++k) rows[k] =
            in_bands(first + k, lifting.height);
    } else {
        UNROLLED for (int k = 0; k < ROWS_AT_ONCE; ++k) rows[k] =
            lift_source(first + k, lifting.height, 1);
    }
    int evens[ROWS_AT_ONCE], odds[ROWS_AT_ONCE];
    UNROLLED for (int k = 0; k < ROWS_AT_ONCE; ++k) {
        evens[k] = (k % 2 == 0 ? low : bands)[(uint)(rows[k] * lifting.pitch) + even];
        odds[k] = bands[(uint)(rows[k] * lifting.pitch) + odd];
    }
    UNROLLED for (int k = 0; k < ROWS_AT_ONCE; ++k) {
        place_of_task(tile, task)[k * UNLIFTED_TILE] = evens[k];
        place_of_task(tile, task)[k * UNLIFTED_TILE + UNLIFTED_TILE / 2] = odds[k];
    }
}

// `results` gets two samples for each row of a task.
KERNEL_FUNCTION void unlift_across(int* results, IN_GROUP const int* pair, int channels,
                                   int nine_seven) {
    UNROLLED for (int row = 0; row < ROWS_AT_ONCE; ++row) {
        int window[PAIR_WINDOW];
        UNROLLED for (int k = 0; k < PAIR_WINDOW; ++k) window[k] =
            pair[row * UNLIFTED_TILE + k % 2 * (UNLIFTED_TILE / 2) + k / 2 * channels];
        lift_window(window, PAIR_WINDOW, nine_seven, 1);
        results[2 * row] = window[LIFT_MARGIN];
        results[2 * row + 1] = window[LIFT_MARGIN + 1];
    }
}

// Undoes a task's rows in place, and leaves their pixels in order. The tile gives so many `pixels`.
KERNEL_FUNCTION void unlift_rows(IN_GROUP int* tile, uint task, int pixels, Lifting lifting) {
    IN_GROUP int* const first = place_of_task(tile, task);
    const int pair = pixel_of((int)(task % GROUP_SIZE), lifting.channels);
    const bool busy = 2 * pair < pixels;
    int results[2 * ROWS_AT_ONCE] = {0};
    if (busy && lifting.nine_seven) unlift_across(results, first, lifting.channels, 1);
    if (busy && !lifting.nine_seven) unlift_across(results, first, lifting.channels, 0);
    wait_for_group();
    if (busy) {
        UNROLLED for (int k = 0; k < 2 * ROWS_AT_ONCE; ++k)
            first[k / 2 * UNLIFTED_TILE + (pair + k % 2) * lifting.channels] = results[k];
    }
    wait_for_group();
}

KERNEL_FUNCTION void unlift_down_from(IN_GROUP const int* column, GLOBAL int* to, Lifting lifting,
                                      TilePlace place, int nine_seven) {
    int window[LONGEST_WINDOW];
    UNROLLED for (int k = 0; k < LONGEST_WINDOW; ++k) window[k] = column[k * UNLIFTED_TILE];
    lift_window(window, LONGEST_WINDOW, nine_seven, 1);
    UNROLLED for (int k = 0; k < LIFTED_ROWS; ++k) {
        if (place.top + k < lifting.height) to[(uint)(k * lifting.pitch)] = window[LIFT_MARGIN + k];
    }
}

// The inverse of lift_in_tiles.
GROUP_KERNEL void unlift_in_tiles(Work work, GLOBAL const void* low, GLOBAL const void* bands,
                                  GLOBAL void* corner, Lifting lifting, LiftedTiles tiles) {
    GROUP_MEMORY int tile[LONGEST_WINDOW * UNLIFTED_TILE];
    if (GROUP_INDEX >= work.end / LIFTED_TILE) return;
    const TilePlace place = place_of_tile(lifting, tiles, GROUP_INDEX);
    GLOBAL const int* const from = (GLOBAL const int*)low + tiles.low_start;
    FOR_EACH_TASK(task)
    load_bands(tile, task, from, (GLOBAL const int*)bands, lifting, place);
    wait_for_group();
    const int pixels = clamped(lifting.width - place.left, 0, place.pixels);
    FOR_EACH_TASK(task) unlift_rows(tile, task, pixels, lifting);
    GLOBAL int* const to = (GLOBAL int*)corner + tiles.corner_start + place.top * lifting.pitch +
                           place.left * lifting.channels;
    FOR_EACH_TASK(sample) {
        if ((int)sample >= pixels * lifting.channels) continue;
        if (lifting.nine_seven) {
            unlift_down_from(tile + sample, to + sample, lifting, place, 1);
        } else {
            unlift_down_from(tile + sample, to + sample, lifting, place, 0);
        }
    }
}
