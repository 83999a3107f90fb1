// OpenCL's form of the kernels in radix.h. A work-group counts a whole run, but moves only one tile
// of it. Tiles that follow each other are then moved at about the same time, so their writes meet
// in the cache, which takes a third off the time. After the runs' rows, `counts` has a row for each
// tile, with the counts before it in its run.
//
// A tile is first sorted by digit in local memory, so that pairs of one digit go to global memory
// side by side. OpenCL 1.2 has no warp votes with which to rank a whole byte, so that sort takes
// two rounds of four bits. In each, a thread counts the digits of its own pairs, and one prefix sum
// over all those counters gives every pair its place.
#if defined(__OPENCL_VERSION__) && TUNED

#define RADIX_KERNEL __kernel __attribute__((reqd_work_group_size(RADIX_DIGITS, 1, 1)))
#define FOR_EACH_PAIR(k) _Pragma("unroll") for (uint k = 0; k < RADIX_PAIRS_OF_THREAD; ++k)

// A thread has 16 counters of 16 bits, in 8 words. A ninth word stays zero, and makes the threads'
// shares of the prefix sum start in different banks.
#define COUNTER_WORDS 9

// What is sorted in local memory is a digit above its pair's index in the tile.
#define INDEX_BITS 12
#define INDEX_MASK 0xfffU

// Gives the sum of `value` over the threads before this one, and in `total` that over all of them.
// `memory` has two words for each thread.
KERNEL_FUNCTION uint sum_before(IN_GROUP uint* memory, uint thread, uint value, uint* total) {
    uint sum = value;
    IN_GROUP uint* sums = memory;
    _Pragma("unroll") for (uint step = 1; step < RADIX_DIGITS; step *= 4) {
        sums[thread] = sum;
        wait_for_group();
        _Pragma("unroll") for (uint k = 1; k < 4; ++k) {
            if (thread >= k * step) sum += sums[thread - k * step];
        }
        if (4 * step == RADIX_DIGITS) *total = sums[63] + sums[127] + sums[191] + sums[255];
        sums = sums == memory ? memory + RADIX_DIGITS : memory;
    }
    return sum - value;
}

// Sorts the tile by the four bits from `shift` on, keeping the order of equal words.
KERNEL_FUNCTION void sort_by_four_bits(IN_GROUP uint* tile, IN_GROUP uint* counters,
                                       IN_GROUP uint* sums, uint thread, uint shift) {
    uint words[RADIX_PAIRS_OF_THREAD];
    FOR_EACH_PAIR(k) words[k] = tile[thread * RADIX_PAIRS_OF_THREAD + k];
    _Pragma("unroll") for (uint k = 0; k < COUNTER_WORDS; ++k) counters[k * RADIX_DIGITS + thread] =
        0;
    // Each word also notes, in its top bits, how many of the thread's own had its digit before it.
    FOR_EACH_PAIR(k) {
        const uint digit = words[k] >> shift & 15U;
        IN_GROUP uint* const counter = counters + digit % 8 * RADIX_DIGITS + thread;
        const uint counts = *counter;
        *counter = counts + (1U << digit / 8 * 16);
        words[k] |= counts >> digit / 8 * 16 << 28;
    }
    wait_for_group();

    IN_GROUP uint* const share = counters + thread * COUNTER_WORDS;
    uint own[COUNTER_WORDS];
    uint sum = 0;
    _Pragma("unroll") for (uint k = 0; k < COUNTER_WORDS; ++k) sum += own[k] = share[k];
    uint total;
    sum = sum_before(sums, thread, sum, &total);
    sum += total << 16;  // The digits in the words' upper halves come after all in the lower.
    _Pragma("unroll") for (uint k = 0; k < COUNTER_WORDS; ++k) {
        share[k] = sum;
        sum += own[k];
    }
    wait_for_group();

    FOR_EACH_PAIR(k) {
        const uint digit = words[k] >> shift & 15U;
        const uint first = counters[digit % 8 * RADIX_DIGITS + thread] >> digit / 8 * 16 & 0xffffU;
        tile[first + (words[k] >> 28)] = words[k] & 0x0fffffffU;
    }
    wait_for_group();
}

RADIX_KERNEL void count_digits_in_tiles(Work work, RadixPass pass, GLOBAL const uint* keys,
                                        GLOBAL uint* counts) {
    GROUP_MEMORY uint own[RADIX_DIGITS];
    const uint thread = (uint)get_local_id(0);
    if (GROUP_INDEX >= pass.runs) return;
    own[thread] = 0;
    const Work pairs = pairs_of(pass, GROUP_INDEX);
    for (uint first = pairs.begin; first < pairs.end; first += RADIX_TILE) {
        uint held[RADIX_PAIRS_OF_THREAD];
        FOR_EACH_PAIR(k) held[k] = keys[min(first + k * RADIX_DIGITS + thread, pairs.end - 1)];
        counts[(pass.runs + first / RADIX_TILE) * RADIX_DIGITS + thread] = own[thread];
        wait_for_group();
        FOR_EACH_PAIR(k) {
            if (first + k * RADIX_DIGITS + thread < pairs.end)
                group_increment(own + digit_of(pass, held[k]));
        }
        wait_for_group();
    }
    counts[GROUP_INDEX * RADIX_DIGITS + thread] = own[thread];
}

// A work-group takes a digit, and its threads share out the runs.
RADIX_KERNEL void scan_digits_in_tiles(Work work, RadixPass pass, GLOBAL uint* counts,
                                       GLOBAL uint* totals) {
    GROUP_MEMORY uint sums[2 * RADIX_DIGITS];
    const uint thread = (uint)get_local_id(0);
    const uint digit = GROUP_INDEX;
    if (digit >= RADIX_DIGITS) return;
    const uint share = (pass.runs + RADIX_DIGITS - 1) / RADIX_DIGITS;
    const Work runs = {thread * share, min((thread + 1) * share, pass.runs)};
    uint sum = 0;
    for (uint run = runs.begin; run < runs.end; ++run) sum += counts[run * RADIX_DIGITS + digit];
    uint total;
    scan_runs(counts, digit, runs, sum_before(sums, thread, sum, &total));
    if (thread == 0) totals[digit] = total;
}

// Passes one word of each pair through the tile, to its place in global memory.
KERNEL_FUNCTION void move_words(IN_GROUP uint* tile, uint thread, const uint* held,
                                const uint* words, const uint* places, uint length,
                                GLOBAL uint* sorted) {
    FOR_EACH_PAIR(k) tile[k * RADIX_DIGITS + thread] = held[k];
    wait_for_group();
    FOR_EACH_PAIR(k) {
        if (k * RADIX_DIGITS + thread < length) sorted[places[k]] = tile[words[k] & INDEX_MASK];
    }
    wait_for_group();
}

RADIX_KERNEL void scatter_by_digit_in_tiles(Work work, RadixPass pass, GLOBAL uint* counts,
                                            GLOBAL const uint* totals, GLOBAL const uint* keys,
                                            GLOBAL const uint* values, GLOBAL uint* sorted_keys,
                                            GLOBAL uint* sorted_values) {
    GROUP_MEMORY uint tile[RADIX_TILE];
    GROUP_MEMORY uint counters[COUNTER_WORDS * RADIX_DIGITS];
    GROUP_MEMORY uint sums[2 * RADIX_DIGITS];
    GROUP_MEMORY uint offsets[RADIX_DIGITS];  // from a place in the sorted tile to that in memory
    const uint thread = (uint)get_local_id(0);
    const uint first = GROUP_INDEX * RADIX_TILE;
    if (first >= pass.count) return;
    const uint length = min(pass.count - first, (uint)RADIX_TILE);
    // The last tile is filled up with the highest digit, which stays at its end.
    uint held[RADIX_PAIRS_OF_THREAD];
    FOR_EACH_PAIR(k) {
        const uint index = k * RADIX_DIGITS + thread;
        held[k] = index < length ? keys[first + index] : 0xffffffffU;
    }
    const uint earlier = counts[first / pass.run_length * RADIX_DIGITS + thread] +
                         counts[(pass.runs + GROUP_INDEX) * RADIX_DIGITS + thread];
    uint total;
    offsets[thread] = sum_before(sums, thread, totals[thread], &total) + earlier;
    FOR_EACH_PAIR(k) {
        const uint index = k * RADIX_DIGITS + thread;
        tile[index] = digit_of(pass, held[k]) << INDEX_BITS | index;
    }
    wait_for_group();
    sort_by_four_bits(tile, counters, sums, thread, INDEX_BITS);
    sort_by_four_bits(tile, counters, sums, thread, INDEX_BITS + 4);

    uint words[RADIX_PAIRS_OF_THREAD];
    FOR_EACH_PAIR(k) {
        const uint index = k * RADIX_DIGITS + thread;
        words[k] = tile[index];
        const uint digit = words[k] >> INDEX_BITS;
        if (index == 0 || tile[index - 1] >> INDEX_BITS != digit) offsets[digit] -= index;
    }
    wait_for_group();
    uint places[RADIX_PAIRS_OF_THREAD];
    FOR_EACH_PAIR(k) places[k] = offsets[words[k] >> INDEX_BITS] + k * RADIX_DIGITS + thread;
    uint held_values[RADIX_PAIRS_OF_THREAD];
    FOR_EACH_PAIR(k) held_values[k] = values[first + min(k * RADIX_DIGITS + thread, length - 1)];
    move_words(tile, thread, held, words, places, length, sorted_keys);
    move_words(tile, thread, held_values, words, places, length, sorted_values);
}
#endif
