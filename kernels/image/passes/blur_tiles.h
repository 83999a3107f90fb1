// A symmetric, separable filter in one sweep through memory, for GPUs. A work-group filters
// BLUR_RUN rows of a tile down the image into its own memory, and then along those rows, in place.
//
// The loops over the weights are unrolled for the largest radius, and skip the rest. So each sample
// is loaded once into a register, and nearly every instruction is a multiply-add.

enum {
    BLUR_WINDOW = BLUR_RUN + 2 * BLUR_RADIUS,
    // A row of the tile has a plane for each channel, with a gap between that puts them in
    // different banks. The pitch is an odd number of FourWords, which does the same for the rows.
    BLUR_SAMPLES = 480,
    BLUR_GAP = 12,
    BLUR_PITCH = 508
};

// The pixels across what a work-group gives. Its tile has BLUR_RADIUS more on either side.
KERNEL_FUNCTION int blurred_pixels(int channels) {
    return pixel_of(BLUR_SAMPLES, channels) / BLUR_RUN * BLUR_RUN - 2 * BLUR_RADIUS;
}

KERNEL_FUNCTION int start_of_plane(int channel, int channels) {
    return channel * (blurred_pixels(channels) + 2 * BLUR_RADIUS + BLUR_GAP);
}

// Where the sample that is so far along a row lies in the tile's planes.
KERNEL_FUNCTION int in_planes(int sample, int channels) {
    const int pixel = pixel_of(sample, channels);
    return start_of_plane(sample - pixel * channels, channels) + pixel;
}

// It reads no sample of the window that is beyond the radius.
KERNEL_FUNCTION void blur_window(float* sums, const float* window, Blur blur) {
    UNROLLED for (int k = 0; k < BLUR_RUN; ++k) sums[k] = blur.weights[0] * window[BLUR_RADIUS + k];
    UNROLLED for (int away = 1; away <= BLUR_RADIUS; ++away) {
        if (away > blur.radius) continue;
        UNROLLED for (int k = 0; k < BLUR_RUN; ++k) {
            sums[k] += blur.weights[away] * window[BLUR_RADIUS + k - away];
            sums[k] += blur.weights[away] * window[BLUR_RADIUS + k + away];
        }
    }
}

// `sample` counts along a row of the tile, margin included. `inside` is a constant, and says that
// no row is past an edge.
KERNEL_FUNCTION void blur_down(IN_GROUP float* tile, GLOBAL const float* from, Blur blur, int left,
                               int top, int sample, bool inside) {
    const int pitch = blur.width * blur.channels;
    const int pixel = pixel_of(sample, blur.channels);
    const int x = clamped(left - BLUR_RADIUS + pixel, 0, blur.width - 1);
    const int first = top - BLUR_RADIUS;
    // Stepping an index keeps the compiler from holding every row's offset in a register.
    uint at = (uint)((first > 0 ? first : 0) * pitch + (x - pixel) * blur.channels + sample);
    float window[BLUR_WINDOW];
    UNROLLED for (int k = 0; k < BLUR_WINDOW; ++k) {
        window[k] = from[at];
        if (inside || (uint)(first + k) < (uint)(blur.height - 1)) at += (uint)pitch;
    }
    float sums[BLUR_RUN];
    blur_window(sums, window, blur);
    IN_GROUP float* const kept = tile + in_planes(sample, blur.channels);
    UNROLLED for (int k = 0; k < BLUR_RUN; ++k) kept[k * BLUR_PITCH] = sums[k];
}

// Runs are numbered by row, then by channel, and then from left to right.
KERNEL_FUNCTION IN_GROUP FourWords* run_in(IN_GROUP FourWords* tile, int index, int channels) {
    const int line = index / BLUR_RUN;
    const int run = pixel_of(line, channels);
    return tile + (index % BLUR_RUN * BLUR_PITCH + start_of_plane(line - run * channels, channels) +
                   run * BLUR_RUN) /
                      4;
}

KERNEL_FUNCTION void blur_run(float* sums, IN_GROUP const FourWords* run, Blur blur) {
    float window[BLUR_WINDOW];
    UNROLLED for (int k = 0; k < BLUR_WINDOW; k += 4) {
        const FourWords four = run[k / 4];
        window[k] = bits_float(four.x);
        window[k + 1] = bits_float(four.y);
        window[k + 2] = bits_float(four.z);
        window[k + 3] = bits_float(four.w);
    }
    blur_window(sums, window, blur);
}

// A run's results go where its first inputs were. So they overwrite nothing that a run of a later
// round needs.
KERNEL_FUNCTION void blur_across(IN_GROUP FourWords* tile, Blur blur, int pixels, int lane) {
    const int runs = (pixels + BLUR_RUN - 1) / BLUR_RUN * blur.channels * BLUR_RUN;
    for (int done = 0; done < runs; done += GROUP_SIZE) {
        const bool busy = done + lane < runs;
        IN_GROUP FourWords* const run = run_in(tile, done + lane, blur.channels);
        float sums[BLUR_RUN] = {0};
        if (busy) blur_run(sums, run, blur);
        wait_for_group();
        UNROLLED for (int k = 0; k < BLUR_RUN; k += 4) {
            const FourWords four = {float_bits(sums[k]), float_bits(sums[k + 1]),
                                    float_bits(sums[k + 2]), float_bits(sums[k + 3])};
            if (busy) run[k / 4] = four;
        }
    }
}

KERNEL_FUNCTION void store_rows(GLOBAL float* row, const float* results, int pitch, int rows_left) {
    if (rows_left > BLUR_RUN) {
        UNROLLED for (int k = 0; k < BLUR_RUN; ++k, row += pitch)* row = results[k];
        return;
    }
    UNROLLED for (int k = 0; k < BLUR_RUN; ++k) {
        if (k < rows_left) row[k * pitch] = results[k];
    }
}

GROUP_KERNEL void blur_in_tiles(Work work, GLOBAL const float* from, GLOBAL float* to, Blur blur) {
    GROUP_MEMORY FourWords memory[BLUR_RUN * BLUR_PITCH / 4];
    IN_GROUP float* const tile = (IN_GROUP float*)memory;
    const int channels = blur.channels;
    const int pitch = blur.width * channels;
    const int left = (int)(GROUP_INDEX % blur.groups_across) * blurred_pixels(channels);
    const int top = (int)(GROUP_INDEX / blur.groups_across) * BLUR_RUN;
    const int pixels = clamped(blur.width - left, 0, blurred_pixels(channels));
    FOR_EACH(item) {
        const int first = (BLUR_RADIUS - blur.radius) * channels;
        const uint samples = (uint)((pixels + 2 * blur.radius) * channels);
        if (top >= BLUR_RADIUS && top + BLUR_RUN + BLUR_RADIUS <= blur.height) {
            FOR_EACH_IN_GROUP(k, samples)
                blur_down(tile, from, blur, left, top, first + (int)k, true);
        } else {
            FOR_EACH_IN_GROUP(k, samples)
                blur_down(tile, from, blur, left, top, first + (int)k, false);
        }
        wait_for_group();
        blur_across(memory, blur, pixels, (int)(item % GROUP_SIZE));
        wait_for_group();
        FOR_EACH_IN_GROUP(sample, (uint)(pixels * channels)) {
            IN_GROUP const float* const kept = tile + in_planes((int)sample, channels);
            GLOBAL float* const row = to + top * pitch + left * channels + sample;
            float results[BLUR_RUN];
            UNROLLED for (int k = 0; k < BLUR_RUN; ++k) results[k] = kept[k * BLUR_PITCH];
            store_rows(row, results, pitch, blur.height - top);
        }
    }
}
