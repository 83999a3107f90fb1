// A tuned walk over neighbours for any kernel: it replaces the plain loops with the sieve
// of sieve.h, and takes about a quarter off a step. It serves OpenCL, where the host defines TUNED
// as 0 or 1.
#if defined(TUNED) && TUNED

// Work items cannot vote in OpenCL 1.2, so they keep in step by taking the same number of rows.
#define SIEVE_ROWS 9
#define SIEVE_DEPTH 12

typedef struct {
    Rows rows;
    Span pending;
    Position centre;  // One periodic image serves the whole queue.
    Survivors current;
    uint next;
    uint count;
} Sieve;

KERNEL_FUNCTION Sieve start_sieve(Locus locus) {
    const Sieve sieve = {first_row(), {0, 0, locus.position}, locus.position, {0, 0}, 0, 0};
    return sieve;
}

// False when there is nothing more to sieve.
KERNEL_FUNCTION bool refill(Sieve* sieve, Survivors* queue, Grid grid, GLOBAL const uint* starts,
                            GLOBAL const uint* keys, Locus locus, uint first) {
    if (sieve->pending.begin >= sieve->pending.end && !rows_left(grid, sieve->rows)) return false;
    sieve->next = 0;
    uint used = 0;
    for (uint taken = 0; used < SIEVE_DEPTH;) {
        if (sieve->pending.begin >= sieve->pending.end) {
            if (taken++ == SIEVE_ROWS || !rows_left(grid, sieve->rows)) break;
            sieve->pending = span_from(grid, starts, locus, sieve->rows, first);
            sieve->rows = next_row(grid, sieve->rows);
        }
        if (sieve->pending.begin < sieve->pending.end) {
            if (used > 0 && !same_image(sieve->pending.centre, sieve->centre)) break;
            sieve->centre = sieve->pending.centre;
            const Survivors found = sieve_span(&sieve->pending, keys);
            if (found.mask != 0) queue[used++] = found;
            sieve->count += popcount(found.mask);
        }
    }
    return true;
}

KERNEL_FUNCTION bool next_survivor(Sieve* sieve, const Survivors* queue, Span* span) {
    if (sieve->count == 0) return false;
    --sieve->count;
    if (sieve->current.mask == 0) sieve->current = queue[sieve->next++];
    span->begin = take_survivor(&sieve->current);
    return true;
}

// The queue is a variable of its own, so that the rest can stay in registers.
#define FOR_EACH_FROM(span, grid, starts, keys, locus, first)                        \
    for (Survivors queue[SIEVE_DEPTH], once = {0, 1}; once.mask != 0; once.mask = 0) \
        for (Sieve sieve = start_sieve(locus);                                       \
             refill(&sieve, queue, grid, starts, keys, locus, first);)               \
    _Pragma("unroll 2") for (Span span = {0, 0, sieve.centre}; next_survivor(&sieve, queue, &span);)
#undef FOR_EACH_NEAR
#define FOR_EACH_NEAR(span, grid, starts, keys, locus) \
    FOR_EACH_FROM(span, grid, starts, keys, locus, 0)
#undef FOR_EACH_LATER
#define FOR_EACH_LATER(span, grid, starts, keys, locus, particle) \
    FOR_EACH_FROM(span, grid, starts, keys, locus, (particle) + 1)
#endif
