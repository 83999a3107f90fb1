// Convolution with one row of weights. A work-group takes a stretch of one image row, and each of
// its threads computes one channel of a run of FILTER_RUN consecutive pixels.

// The runs of pixels in a work-group's stretch. The count makes the stretch a whole number of
// memory sectors, for any number of channels.
KERNEL_FUNCTION int runs_in_group(int channels) {
    return channels == 3 ? 40 : GROUP_SIZE / channels;
}

typedef struct {
    int row;      // the row's first sample in the image
    int first;    // the stretch's first sample in the row
    int length;   // of the stretch, in samples
    int reach;    // of the weights, likewise
    int lane;     // the thread's place in its group
    int channel;  // the thread's
    int start;    // its first sample in the stretch
    bool busy;
} Stretch;

KERNEL_FUNCTION Stretch stretch_of(uint group, uint lane, FilterShape shape) {
    const int channels = shape.channels;
    const int threads = runs_in_group(channels) * channels;
    Stretch own;
    own.row = (int)(group / shape.groups_across) * shape.width * channels;
    own.length = threads * FILTER_RUN;
    own.first = (int)(group % shape.groups_across) * own.length;
    own.reach = shape.taps_across / 2 * channels;
    own.lane = (int)lane;
    // Either way, neighbouring threads read different banks.
    own.channel = channels == 3 ? (int)(lane / 40) : own.lane & (channels - 1);
    own.start =
        (channels == 3 ? (int)(lane % 40) * 3 : own.lane - own.channel) * FILTER_RUN + own.channel;
    own.busy = own.lane < threads && own.first + own.start < shape.width * channels;
    return own;
}

KERNEL_FUNCTION void convolve_run(Stretch own, GLOBAL const float* from, GLOBAL float* to,
                                  GLOBAL const float* weights, FilterShape shape) {
    const int first = own.first + own.start;
    float sums[FILTER_RUN] = {0};
#define ALONG_THE_ROW(k) \
    from[own.row + within_row(first - own.reach + (k)*shape.channels, own.channel, shape)]
    ADD_TAPS(sums, weights, shape.taps_across, ALONG_THE_ROW)
    UNROLLED for (int k = 0; k < FILTER_RUN; ++k) {
        const int place = first + k * shape.channels;
        if (place < shape.width * shape.channels) to[own.row + place] = sums[k];
    }
}

// Copies the stretch and its margins into shared memory. The stride is a whole number of pixels, so
// a thread stays on one channel, which makes clamping at the edges cheap. Callers pass `channels`
// as a constant, here and in sum_run(), so that the offsets are constants too.
KERNEL_FUNCTION void load_line(IN_GROUP float* line, GLOBAL const float* row, Stretch own,
                               FilterShape shape, int channels) {
    const int stride = runs_in_group(channels) * channels;
    if (own.lane >= stride) return;
    const int channel = own.lane % channels;
    const int first = own.first - own.reach + own.lane;
    float values[FILTER_RUN + 1];
    // One unrolled set of loads covers the stretch's length and the first part of the extra that
    // the margins need. The loop at the end loads any more.
    if (own.first >= own.reach &&
        own.first - own.reach + (FILTER_RUN + 1) * stride <= shape.width * channels) {
        UNROLLED for (int k = 0; k <= FILTER_RUN; ++k) values[k] = (row + first)[k * stride];
    } else {
        UNROLLED for (int k = 0; k <= FILTER_RUN; ++k) {
            values[k] = row[within_row(first + k * stride, channel, shape)];
        }
    }
    UNROLLED for (int k = 0; k <= FILTER_RUN; ++k) line[own.lane + k * stride] = values[k];
    for (int at = (FILTER_RUN + 1) * stride; own.lane + at < own.length + 2 * own.reach;
         at += stride)
        line[own.lane + at] = row[within_row(first + at, channel, shape)];
}

#define ALONG_THE_LINE(k) run[(k)*channels]

KERNEL_FUNCTION void sum_run(float* sums, IN_GROUP const float* run, GLOBAL const float* weights,
                             int taps, int channels){ADD_TAPS(sums, weights, taps, ALONG_THE_LINE)}

// Adjacent threads' runs are far apart, so the portable form's accesses are not coalesced. The
// specialisation passes both input and output through shared memory, so that they are. A thread
// takes one item.
GROUP_KERNEL void convolve_rows(Work work, GLOBAL const float* from, GLOBAL float* to,
                                GLOBAL const float* weights, FilterShape shape) {
    GROUP_MEMORY float line[TUNED ? GROUP_SIZE * FILTER_RUN + 2 * ROW_FILTER_REACH : 1];
    const int channels = shape.channels;
    FOR_EACH(item) {
        const Stretch own =
            stretch_of(TUNED ? GROUP_INDEX : item / GROUP_SIZE, item % GROUP_SIZE, shape);
        if (!TUNED) {
            if (own.busy) convolve_run(own, from, to, weights, shape);
            continue;
        }
        IN_GROUP float* const run = line + own.start;
#define LOAD_LINE(bytes, constant) load_line(line, from + own.row, own, shape, constant)
        WITH_CHANNELS(4, channels, LOAD_LINE)
        wait_for_group();
        float sums[FILTER_RUN] = {0};
#define SUM_RUN(bytes, constant) sum_run(sums, run, weights, shape.taps_across, constant)
        if (own.busy) WITH_CHANNELS(4, channels, SUM_RUN)
        wait_for_group();
        if (own.busy) {
            UNROLLED for (int k = 0; k < FILTER_RUN; ++k) ALONG_THE_LINE(k) = sums[k];
        }
        wait_for_group();
        const int left = clamped(shape.width * channels - own.first, 0, own.length) - own.lane;
        GLOBAL float* const target = to + own.row + own.first + own.lane;
        UNROLLED for (int k = 0; k < FILTER_RUN; ++k) {
            if (k * GROUP_SIZE < left) target[k * GROUP_SIZE] = line[k * GROUP_SIZE + own.lane];
        }
    }
}
