// The walk between two layers. Few particles have any neighbour in the other layer, but those take
// long. So they are listed first, and two threads share the 25 rows of each: four waste more on
// uneven shares, and one leaves a small scene waiting. A list's order varies, and changes no
// result.
#define HELPERS 2
#define ROWS_OF_HELPER (24 / HELPERS + 1)

KERNEL void team_list_near(Work work, uint cell_count, GLOBAL const uint* starts,
                           GLOBAL const uint* cells, GLOBAL const uchar* near,
                           GLOBAL const uchar* also_near, GLOBAL ListLengths* lengths,
                           GLOBAL uint* near_runs) {
    const uint live = starts[cell_count];
    FOR_EACH(run) {
        if (run * LISTED_RUN >= live) continue;
        uint any_near = 0;
        UNROLLED for (uint k = 0; k < LISTED_RUN; ++k) {
            const uint i = run * LISTED_RUN + k;
            const uint cell = cells[i < live ? i : live - 1];
            any_near |= near[cell] | also_near[cell];
        }
        if (any_near != 0) near_runs[fetch_increment(&lengths->near_runs)] = run;
    }
}

// A thread's part in one listed particle.
typedef struct {
    uint item;  // NO_CELL if it has none
    uint helper;
} Share;

// The whole team takes each turn, since it waits for all of its threads.
#define FOR_EACH_TURN(thread, listed)                                                       \
    ROLLED for (uint thread = TEAM_ITEM; ((thread) - (thread) % TEAM) / HELPERS < (listed); \
                (thread) += ALL_THREADS)

KERNEL_FUNCTION Share share_of_fluid(uint thread, NEAR_RUN_PARAMETERS, uint live,
                                     GLOBAL const uint* cells, GLOBAL const uchar* near) {
    const uint i = particle_at(thread / HELPERS, lengths, near_runs);
    const Share share = {i < live && near[cells[i]] ? i : NO_CELL, thread % HELPERS};
    return share;
}

KERNEL_FUNCTION Share share_of_all(uint thread, uint count) {
    const Share share = {thread / HELPERS < count ? thread / HELPERS : NO_CELL, thread % HELPERS};
    return share;
}

KERNEL_FUNCTION bool leads(Share share) { return share.item != NO_CELL && share.helper == 0; }

// The helpers' sums, added in a fixed order.
KERNEL_FUNCTION Vec4 joined(IN_GROUP Vec4* memory, uint thread, Vec4 sum) {
    IN_GROUP Vec4* const sums = memory + thread % TEAM;
    wait_for_team();
    *sums = sum;
    wait_for_team();
    if (thread % HELPERS == 0) {
        UNROLLED for (int k = 1; k < HELPERS; ++k) sum = plus4(sum, sums[k]);
    }
    wait_for_team();
    return sum;
}

// Bit 5 z + y is set for the inner rows.
#define INNER_OF_25 0x739c0U

// What a helper has still to sieve.
typedef struct {
    Range inner, outer;  // the cells of such a row, as they lie in the seat's own
    uint rows;           // as bits
    Range pending;
} Walk;

KERNEL_FUNCTION Range cells_of_row(Walk walk, uint row) {
    return (INNER_OF_25 >> row & 1U) != 0 ? walk.inner : walk.outer;
}

// row / 5 for the 25 rows, in fewer instructions.
KERNEL_FUNCTION int fifth_of(uint row) { return (int)(row * 13 / 64); }

// Most rows are empty, and are left out.
KERNEL_FUNCTION Walk start_walk(Grid grid, GLOBAL const uint* starts, Seat seat, Share share) {
    Walk walk = {cells_within(grid, seat, RADIUS_TICKS),
                 cells_within(grid, seat, half_chord_past(grid, 1)),
                 0,
                 {0, 0}};
    UNROLLED for (uint k = 0; k < ROWS_OF_HELPER; ++k) {
        const uint row = share.helper + HELPERS * k;
        const int z = fifth_of(row);
        const Range found = particles_beside(grid, starts, seat, cells_of_row(walk, row),
                                             (int)row - 5 * z - 2, row < 25 ? z - 2 : grid.z.cells);
        if (found.begin < found.end) walk.rows |= 1U << row;
    }
    return walk;
}

KERNEL_FUNCTION bool walk_goes_on(Walk walk) {
    return walk.rows != 0 || walk.pending.begin < walk.pending.end;
}

// False if there was nothing more to sieve.
KERNEL_FUNCTION bool refill_from(Walk* walk, Queue* queue, Grid grid, GLOBAL const uint* starts,
                                 GLOBAL const uint* keys, uint centre) {
    if (!walk_goes_on(*walk)) return false;
    ROLLED
    do {
        if (walk->pending.begin >= walk->pending.end) {
            const uint row = take_bit(&walk->rows);
            const int z = fifth_of(row);
            walk->pending = particles_in(starts, cells_of_row(*walk, row),
                                         row_step(grid, (int)row - 5 * z - 2, z - 2));
        }
        enqueue(queue, sieved(walk->pending, keys, centre));
        walk->pending.begin = first_of(walk->pending) + 32;
    } while (walk_goes_on(*walk) && queue->next < queue->first + OUTER_ROWS * TEAM);
    return true;
}

// Runs the block that follows whenever the queue has been filled.
#define FOR_EACH_FILLING(queue, grid, starts, keys, seat, share)   \
    ROLLED for (Walk walk = start_walk(grid, starts, seat, share); \
                refill_from(&walk, &(queue), grid, starts, keys, key_of((seat).locus.position));)
