// The work of the kernels of sph_walls.h.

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

#define TEAM_WALL_PARAMETERS SPH_WALL_PARAMETERS, NEAR_RUN_PARAMETERS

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

// A helper's part of the pressure at a sample.
KERNEL_FUNCTION Vec3 extrapolate_share(Queue queue, Share share, Grid grid,
                                       GLOBAL const uint* starts, GLOBAL const uint* keys,
                                       GLOBAL const Position* positions,
                                       GLOBAL const FluidState* states, Seat seat, Vec3 head) {
    Vec3 sum = vec3(0, 0, 0);
    FOR_EACH_FILLING(queue, grid, starts, keys, seat, share) {
        FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE)
        sum = add_extrapolation(sum, head, offset_to(seat.locus.position, positions[j]), states[j]);
    }
    return sum;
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
            sum = extrapolate_share(queue_in(memory, thread), share, grid, starts, keys, positions,
                                    states, seat_of(grid, wall_positions[i], wall_cells[i]),
                                    *gravity);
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
