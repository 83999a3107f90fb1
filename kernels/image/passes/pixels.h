// Walks an image pixel by pixel. An item is four pixels, which are a whole number of 32-bit words
// in any format. The number of items is a multiple of GROUP_SIZE, for which images have room.

KERNEL_FUNCTION int clamped(int value, int least, int most) {
    const int raised = value < least ? least : value;
    return raised > most ? most : raised;
}

KERNEL_FUNCTION int bytes_of(int sample) { return sample < INT32_SAMPLES ? sample + 1 : 4; }

KERNEL_FUNCTION float real_of(int word, PixelLayouts layouts) {
    return layouts.from_sample == REAL_SAMPLES ? bits_float((uint)word) : (float)word;
}

// By its bits, since fast maths may assume that there is no NaN, and with no branch.
KERNEL_FUNCTION float zero_for_nan(float value) {
    const uint bits = float_bits(value);
    return bits_float(bits & (uint)(((int)(bits & 0x7fffffffU) - 0x7f800001) >> 31));
}

KERNEL_FUNCTION int word_of(float value, PixelLayouts layouts) {
    const float held = lesser(greater(zero_for_nan(value), layouts.least), layouts.most);
    const int rounded = (int)(held + (held < 0 ? -0.5F : 0.5F));
    return layouts.to_sample == REAL_SAMPLES ? (int)float_bits(value) : rounded;
}

// `bytes` and `channels` must be constants, or the words would not stay in registers.
KERNEL_FUNCTION void load_pixels(GLOBAL const void* image, uint item, Pixel* pixels, int bytes,
                                 int channels) {
    const int count = bytes * channels;
    GLOBAL const uint* const source = (GLOBAL const uint*)image + item * (uint)count;
    uint words[16] = {0};
    UNROLLED for (int k = 0; k < 16; ++k) {
        if (k >= count) continue;
        if (count % 2 != 0) words[k] = source[k];
        if (count % 4 == 2 && k % 2 == 0) {
            const TwoWords two = *(GLOBAL const TwoWords*)(source + k);
            words[k] = two.x, words[k + 1] = two.y;
        }
        if (count % 4 == 0 && k % 4 == 0) {
            const FourWords four = *(GLOBAL const FourWords*)(source + k);
            words[k] = four.x, words[k + 1] = four.y, words[k + 2] = four.z, words[k + 3] = four.w;
        }
    }
    UNROLLED for (int k = 0; k < 16; ++k) {
        const int byte = (k / 4 * channels + k % 4) * bytes;
        const uint sample = (words[byte / 4] >> (8 * (byte % 4))) & (~0U >> (32 - 8 * bytes));
        pixels[k / 4].words[k % 4] = k % 4 < channels ? (int)sample : 0;
    }
}

// Whether results are staged in shared memory, so that the work-group writes them with coalesced
// stores. If a thread's words do not fit one store instruction, each of a warp's direct stores
// would write only parts of many memory sectors.
KERNEL_FUNCTION bool is_staged(int words) { return TUNED && (words == 3 || words > 4); }

KERNEL_FUNCTION void store_pixels(GLOBAL void* image, IN_GROUP FourWords* stage, uint item,
                                  const Pixel* pixels, int bytes, int channels) {
    const int count = bytes * channels;
    uint words[16] = {0};
    UNROLLED for (int k = 0; k < 16; ++k) {
        const int byte = (k / 4 * channels + k % 4) * bytes;
        if (k % 4 < channels)
            words[byte / 4] |= (uint)pixels[k / 4].words[k % 4] << (8 * (byte % 4));
    }
    GLOBAL uint* const target = (GLOBAL uint*)image + item * (uint)count;
    const uint first = item % GROUP_SIZE * (uint)count;
    UNROLLED for (int k = 0; k < 16; ++k) {
        if (k >= count) continue;
        if (count % 4 == 0) {
            if (k % 4 != 0) continue;
            const FourWords four = {words[k], words[k + 1], words[k + 2], words[k + 3]};
            if (is_staged(count)) {
                stage[(first + (uint)k) / 4] = four;
            } else {
                *(GLOBAL FourWords*)(target + k) = four;
            }
        } else if (is_staged(count)) {
            ((IN_GROUP uint*)stage)[first + (uint)k] = words[k];
        } else if (count % 2 != 0) {
            target[k] = words[k];
        } else if (k % 2 == 0) {
            const TwoWords two = {words[k], words[k + 1]};
            *(GLOBAL TwoWords*)(target + k) = two;
        }
    }
}

KERNEL_FUNCTION void flush_stage(GLOBAL void* image, IN_GROUP const FourWords* stage, uint item,
                                 int words) {
    const uint count = GROUP_SIZE / 4 * (uint)words;
    wait_for_group();
    UNROLLED for (uint round = 0; round < 4; ++round) {
        const uint k = round * GROUP_SIZE + item % GROUP_SIZE;
        if (k < count) ((GLOBAL FourWords*)image)[item / GROUP_SIZE * count + k] = stage[k];
    }
    wait_for_group();
}

// Expands CALL(bytes, channels) for each layout, so that both are constants.
#define WITH_CHANNELS(bytes, channels, CALL) \
    switch (channels) {                      \
        case 1:                              \
            CALL(bytes, 1);                  \
            break;                           \
        case 2:                              \
            CALL(bytes, 2);                  \
            break;                           \
        case 3:                              \
            CALL(bytes, 3);                  \
            break;                           \
        default:                             \
            CALL(bytes, 4);                  \
    }
#define WITH_LAYOUT(bytes, channels, CALL) \
    if ((bytes) == 1) {                    \
        WITH_CHANNELS(1, channels, CALL)   \
    } else if ((bytes) == 2) {             \
        WITH_CHANNELS(2, channels, CALL)   \
    } else {                               \
        WITH_CHANNELS(4, channels, CALL)   \
    }
#define LOAD_PIXELS(bytes, channels) load_pixels(from, item, pixels, bytes, channels)
#define STORE_PIXELS(bytes, channels) store_pixels(to, stage, item, pixels, bytes, channels)

// Defines the kernel `name` from the function `name_pixel`. The last arguments give the layouts;
// where they are constants, the code for the others falls away.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define PIXEL_KERNEL(name, Settings, from_bytes, from_channels, to_bytes, to_channels) \
    GROUP_KERNEL void name(Work work, GLOBAL const void* from, GLOBAL void* to,        \
                           PixelLayouts layouts, Settings settings) {                  \
        GROUP_MEMORY FourWords stage[TUNED ? 4 * GROUP_SIZE : 1];                      \
        FOR_EACH(item) {                                                               \
            Pixel pixels[4];                                                           \
            WITH_LAYOUT(from_bytes, from_channels, LOAD_PIXELS)                        \
            UNROLLED for (int k = 0; k < 4; ++k) pixels[k] =                           \
                name##_pixel(pixels[k], layouts, &settings);                           \
            WITH_LAYOUT(to_bytes, to_channels, STORE_PIXELS)                           \
            const int words = (to_bytes) * (to_channels);                              \
            if (is_staged(words)) flush_stage(to, stage, item, words);                 \
        }                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
