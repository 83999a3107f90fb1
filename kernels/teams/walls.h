// The work of the kernels of sph_walls.h. Few particles have any neighbour in the other layer, but
// those take long. So a team lists the ones that do, and four threads share the 25 rows of each.
#define HELPERS 4
#define ROWS_OF_HELPER 7

// Where the list and the helpers' sums lie in the team's memory, after the queues.
#define SUMS_AT (ROWS_OF_HELPER * TEAM / 2)
#define LIST_AT (SUMS_AT + TEAM)

// A launch may have fewer threads than items, so as to leave room for the fluid's kernels.
#define FOR_EACH_TURN(thread)                                                   \
    ROLLED for (uint thread = TEAM_ITEM; (thread) - (thread) % TEAM < work.end; \
                (thread) += ALL_THREADS)

// One thread in `spread`, a power of two, brings a particle. A small launch is spread, to fill the
// device.
KERNEL_FUNCTION uint item_brought(uint thread, uint spread) {
    return (thread & (spread - 1)) == 0 ? thread >> popcount(spread - 1) : NO_CELL;
}

// Gives the length of the list. Its order varies, and changes no result.
KERNEL_FUNCTION uint list_wanted(IN_GROUP Vec4* memory, uint thread, uint item, bool wanted) {
    IN_GROUP uint* const list = (IN_GROUP uint*)(memory + LIST_AT);
    if (thread % TEAM == 0) list[TEAM] = 0;
    wait_for_team();
    if (wanted) list[fetch_increment(list + TEAM)] = item;
    wait_for_team();
    const uint count = list[TEAM];
    wait_for_team();
    return count;
}

KERNEL_FUNCTION uint list_near(IN_GROUP Vec4* memory, uint thread, uint spread, uint live,
                               GLOBAL const uint* cells, GLOBAL const uchar* near) {
    const uint brought = item_brought(thread, spread);
    return list_wanted(memory, thread, brought, brought < live && near[cells[brought]]);
}

// A thread's part in one listed particle.
typedef struct {
    uint item;  // NO_CELL past the end of the list
    uint helper;
} Share;

#define FOR_EACH_LISTING(done, count) \
    ROLLED for (uint done = 0; (done) < (count); (done) += TEAM / HELPERS)

KERNEL_FUNCTION Share share_of(IN_GROUP Vec4* memory, uint thread, uint done, uint count) {
    const uint place = done + thread % TEAM / HELPERS;
    const Share share = {place < count ? ((IN_GROUP uint*)(memory + LIST_AT))[place] : NO_CELL,
                         thread % HELPERS};
    return share;
}

KERNEL_FUNCTION bool leads(Share share) { return share.item != NO_CELL && share.helper == 0; }

// The helpers' sums, added in a fixed order.
KERNEL_FUNCTION Vec4 joined(IN_GROUP Vec4* memory, uint thread, Vec4 sum) {
    IN_GROUP Vec4* const sums = memory + SUMS_AT + thread % TEAM;
    *sums = sum;
    wait_for_team();
    if (thread % HELPERS == 0) {
        UNROLLED for (int k = 1; k < HELPERS; ++k) sum = plus4(sum, sums[k]);
    }
    wait_for_team();
    return sum;
}

// Most rows are empty, so the queue first lists the others.
KERNEL_FUNCTION void sieve_share(Queue* queue, Grid grid, GLOBAL const uint* starts,
                                 GLOBAL const uint* keys, Seat seat, Share share, uint round) {
    const Range cells = cells_within(grid, seat, RADIUS_TICKS);
    Range rows[ROWS_OF_HELPER];
    UNROLLED for (uint k = 0; k < ROWS_OF_HELPER; ++k) {
        const uint row = share.helper + HELPERS * k;
        const int z = (int)(row * 13 / 64);  // row / 5
        rows[k] = particles_beside(grid, starts, seat, cells, (int)row - 5 * z - 2,
                                   row < 25 ? z - 2 : grid.z.cells);
    }
    IN_GROUP Range* end = queue->first;
    UNROLLED for (uint k = 0; k < ROWS_OF_HELPER; ++k) {
        if (rows[k].begin < rows[k].end) {
            *end = rows[k];
            end += TEAM;
        }
    }
    queue->longest = 0;
    const uint centre = key_of(seat.locus.position);
    ROLLED for (IN_GROUP const Range* listed = queue->first; listed < end; listed += TEAM)
        enqueue(queue, sieved(from_round(queue, *listed, round), keys, centre));
}

// Runs the block that follows whenever the queue has been filled.
#define FOR_EACH_FILLING(queue, grid, starts, keys, seat, share)                       \
    ROLLED for (uint round = 0;                                                        \
                (round == 0 || goes_on(queue)) &&                                      \
                (sieve_share(&(queue), grid, starts, keys, seat, share, round), true); \
                ++round)

#define TEAM_WALL_PARAMETERS SPH_WALL_PARAMETERS, uint spread

// If `alone`, the accumulator has not been cleared, and this sets it for the particles near a wall.
TEAM_KERNEL void team_wall_exchange(TEAM_WALL_PARAMETERS, GLOBAL const Clock* clock,
                                    GLOBAL const WallSample* walls, int alone) {
    TEAM_MEMORY(memory);
    FOR_EACH_TURN(thread) {
        const uint count = list_near(memory, thread, spread, starts[grid.cell_count], cells, near);
        FOR_EACH_LISTING(done, count) {
            const Share share = share_of(memory, thread, done, count);
            const uint i = share.item;
            Exchange sum = no_exchange();
            if (i != NO_CELL) {
                const Position position = positions[i];
                const Seat seat = seat_of(grid, position, cells[i]);
                const WallVisitor own =
                    visitor_of(sph, fluids[0], tags[i], motions[i], clock->time_step);
                Queue queue = queue_in(memory, thread);
                FOR_EACH_FILLING(queue, grid, wall_starts, wall_keys, seat, share) {
                    FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE) {
                        const Position wall = wall_positions[j];
                        add_wall_exchange(&sum, sph, own, offset_to(position, wall), wall.w,
                                          walls[j]);
                    }
                }
            }
            const Vec4 force = joined(memory, thread, vec4(sum.force, sum.squeeze));
            if (leads(share)) forces[i] = alone ? force : plus4(forces[i], force);
        }
    }
}

KERNEL_FUNCTION bool any_within_reach(Grid grid, GLOBAL const uint* starts, Seat seat) {
    const Range cells = cells_within(grid, seat, RADIUS_TICKS);
    uint found = 0;
    UNROLLED for (int row = 0; row < 25; ++row) {
        const Range candidates =
            particles_beside(grid, starts, seat, cells, row % 5 - 2, row / 5 - 2);
        found |= candidates.begin ^ candidates.end;
    }
    return found != 0;
}

TEAM_KERNEL void team_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS, uint spread) {
    TEAM_MEMORY(memory);
    FOR_EACH_TURN(thread) {
        const uint brought = item_brought(thread, spread);
        bool wet = false;
        if (brought < work.end / spread) {
            wet = any_within_reach(grid, starts,
                                   seat_of(grid, wall_positions[brought], wall_cells[brought]));
            if (!wet) wall_pressures[brought] = 0;
        }
        const uint count = list_wanted(memory, thread, brought, wet);
        FOR_EACH_LISTING(done, count) {
            const Share share = share_of(memory, thread, done, count);
            const uint i = share.item;
            Vec3 sum = vec3(0, 0, 0);
            if (i != NO_CELL) {
                const Vec3 head = *gravity;
                const Position position = wall_positions[i];
                const Seat seat = seat_of(grid, position, wall_cells[i]);
                Queue queue = queue_in(memory, thread);
                FOR_EACH_FILLING(queue, grid, starts, keys, seat, share) {
                    FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE)
                    sum =
                        add_extrapolation(sum, head, offset_to(position, positions[j]), states[j]);
                }
            }
            sum = xyz(joined(memory, thread, vec4(sum, 0)));
            if (leads(share)) wall_pressures[i] = wall_pressure_of(sum);
        }
    }
}

TEAM_KERNEL void team_wall_push(TEAM_WALL_PARAMETERS, GLOBAL const real* wall_pressures,
                                GLOBAL const FluidState* states) {
    TEAM_MEMORY(memory);
    FOR_EACH_TURN(thread) {
        const uint count = list_near(memory, thread, spread, starts[grid.cell_count], cells, near);
        FOR_EACH_LISTING(done, count) {
            const Share share = share_of(memory, thread, done, count);
            const uint i = share.item;
            Vec3 sum = vec3(0, 0, 0);
            if (i != NO_CELL) {
                const Position position = positions[i];
                const Seat seat = seat_of(grid, position, cells[i]);
                const real pressure = states[i].pressure;
                Queue queue = queue_in(memory, thread);
                FOR_EACH_FILLING(queue, grid, wall_starts, wall_keys, seat, share) {
                    FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE) {
                        const Position wall = wall_positions[j];
                        sum = add_wall_push(sum, offset_to(position, wall), pressure, wall.w,
                                            wall_pressures[j]);
                    }
                }
            }
            sum = xyz(joined(memory, thread, vec4(sum, 0)));
            if (leads(share))
                forces[i] = plus4(
                    forces[i],
                    vec4(scale(sum, sph.push * volume_of(fluids[0], tags[i], motions[i].w)), 0));
        }
    }
}
