// An exclusive prefix sum in levels: sum chunks, scan the sums, then scan within each chunk.

KERNEL void sum_chunks(Work work, uint chunk, uint count, GLOBAL const uint* values,
                       GLOBAL uint* sums) {
    FOR_EACH(item) {
        const uint begin = item * chunk;
        const uint end = count - begin < chunk ? count : begin + chunk;
        uint sum = 0;
        for (uint k = begin; k < end; ++k) sum += values[k];
        sums[item] = sum;
    }
}

// `starts` holds the scanned sums of the chunks. The first chunk starts at zero and reads none.
KERNEL void scan_chunks(Work work, uint chunk, uint count, GLOBAL const uint* starts,
                        GLOBAL uint* values) {
    FOR_EACH(item) {
        const uint begin = item * chunk;
        const uint end = count - begin < chunk ? count : begin + chunk;
        uint sum = item == 0 ? 0 : starts[item];
        for (uint k = begin; k < end; ++k) {
            const uint value = values[k];
            values[k] = sum;
            sum += value;
        }
    }
}
