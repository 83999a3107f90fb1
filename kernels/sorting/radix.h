// A stable radix sort of 32-bit keys with their values, from the lowest byte to the highest.
//
// The pairs are cut into runs. A pass counts each run's digits, scans those counts, and then moves
// each run's pairs, in order, to where their digits begin. Here one thread takes a whole run, which
// suits a CPU. radix_tiles.h has the same kernels for a GPU.

enum {
    RADIX_BITS = 8,
    RADIX_DIGITS = 256,
    // A work-group has a thread for each digit, and each of those holds so many pairs. That number
    // is odd, so that the threads' first pairs lie in different banks of local memory.
    RADIX_PAIRS_OF_THREAD = 15,
    RADIX_TILE = RADIX_DIGITS * RADIX_PAIRS_OF_THREAD
};

typedef struct {
    uint begin, end;
} Work;

typedef struct {
    uint count;       // of the pairs
    uint run_length;  // a multiple of RADIX_TILE
    uint runs;
    uint shift;  // of the digit, in bits
} RadixPass;

KERNEL_FUNCTION uint digit_of(RadixPass pass, uint key) { return key >> pass.shift & 0xffU; }

KERNEL_FUNCTION Work pairs_of(RadixPass pass, uint run) {
    const uint begin = run * pass.run_length;
    const Work pairs = {
        begin, pass.count - begin < pass.run_length ? pass.count : begin + pass.run_length};
    return pairs;
}

// Makes a pair of each row of `width` words: its word number `column`, and its index.
KERNEL void take_keys(Work work, uint width, uint column, GLOBAL const uint* rows,
                      GLOBAL uint* keys, GLOBAL uint* values) {
    FOR_EACH(i) {
        keys[i] = rows[(int64)i * width + column];
        values[i] = i;
    }
}

// Row i of the result is row `order[i]`.
KERNEL void gather_rows(Work work, uint width, GLOBAL const uint* order, GLOBAL const uint* rows,
                        GLOBAL uint* result) {
    FOR_EACH(i) {
        GLOBAL const uint* const row = rows + (int64)order[i] * width;
        for (uint k = 0; k < width; ++k) result[(int64)i * width + k] = row[k];
    }
}

// `counts` has a row of RADIX_DIGITS for each run.
KERNEL void count_digits(Work work, RadixPass pass, GLOBAL const uint* keys, GLOBAL uint* counts) {
    FOR_EACH(run) {
        GLOBAL uint* const own = counts + (int64)run * RADIX_DIGITS;
        for (uint digit = 0; digit < RADIX_DIGITS; ++digit) own[digit] = 0;
        const Work pairs = pairs_of(pass, run);
        for (uint k = pairs.begin; k < pairs.end; ++k) ++own[digit_of(pass, keys[k])];
    }
}

// Turns the counts of one digit in some runs into the counts before each, starting from `sum`.
KERNEL_FUNCTION uint scan_runs(GLOBAL uint* counts, uint digit, Work runs, uint sum) {
    for (uint run = runs.begin; run < runs.end; ++run) {
        const uint count = counts[run * RADIX_DIGITS + digit];
        counts[run * RADIX_DIGITS + digit] = sum;
        sum += count;
    }
    return sum;
}

// Each count becomes that of its digit in all the runs before. `totals` get those in all runs.
KERNEL void scan_digits(Work work, RadixPass pass, GLOBAL uint* counts, GLOBAL uint* totals) {
    const Work runs = {0, pass.runs};
    FOR_EACH(digit) totals[digit] = scan_runs(counts, digit, runs, 0);
}

KERNEL void scatter_by_digit(Work work, RadixPass pass, GLOBAL uint* counts,
                             GLOBAL const uint* totals, GLOBAL const uint* keys,
                             GLOBAL const uint* values, GLOBAL uint* sorted_keys,
                             GLOBAL uint* sorted_values) {
    FOR_EACH(run) {
        GLOBAL uint* const places = counts + (int64)run * RADIX_DIGITS;
        uint lower = 0;
        for (uint digit = 0; digit < RADIX_DIGITS; ++digit) {
            places[digit] += lower;
            lower += totals[digit];
        }
        const Work pairs = pairs_of(pass, run);
        for (uint k = pairs.begin; k < pairs.end; ++k) {
            const uint key = keys[k];
            const uint place = places[digit_of(pass, key)]++;
            sorted_keys[place] = key;
            sorted_values[place] = values[k];
        }
    }
}
