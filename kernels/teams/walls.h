// The work of the kernels of sph_walls.h. Few particles have any neighbour in the other layer, but
// those take long. So they are listed first, and four threads share the 25 rows of each. A list's
// order varies, and changes no result.
#define HELPERS 4
#define ROWS_OF_HELPER 7

// Where the helpers' sums lie in the team's memory, after the queues.
#define SUMS_AT (ROWS_OF_HELPER * TEAM / 2)

KERNEL void team_list_near(Work work, uint cell_count, GLOBAL const uint* starts,
                           GLOBAL const uint* cells, GLOBAL const uchar* near,
                           GLOBAL ListLengths* lengths, GLOBAL uint* near_runs) {
    const uint live = starts[cell_count];
    FOR_EACH(run) {
        if (run * LISTED_RUN >= live) continue;
        uint any_near = 0;
        UNROLLED for (uint k = 0; k < LISTED_RUN; ++k) {
            const uint i = run * LISTED_RUN + k;
            any_near |= near[cells[i < live ? i : live - 1]];
        }
        if (any_near != 0) near_runs[fetch_increment(&lengths->near_runs)] = run;
    }
}

// A dry sample has no pressure.
KERNEL void team_list_wet(Work work, Grid grid, GLOBAL const uint* starts,
                          GLOBAL const uint* wall_cells, GLOBAL const Position* wall_positions,
                          GLOBAL real* wall_pressures, GLOBAL ListLengths* lengths,
                          GLOBAL uint* wet_samples) {
    FOR_EACH(i) {
        const Seat seat = seat_of(grid, wall_positions[i], wall_cells[i]);
        const Range cells = cells_within(grid, seat, RADIUS_TICKS);
        uint wet = 0;
        UNROLLED for (int row = 0; row < 25; ++row) {
            const Range fluid =
                particles_beside(grid, starts, seat, cells, row % 5 - 2, row / 5 - 2);
            wet |= fluid.begin ^ fluid.end;
        }
        wall_pressures[i] = 0;
        if (wet != 0) wet_samples[fetch_increment(&lengths->wet_samples)] = i;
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

KERNEL_FUNCTION Share share_of_fluid(uint thread, GLOBAL const ListLengths* lengths,
                                     GLOBAL const uint* near_runs, uint live,
                                     GLOBAL const uint* cells, GLOBAL const uchar* near) {
    const uint i = particle_at(thread / HELPERS, 1, lengths, near_runs);
    const Share share = {i < live && near[cells[i]] ? i : NO_CELL, thread % HELPERS};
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

#define TEAM_WALL_PARAMETERS \
    SPH_WALL_PARAMETERS, GLOBAL const ListLengths *lengths, GLOBAL const uint *near_runs

// If `alone`, the accumulator has not been cleared, and this sets it for the particles near a wall.
TEAM_KERNEL void team_wall_exchange(TEAM_WALL_PARAMETERS, GLOBAL const Clock* clock,
                                    GLOBAL const WallSample* walls, int alone) {
    TEAM_MEMORY(memory);
    const uint listed = lengths->near_runs * LISTED_RUN;
    FOR_EACH_TURN(thread, listed) {
        const Share share =
            share_of_fluid(thread, lengths, near_runs, starts[grid.cell_count], cells, near);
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
                    add_wall_exchange(&sum, sph, own, offset_to(position, wall), wall.w, walls[j]);
                }
            }
        }
        const Vec4 force = joined(memory, thread, vec4(sum.force, sum.squeeze));
        if (leads(share)) forces[i] = alone ? force : plus4(forces[i], force);
    }
}

TEAM_KERNEL void team_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS, GLOBAL const ListLengths* lengths,
                                    GLOBAL const uint* wet_samples) {
    TEAM_MEMORY(memory);
    const uint listed = lengths->wet_samples;
    FOR_EACH_TURN(thread, listed) {
        const Share share = {thread / HELPERS < listed ? wet_samples[thread / HELPERS] : NO_CELL,
                             thread % HELPERS};
        const uint i = share.item;
        Vec3 sum = vec3(0, 0, 0);
        if (i != NO_CELL) {
            const Vec3 head = *gravity;
            const Position position = wall_positions[i];
            const Seat seat = seat_of(grid, position, wall_cells[i]);
            Queue queue = queue_in(memory, thread);
            FOR_EACH_FILLING(queue, grid, starts, keys, seat, share) {
                FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE)
                sum = add_extrapolation(sum, head, offset_to(position, positions[j]), states[j]);
            }
        }
        sum = xyz(joined(memory, thread, vec4(sum, 0)));
        if (leads(share)) wall_pressures[i] = wall_pressure_of(sum);
    }
}

TEAM_KERNEL void team_wall_push(TEAM_WALL_PARAMETERS, GLOBAL const real* wall_pressures,
                                GLOBAL const FluidState* states) {
    TEAM_MEMORY(memory);
    const uint listed = lengths->near_runs * LISTED_RUN;
    FOR_EACH_TURN(thread, listed) {
        const Share share =
            share_of_fluid(thread, lengths, near_runs, starts[grid.cell_count], cells, near);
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
        if (leads(share)) {
            const real volume = volume_of(fluids[0], tags[i], motions[i].w);
            forces[i] = plus4(forces[i], vec4(scale(sum, sph.push * volume), 0));
        }
    }
}
