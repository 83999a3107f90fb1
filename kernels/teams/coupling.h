// The work of the gathers of sph_coupling.h. The fluid's accumulator is busy while these run, so
// they set `forces`, a second one, for the particles that are near. The passes' endings add it.

TEAM_KERNEL void team_boundary_squeeze(SPH_BOUNDARY_SQUEEZE_PARAMETERS, NEAR_RUN_PARAMETERS) {
    TEAM_MEMORY(memory);
    const real half_step = sph.half_step * clock->time_step;
    const uint listed = lengths->near_runs * LISTED_RUN;
    FOR_EACH_TURN(thread, listed) {
        const Share share =
            share_of_fluid(thread, lengths, near_runs, starts[grid.cell_count], cells, near);
        const uint i = share.item;
        real sum = 0;
        if (i != NO_CELL) {
            const Seat seat = seat_of(grid, positions[i], cells[i]);
            const Vec3 velocity = xyz(motions[i]);
            Queue queue = queue_in(memory, thread);
            FOR_EACH_FILLING(queue, grid, layer_starts, layer_keys, seat, share) {
                FOR_EACH_QUEUED(s, queue, TWO_AT_ONCE) {
                    const Position other = layer_positions[s];
                    sum = add_boundary_squeeze(sum, offset_to(seat.locus.position, other), other.w,
                                               minus(xyz(layer_motions[s]), velocity), half_step);
                }
            }
        }
        sum = joined(memory, thread, vec4(vec3(0, 0, 0), sum)).w;
        if (leads(share)) forces[i] = vec4(vec3(0, 0, 0), sum / size_of(fluids[0], tags[i]));
    }
}

TEAM_KERNEL void team_boundary_pressure(SPH_BOUNDARY_PRESSURE_PARAMETERS) {
    TEAM_MEMORY(memory);
    const uint listed = layer_starts[grid.cell_count];
    FOR_EACH_TURN(thread, listed) {
        const Share share = share_of_all(thread, listed);
        const uint s = share.item;
        Vec3 sum = vec3(0, 0, 0);
        if (s != NO_CELL) {
            sum = extrapolate_share(queue_in(memory, thread), share, grid, starts, keys, positions,
                                    states, seat_of(grid, layer_positions[s], layer_cells[s]),
                                    plus(*gravity, xyz(samples[s].head)));
        }
        sum = xyz(joined(memory, thread, vec4(sum, 0)));
        if (leads(share)) pressures[layer_tags[s].id] = samples[s].head.w = wall_pressure_of(sum);
    }
}

TEAM_KERNEL void team_boundary_push(SPH_BOUNDARY_PUSH_PARAMETERS, NEAR_RUN_PARAMETERS) {
    TEAM_MEMORY(memory);
    const uint listed = lengths->near_runs * LISTED_RUN;
    FOR_EACH_TURN(thread, listed) {
        const Share share =
            share_of_fluid(thread, lengths, near_runs, starts[grid.cell_count], cells, near);
        const uint i = share.item;
        Vec3 sum = vec3(0, 0, 0);
        if (i != NO_CELL) {
            const Seat seat = seat_of(grid, positions[i], cells[i]);
            const Bather own = bather_of(fluids[0], tags[i], motions[i], states[i]);
            Queue queue = queue_in(memory, thread);
            FOR_EACH_FILLING(queue, grid, layer_starts, layer_keys, seat, share) {
                FOR_EACH_QUEUED(s, queue, ROLLED) {
                    const Position other = layer_positions[s];
                    const Vec3 offset = offset_to(seat.locus.position, other);
                    if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
                    sum = plus(
                        sum, boundary_force(sph, *gravity, boundary, own, offset, other.w,
                                            layer_motions[s], samples[s].wall, samples[s].head.w));
                }
            }
        }
        const Vec4 force = joined(memory, thread, vec4(sum, 0));
        if (leads(share)) forces[i] = force;
    }
}

TEAM_KERNEL void team_boundary_load(SPH_BOUNDARY_LOAD_PARAMETERS) {
    TEAM_MEMORY(memory);
    const uint listed = layer_starts[grid.cell_count];
    FOR_EACH_TURN(thread, listed) {
        Share share = share_of_all(thread, listed);
        if (share.item != NO_CELL && layer_tags[share.item].id < first_id) share.item = NO_CELL;
        const uint s = share.item;
        Vec3 sum = vec3(0, 0, 0);
        if (s != NO_CELL) {
            const Position position = layer_positions[s];
            const Seat seat = seat_of(grid, position, layer_cells[s]);
            const BoundarySample sample = samples[s];
            const Vec4 motion = layer_motions[s];
            Queue queue = queue_in(memory, thread);
            FOR_EACH_FILLING(queue, grid, starts, keys, seat, share) {
                FOR_EACH_QUEUED(j, queue, ROLLED) {
                    const Vec3 offset = offset_to(positions[j], position);
                    if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
                    const Bather other = bather_of(fluids[0], tags[j], motions[j], states[j]);
                    sum =
                        minus(sum, boundary_force(sph, *gravity, boundary, other, offset,
                                                  position.w, motion, sample.wall, sample.head.w));
                }
            }
        }
        const Vec4 load = joined(memory, thread, vec4(sum, 0));
        if (leads(share)) loads[layer_tags[s].id] = load;
    }
}
