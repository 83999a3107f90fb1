// Rows in which few candidates are neighbours: the outer ones of the 25 around a particle, and all
// those between the fluid and a wall. A thread sieves them into a queue of masks, as in sieve.h. A
// round takes 32 candidates from each row, and is nearly always the only one.

// An entry is first a row's candidates. Once that is sieved, bit b of its `end` stands for the
// particle `begin + b`. A thread's entries lie TEAM apart, so that a team meets no bank conflict.
typedef struct {
    IN_GROUP Range* first;
    IN_GROUP Range* next;
    Range current;
    uint count;
    uint longest;  // The most candidates that any row has from this round on.
} Queue;

KERNEL_FUNCTION Queue queue_in(IN_GROUP Vec4* memory, uint item) {
    IN_GROUP Range* const first = (IN_GROUP Range*)memory + item % TEAM;
    const Queue queue = {first, first, {0, 0}, 0, 0};
    return queue;
}

KERNEL_FUNCTION bool goes_on(Queue queue) { return queue.longest > 32; }

// Keys are read in fours, so the first round starts a little early.
KERNEL_FUNCTION uint first_of(Range row) { return row.begin & ~3U; }

KERNEL_FUNCTION Range from_round(Queue* queue, Range row, uint round) {
    if (round > 0) row.begin = first_of(row) + 32 * round;
    const uint length = row.end - first_of(row);
    if ((int)length > (int)queue->longest) queue->longest = length;
    return row;
}

KERNEL_FUNCTION uint sieve_down(uint mask, GLOBAL const FourKeys* keys, uint centre) {
    const FourKeys low = keys[0], high = keys[1];
    const FourKeys first = {high.d, high.c, high.b, high.a}, second = {low.d, low.c, low.b, low.a};
    return sieve_four(sieve_four(mask, first, centre), second, centre);
}

KERNEL_FUNCTION Range sieved(Range row, GLOBAL const uint* keys, uint centre) {
    Range entry = {first_of(row), 0};
    if (row.begin >= row.end) return entry;
    GLOBAL const FourKeys* const fours = (GLOBAL const FourKeys*)keys + row.begin / 4;
    const uint count = row.end - entry.begin < 32 ? row.end - entry.begin : 32;
    if (count > 16) {
        if (count > 24) entry.end = sieve_down(0, fours + 6, centre);
        entry.end = sieve_down(entry.end, fours + 4, centre);
    }
    entry.end = sieve_down(sieve_down(entry.end, fours + 2, centre), fours, centre) &
                0xffffffffU >> (32 - count) & 0xffffffffU << (row.begin & 3U);
    return entry;
}

KERNEL_FUNCTION void enqueue(Queue* queue, Range entry) {
    if (entry.end != 0) {
        *queue->next = entry;
        queue->next += TEAM;
    }
    queue->count += (uint)popcount(entry.end);
}

KERNEL_FUNCTION uint dequeue(Queue* queue) {
    if (queue->current.end == 0) {
        queue->current = *queue->next;
        queue->next += TEAM;
    }
    return queue->current.begin + take_bit(&queue->current.end);
}

// Runs its body for each survivor `j`, and leaves the queue empty.
// NOLINTBEGIN(bugprone-macro-parentheses): `unrolling` is a pragma.
#define FOR_EACH_QUEUED(j, queue, unrolling)                                              \
    (queue).next = (queue).first;                                                         \
    unrolling for (uint j = 0; (queue).count > 0 ? ((j) = dequeue(&(queue)), true)        \
                                                 : ((queue).next = (queue).first, false); \
                   --(queue).count)
// NOLINTEND(bugprone-macro-parentheses)

// The outer rows are four sides of three, and two corners: of two opposite corners, only the nearer
// can be in reach.
KERNEL_FUNCTION Range outer_row(Grid grid, GLOBAL const uint* starts, Seat seat, int row) {
    const real width_y = (real)grid.y.width, width_z = (real)grid.z.width;
    const int sign = row & 1 ? -1 : 1;
    int y = row < 6 ? 2 * sign : (row - 6) / 2 - 1;
    int z = row < 6 ? row / 2 - 1 : 2 * sign;
    if (row >= 12) {
        const Vec3 inside = seat.locus.inside;
        const real leaning =
            (inside.y - width_y / 2) * width_y + (real)sign * (inside.z - width_z / 2) * width_z;
        y = leaning > 0 ? 2 : -2;
        z = sign * y;
    }
    return particles_beside(grid, starts, seat,
                            cells_within(grid, seat, half_chord_past(grid, row >= 12 ? 2 : 1)), y,
                            z);
}

// The first pass over the pairs keeps the masks of the outer rows for the second. They fill the
// arrays that only the sort needs, and so take no memory of their own.
typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} FourMasks;

typedef struct {
    uint a, b, c;
} ThreeMasks;

#define KEPT_PARAMETERS                                                            \
    GLOBAL FourMasks *kept_a, GLOBAL FourMasks *kept_b, GLOBAL ThreeMasks *kept_c, \
        GLOBAL uint *kept_d, GLOBAL uint *kept_e, GLOBAL uint *kept_f
#define KEPT kept_a, kept_b, kept_c, kept_d, kept_e, kept_f

// The last mask of a thread that needs more than one round. A true one like it only costs time.
#define NOT_KEPT 0xffffffffU

// Only the middle loop is long, so it alone is left rolled.
KERNEL_FUNCTION void sieve_outer_rows(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                      GLOBAL const uint* keys, Seat seat, KEPT_PARAMETERS,
                                      uint item) {
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) queue->first[row * TEAM] =
        from_round(queue, outer_row(grid, starts, seat, row), 0);
    const uint centre = keys[item];  // The compiler would work out key_of() again at every use.
    ROLLED for (int row = 0; row < OUTER_ROWS * TEAM; row += TEAM) queue->first[row] =
        sieved(queue->first[row], keys, centre);
    uint masks[OUTER_ROWS];
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) {
        const Range entry = queue->first[row * TEAM];
        masks[row] = entry.end;
        enqueue(queue, entry);
    }
    const FourMasks a = {masks[0], masks[1], masks[2], masks[3]},
                    b = {masks[4], masks[5], masks[6], masks[7]};
    const ThreeMasks c = {masks[8], masks[9], masks[10]};
    kept_a[item] = a;
    kept_b[item] = b;
    kept_c[item] = c;
    kept_d[item] = masks[11];
    kept_e[item] = masks[12];
    kept_f[item] = goes_on(*queue) ? NOT_KEPT : masks[13];
}

// False if they must be sieved again, from the first round on.
KERNEL_FUNCTION bool recall_outer_rows(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                       Seat seat, KEPT_PARAMETERS, uint item) {
    const FourMasks a = kept_a[item], b = kept_b[item];
    const ThreeMasks c = kept_c[item];
    const uint masks[OUTER_ROWS] = {a.a, a.b, a.c, a.d, b.a,          b.b,          b.c,
                                    b.d, c.a, c.b, c.c, kept_d[item], kept_e[item], kept_f[item]};
    Range entries[OUTER_ROWS];
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) {
        entries[row].begin = first_of(outer_row(grid, starts, seat, row));
        entries[row].end = masks[row];
    }
    UNROLLED for (int row = 0; row < OUTER_ROWS; ++row) enqueue(queue, entries[row]);
    return masks[OUTER_ROWS - 1] != NOT_KEPT;
}

KERNEL_FUNCTION void sieve_outer_rows_further(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                              GLOBAL const uint* keys, Seat seat, uint round) {
    queue->longest = 0;
    ROLLED for (int row = 0; row < OUTER_ROWS; ++row) {
        const Range rest = from_round(queue, outer_row(grid, starts, seat, row), round);
        enqueue(queue, sieved(rest, keys, key_of(seat.locus.position)));
    }
}
