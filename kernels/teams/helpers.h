// The walk between two layers. Few particles have any neighbour in the other layer, but those take
// long. So they are listed first, and four threads share the 25 rows of each. A list's
// order varies, and changes no result.
#define HELPERS 4
#define ROWS_OF_HELPER 7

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

// Most rows are empty, so the second half of the queue first lists the others. Many of those are a
// little over 32 long, so each may take two entries, and a round here is two of queues.h.
KERNEL_FUNCTION void sieve_share(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                 GLOBAL const uint* keys, Seat seat, Share share, uint round) {
    const Range inner = cells_within(grid, seat, RADIUS_TICKS);
    const Range outer = cells_within(grid, seat, half_chord_past(grid, 1));
    Range rows[ROWS_OF_HELPER];
    UNROLLED for (uint k = 0; k < ROWS_OF_HELPER; ++k) {
        const uint row = share.helper + HELPERS * k;
        const int z = (int)(row * 13 / 64);  // row / 5
        rows[k] =
            particles_beside(grid, starts, seat, (INNER_OF_25 >> row & 1U) != 0 ? inner : outer,
                             (int)row - 5 * z - 2, row < 25 ? z - 2 : grid.z.cells);
    }
    IN_GROUP Range* const list = queue->first + ROWS_OF_HELPER * TEAM;
    IN_GROUP Range* end = list;
    UNROLLED for (uint k = 0; k < ROWS_OF_HELPER; ++k) {
        if (rows[k].begin < rows[k].end) {
            *end = rows[k];
            end += TEAM;
        }
    }
    queue->longest = 0;
    const uint centre = key_of(seat.locus.position);
    ROLLED for (IN_GROUP const Range* listed = list; listed < end; listed += TEAM) {
        const Range row = from_round(queue, *listed, 2 * round);
        enqueue(queue, sieved(row, keys, centre));
        const Range rest = {first_of(row) + 32, row.end};
        enqueue(queue, sieved(rest, keys, centre));
    }
}

// Runs the block that follows whenever the queue has been filled.
#define FOR_EACH_FILLING(queue, grid, starts, keys, seat, share)                       \
    ROLLED for (uint round = 0;                                                        \
                (round == 0 || (queue).longest > 64) &&                                \
                (sieve_share(&(queue), grid, starts, keys, seat, share, round), true); \
                ++round)
