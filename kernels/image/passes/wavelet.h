// JPEG 2000's wavelets, along one axis. An item lifts a window of its own, with a margin wide
// enough for all four steps, so each axis is one sweep through memory. Words are integers for the
// 5/3 filter, and the bits of reals for the 9/7.

enum {
    LIFT_MARGIN = 4,
    LIFT_WINDOW = 2 * LIFTED_PAIRS + 2 * LIFT_MARGIN,
    LONGEST_WINDOW = LIFTED_ROWS + 2 * LIFT_MARGIN
};

// Mirrors a line of two or more samples without repeating its edge, many times over if it is short.
KERNEL_FUNCTION int mirrored(int place, int length) {
    const int period = 2 * (length - 1);
    if (place >= 0 && place < length) return place;
    const int folded = (int)((uint)(place + LIFT_MARGIN * period) % (uint)period);
    return folded < length ? folded : period - folded;
}

// Where a coefficient is kept: the even ones are the low band, and come first.
KERNEL_FUNCTION int in_bands(int place, int length) {
    return (place >> 1) + (place & 1) * ((length + 1) >> 1);
}

KERNEL_FUNCTION int lift_source(int place, int length, int inverse) {
    const int inside = mirrored(place, length);
    return inverse ? in_bands(inside, length) : inside;
}

KERNEL_FUNCTION int lift_target(int place, int length, int inverse) {
    return inverse ? place : in_bands(place, length);
}

KERNEL_FUNCTION void lift_five_three(int* window, int length, int inverse) {
    UNROLLED for (int step = 0; step < 2; ++step) {
        const int odd = step == inverse;
        UNROLLED for (int k = 1; k < length - 1; ++k) {
            if (k % 2 != odd) continue;
            const int sides = wrapping_sum(window[k - 1], window[k + 1]);
            const int change = odd ? -(sides >> 1) : wrapping_sum(sides, 2) >> 2;
            window[k] = wrapping_sum(window[k], inverse ? -change : change);
        }
    }
}

KERNEL_FUNCTION void lift_nine_seven(int* window, int length, int inverse) {
    const float steps[4] = {-1.586134342059924F, -0.052980118572961F, 0.882911075530934F,
                            0.443506852043971F};
    const float gains[2] = {1 / 1.230174104914001F, 1.230174104914001F};  // low, high
    float values[LONGEST_WINDOW];
    UNROLLED for (int k = 0; k < length; ++k) {
        values[k] = bits_float((uint)window[k]) * (inverse ? gains[1 - k % 2] : 1);
    }
    UNROLLED for (int turn = 0; turn < 4; ++turn) {
        const int step = inverse ? 3 - turn : turn;
        UNROLLED for (int k = 1; k < length - 1; ++k) {
            if (k % 2 == step % 2) continue;
            values[k] += (inverse ? -steps[step] : steps[step]) * (values[k - 1] + values[k + 1]);
        }
    }
    UNROLLED for (int k = 0; k < length; ++k) {
        window[k] = (int)float_bits(values[k] * (inverse ? 1 : gains[k % 2]));
    }
}

// The window starts at an even place, and its length must be a constant. Only what lies inside its
// margins comes out right, and the compiler drops the loads and sums that no stored word depends
// on.
KERNEL_FUNCTION void lift_window(int* window, int length, int nine_seven, int inverse) {
    if (nine_seven) {
        lift_nine_seven(window, length, inverse);
    } else {
        lift_five_three(window, length, inverse);
    }
}

// Lifts some pairs of a line whose samples are `stride` apart. The low band, if this reads bands,
// comes from `low`. A line of one sample stays as it is.
KERNEL_FUNCTION void lift_pairs(GLOBAL const int* from, GLOBAL const int* low, GLOBAL int* to,
                                int stride, int length, int first, int pairs, int nine_seven,
                                int inverse) {
    if (length == 1) {
        *to = *(inverse ? low : from);
        return;
    }
    int places[LIFT_WINDOW];
    if (first >= LIFT_MARGIN && first + 2 * pairs + LIFT_MARGIN <= length) {
        UNROLLED for (int k = 0; k < LIFT_WINDOW; ++k) {
            const int place = (first & ~1) - LIFT_MARGIN + k;
            places[k] = inverse ? in_bands(place, length) : place;
        }
    } else {
        UNROLLED for (int k = 0; k < LIFT_WINDOW; ++k) {
            places[k] = lift_source(first - LIFT_MARGIN + k, length, inverse);
        }
    }
    int window[LIFT_WINDOW];
    UNROLLED for (int k = 0; k < LIFT_WINDOW; ++k) {
        GLOBAL const int* const source = inverse && k % 2 == 0 ? low : from;
        window[k] = k < 2 * (pairs + LIFT_MARGIN) ? source[places[k] * stride] : 0;
    }
    lift_window(window, LIFT_WINDOW, nine_seven, inverse);
    UNROLLED for (int k = 0; k < 2 * LIFTED_PAIRS; ++k) {
        if (k < 2 * pairs && first + k < length)
            to[lift_target(first + k, length, inverse) * stride] = window[LIFT_MARGIN + k];
    }
}

// The same, with the filter and the direction as constants.
KERNEL_FUNCTION void lift_line(GLOBAL const int* from, GLOBAL const int* low, GLOBAL int* to,
                               int stride, int length, int first, int pairs, Lifting lifting) {
    switch (2 * lifting.nine_seven + lifting.inverse) {
        case 0:
            lift_pairs(from, low, to, stride, length, first, pairs, 0, 0);
            break;
        case 1:
            lift_pairs(from, low, to, stride, length, first, pairs, 0, 1);
            break;
        case 2:
            lift_pairs(from, low, to, stride, length, first, pairs, 1, 0);
            break;
        default:
            lift_pairs(from, low, to, stride, length, first, pairs, 1, 1);
    }
}

// An item is one sample across and LIFTED_PAIRS pairs of rows down.
KERNEL void lift_columns(Work work, GLOBAL const void* from, GLOBAL void* to, Lifting lifting) {
    const uint across = (uint)(lifting.width * lifting.channels);
    FOR_EACH(item) {
        GLOBAL const int* const source = (GLOBAL const int*)from + item % across;
        lift_line(source, source, (GLOBAL int*)to + item % across, lifting.pitch, lifting.height,
                  (int)(item / across) * 2 * LIFTED_PAIRS, LIFTED_PAIRS, lifting);
    }
}

// An item is one channel of a pair of pixels. The inverse takes the quarter that is low both ways
// from `coarse`, where the level before left it.
KERNEL void lift_rows(Work work, GLOBAL const void* from, GLOBAL const void* coarse,
                      GLOBAL void* to, Lifting lifting) {
    const uint channels = (uint)lifting.channels;
    const uint across = (uint)(lifting.width + 1) / 2 * channels;
    FOR_EACH(item) {
        const int row = (int)(item / across);
        const uint pair = channels == 3 ? item % across / 3 : item % across >> (channels / 2);
        const int start = row * lifting.pitch + (int)(item % across - pair * channels);
        GLOBAL const int* const low = (GLOBAL const int*)(2 * row < lifting.height ? coarse : from);
        lift_line((GLOBAL const int*)from + start, low + start, (GLOBAL int*)to + start,
                  lifting.channels, lifting.width, 2 * (int)pair, 1, lifting);
    }
}
