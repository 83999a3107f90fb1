// OpenCL's neighbour search with the candidate filter of filter_keys.h. It redefines FOR_EACH_NEAR
// and FOR_EACH_LATER, so it serves any kernel that uses those loops. Each work-item alternates
// between filtering rows of cells into a queue in private memory and running the loop's body on the
// survivors. Skipping the other candidates takes about a quarter off a step. The host defines TUNED
// as 0 or 1.
#if defined(TUNED) && TUNED

// OpenCL 1.2 has no warp vote. To stay converged, all work-items filter the same number of rows,
// FILTER_ROWS, before they drain their queues. A queue holds up to FILTER_DEPTH masks.
#define FILTER_ROWS 9
#define FILTER_DEPTH 12

typedef struct {
    Rows rows;
    Span pending;
    Position centre;  // One periodic image serves the whole queue.
    Survivors current;
    uint next;
    uint count;
} Filter;

KERNEL_FUNCTION Filter start_filter(Locus locus) {
    const Filter filter = {first_row(), {0, 0, locus.position}, locus.position, {0, 0}, 0, 0};
    return filter;
}

// Refills the empty queue from the next rows. Returns false if no candidates were left to filter.
KERNEL_FUNCTION bool refill(Filter* filter, Survivors* queue, Grid grid, GLOBAL const uint* starts,
                            GLOBAL const uint* keys, Locus locus, uint first) {
    if (filter->pending.begin >= filter->pending.end && !rows_left(grid, filter->rows))
        return false;
    filter->next = 0;
    uint used = 0;
    for (uint taken = 0; used < FILTER_DEPTH;) {
        if (filter->pending.begin >= filter->pending.end) {
            if (taken++ == FILTER_ROWS || !rows_left(grid, filter->rows)) break;
            filter->pending = span_from(grid, starts, locus, filter->rows, first);
            filter->rows = next_row(grid, filter->rows);
        }
        if (filter->pending.begin < filter->pending.end) {
            if (used > 0 && !same_image(filter->pending.centre, filter->centre)) break;
            filter->centre = filter->pending.centre;
            const Survivors found = filter_span(&filter->pending, keys);
            if (found.mask != 0) queue[used++] = found;
            filter->count += popcount(found.mask);
        }
    }
    return true;
}

KERNEL_FUNCTION bool next_survivor(Filter* filter, const Survivors* queue, Span* span) {
    if (filter->count == 0) return false;
    --filter->count;
    if (filter->current.mask == 0) filter->current = queue[filter->next++];
    span->begin = take_survivor(&filter->current);
    return true;
}

// The queue is indexed at run time, so it is kept out of Filter, which can then stay in registers.
// The outermost loop runs once, and is there only to declare the queue.
#define FOR_EACH_FROM(span, grid, starts, keys, locus, first)                         \
    for (Survivors queue[FILTER_DEPTH], once = {0, 1}; once.mask != 0; once.mask = 0) \
        for (Filter filter = start_filter(locus);                                     \
             refill(&filter, queue, grid, starts, keys, locus, first);)               \
    _Pragma("unroll 2") for (Span span = {0, 0, filter.centre};                       \
                             next_survivor(&filter, queue, &span);)
#undef FOR_EACH_NEAR
#define FOR_EACH_NEAR(span, grid, starts, keys, locus) \
    FOR_EACH_FROM(span, grid, starts, keys, locus, 0)
#undef FOR_EACH_LATER
#define FOR_EACH_LATER(span, grid, starts, keys, locus, particle) \
    FOR_EACH_FROM(span, grid, starts, keys, locus, (particle) + 1)
#endif
