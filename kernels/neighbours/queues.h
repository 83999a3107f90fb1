// The candidate filter's queues for the tiled traversals of tiled.h. They serve the rows of cells
// in which few candidates are neighbours: the outer ones of the 5 x 5 around a particle, and those
// that row_walk.h takes.
//
// Each thread filters such rows into its own queue of bit masks in shared memory, as filter_keys.h
// describes. A mask covers 32 candidates, so longer rows take further rounds of filtering, but one
// round is nearly always enough.
#ifdef WITH_TILES

// One thread's queue. An entry has two uses. Before filtering, it is the range of a row's
// candidates. Afterwards `end` is a mask, whose bit b is set if particle `begin + b` survived. A
// thread's entries lie GROUP_THREADS apart, which avoids bank conflicts.
typedef struct {
    IN_GROUP Range* first;
    IN_GROUP Range* next;
    Range current;
    uint count;
    uint longest;  // The most candidates that any row has from this round on.
} Queue;

KERNEL_FUNCTION Queue queue_in(IN_GROUP Chunk* memory, uint item) {
    IN_GROUP Range* const first = (IN_GROUP Range*)memory + item % GROUP_THREADS;
    const Queue queue = {first, first, {0, 0}, 0, 0};
    return queue;
}

// True if some row needs another round.
KERNEL_FUNCTION bool goes_on(Queue queue) { return queue.longest > 32; }

// Keys are loaded in aligned groups of four, so a row's first mask starts at a multiple of four.
KERNEL_FUNCTION uint first_of(Range row) { return row.begin & ~3U; }

// Returns what is left of a row at the start of a round, and notes its length in the queue.
KERNEL_FUNCTION Range from_round(Queue* queue, Range row, uint round) {
    if (round > 0) row.begin = first_of(row) + 32 * round;
    const uint length = row.end - first_of(row);
    if ((int)length > (int)queue->longest) queue->longest = length;
    return row;
}

// Shifts eight keys' results into the mask, last key first, so that bit order matches index order.
KERNEL_FUNCTION uint filter_down(uint mask, GLOBAL const FourKeys* keys, uint centre) {
    const FourKeys low = keys[0], high = keys[1];
    const FourKeys first = {high.d, high.c, high.b, high.a}, second = {low.d, low.c, low.b, low.a};
    return filter_four(filter_four(mask, first, centre), second, centre);
}

// Filters the first mask's worth of a row's candidates, and returns them as a queue entry.
KERNEL_FUNCTION Range filtered(Range row, GLOBAL const uint* keys, uint centre) {
    Range entry = {first_of(row), 0};
    if (row.begin >= row.end) return entry;
    GLOBAL const FourKeys* const fours = (GLOBAL const FourKeys*)keys + row.begin / 4;
    const uint count = row.end - entry.begin < 32 ? row.end - entry.begin : 32;
    if (count > 16) {
        if (count > 24) entry.end = filter_down(0, fours + 6, centre);
        entry.end = filter_down(entry.end, fours + 4, centre);
    }
    entry.end = filter_down(filter_down(entry.end, fours + 2, centre), fours, centre) &
                0xffffffffU >> (32 - count) & 0xffffffffU << (row.begin & 3U);
    return entry;
}

KERNEL_FUNCTION void enqueue(Queue* queue, Range entry) {
    if (entry.end != 0) {
        *queue->next = entry;
        queue->next += GROUP_THREADS;
    }
    queue->count += (uint)popcount(entry.end);
}

KERNEL_FUNCTION uint dequeue(Queue* queue) {
    if (queue->current.end == 0) {
        queue->current = *queue->next;
        queue->next += GROUP_THREADS;
    }
    return queue->current.begin + take_bit(&queue->current.end);
}

// It gives 0, so that it can start a loop.
KERNEL_FUNCTION uint rewind_queue(Queue* queue) {
    queue->next = queue->first;
    return 0;
}

// Runs its body for each survivor `j`, and leaves the queue empty.
// NOLINTBEGIN(bugprone-macro-parentheses): `unrolling` is a pragma.
#define FOR_EACH_QUEUED(j, queue, unrolling)                            \
    unrolling for (uint j = rewind_queue(&(queue));                     \
                   (queue).count > 0 ? ((j) = dequeue(&(queue)), true)  \
                                     : (rewind_queue(&(queue)), false); \
                   --(queue).count)
// NOLINTEND(bugprone-macro-parentheses)

// The candidates in outer row number `row`. The border of the 5 x 5 rows has four sides of three
// rows, numbered 0 to 11, and four corners. Of two opposite corners only the nearer can be in
// reach, so rows 12 and 13 are the nearer corner on each diagonal.
KERNEL_FUNCTION Range outer_row(Grid grid, GLOBAL const uint* starts, SearchOrigin origin,
                                int row) {
    const real width_y = (real)grid.y.width, width_z = (real)grid.z.width;
    const int sign = row & 1 ? -1 : 1;
    int y = row < 6 ? 2 * sign : (row - 6) / 2 - 1;
    int z = row < 6 ? row / 2 - 1 : 2 * sign;
    if (row >= 12) {
        const Vec3 inside = origin.locus.inside;
        const real leaning =
            (inside.y - width_y / 2) * width_y + (real)sign * (inside.z - width_z / 2) * width_z;
        y = leaning > 0 ? 2 : -2;
        z = sign * y;
    }
    return particles_beside(grid, starts, origin,
                            cells_within(grid, origin, half_chord_past(grid, row >= 12 ? 2 : 1)), y,
                            z);
}

// The density pass saves the outer rows' masks in `kept_a` to `kept_f`, so that the pressure pass
// need not filter again. A thread that needs more than one round saves this value as its last mask.
// If a real mask has the same value, the rows are filtered again, which is harmless.
#define NOT_KEPT 0xffffffffU

// Fills the queue with the first round of the outer rows, and saves their masks. Only the loop that
// filters has a long body, so it alone is not unrolled.
KERNEL_FUNCTION void filter_outer_rows(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                       GLOBAL const uint* keys, SearchOrigin origin,
                                       const PassData* in, uint item) {
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) queue->first[row * GROUP_THREADS] =
        from_round(queue, outer_row(grid, starts, origin, row), 0);
    const uint centre = keys[item];  // The compiler would work out key_of() again at every use.
    ROLLED for (int row = 0; row < OUTER_ROWS * GROUP_THREADS; row += GROUP_THREADS)
        queue->first[row] = filtered(queue->first[row], keys, centre);
    uint masks[OUTER_ROWS];
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) {
        const Range entry = queue->first[row * GROUP_THREADS];
        masks[row] = entry.end;
        enqueue(queue, entry);
    }
    const FourMasks a = {masks[0], masks[1], masks[2], masks[3]},
                    b = {masks[4], masks[5], masks[6], masks[7]};
    const ThreeMasks c = {masks[8], masks[9], masks[10]};
    in->kept_a[item] = a;
    in->kept_b[item] = b;
    in->kept_c[item] = c;
    in->kept_d[item] = masks[11];
    in->kept_e[item] = masks[12];
    in->kept_f[item] = goes_on(*queue) ? NOT_KEPT : masks[13];
}

// Fills the queue from the masks that the density pass saved. Returns false if those are
// incomplete, and the caller must then reset the queue and filter from round 0.
KERNEL_FUNCTION bool recall_outer_rows(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                       SearchOrigin origin, const PassData* in, uint item) {
    const FourMasks a = in->kept_a[item], b = in->kept_b[item];
    const ThreeMasks c = in->kept_c[item];
    const uint masks[OUTER_ROWS] = {a.a,
                                    a.b,
                                    a.c,
                                    a.d,
                                    b.a,
                                    b.b,
                                    b.c,
                                    b.d,
                                    c.a,
                                    c.b,
                                    c.c,
                                    in->kept_d[item],
                                    in->kept_e[item],
                                    in->kept_f[item]};
    Range entries[OUTER_ROWS];
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) {
        entries[row].begin = first_of(outer_row(grid, starts, origin, row));
        entries[row].end = masks[row];
    }
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) enqueue(queue, entries[row]);
    return masks[OUTER_ROWS - 1] != NOT_KEPT;
}

KERNEL_FUNCTION void filter_outer_rows_further(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                               GLOBAL const uint* keys, SearchOrigin origin,
                                               uint round) {
    queue->longest = 0;
    ROLLED for (int row = 0; row < OUTER_ROWS; ++row) {
        const Range rest = from_round(queue, outer_row(grid, starts, origin, row), round);
        enqueue(queue, filtered(rest, keys, key_of(origin.locus.position)));
    }
}
#endif
