// The second pass over the pairs: the work of sph_push.

KERNEL_FUNCTION Vec3 add_particle_push(Vec3 sum, Position own, Position other) {
    return add_push(sum, offset_to(own, other), own.w + other.w);
}

KERNEL_FUNCTION Vec3 add_staged_push(Vec3 sum, IN_GROUP Vec4* memory, Stage stage, StagedRow row,
                                     uint first, uint item, GLOBAL const Position* positions,
                                     Vec4 own) {
    FOR_EACH_SLOT(slot, row, item) {
        const Position other = positions[particle_in(row, slot)];
        memory[SLOT_AT(slot)] = vec4(place_on(stage, row, slot, other), other.w);
    }
    wait_for_team();
    FOR_EACH_STAGED(slots, k, memory, stage, first) {
        const Vec4 other = slots[SLOT_AT(k)];
        sum = add_push(sum, minus(xyz(other), xyz(own)), own.w + other.w);
    }
    wait_for_team();
    return sum;
}

TEAM_KERNEL void team_push(END_PUSH_PARAMETERS, GLOBAL const uint* keys, KEPT_PARAMETERS) {
    TEAM_MEMORY(memory);
    const uint i = TEAM_ITEM;
    const uint live = starts[grid.cell_count];
    if (i >= live) return;
    const Position position = positions[i];
    const Seat seat = seat_of(grid, position, cells[i]);
    Vec3 sum = vec3(0, 0, 0);

    Queue queue = queue_in(memory, i);
    if (!recall_outer_rows(&queue, grid, starts, seat, KEPT, i)) {
        queue = queue_in(memory, i);
        sieve_outer_rows_further(&queue, grid, starts, keys, seat, 0);
    }
    ROLLED for (uint round = 1;; ++round) {
        FOR_EACH_QUEUED(j, queue, UNROLL_BY_FOUR)
        sum = add_particle_push(sum, position, positions[j]);
        if (!goes_on(queue)) break;
        sieve_outer_rows_further(&queue, grid, starts, keys, seat, round);
    }

    const Stage stage = set_stage(memory, grid, starts, cells, positions, seat, i, live);
    uint left = ALL_INNER_ROWS;
    if (stage.shared) {
        const Vec4 own = vec4(offset_to(stage.origin, position), position.w);
        left = 0;
        ROLLED for (uint index = 0; index < INNER_ROWS; ++index) {
            const StagedRow row = rows_in(memory)[index];
            if (row.count == 0) continue;
            if (!fits_stage(row, 2 * HALF_STAGE)) {
                left |= 1U << index;
                continue;
            }
            sum = add_staged_push(sum, memory, stage, row, first_slot(stage, row, starts), i,
                                  positions, own);
        }
        wait_for_team();
    }
    while (left != 0) {
        const Range row = take_inner_row(&left, grid, starts, seat);
        UNROLL_BY_FOUR for (uint j = row.begin; j < row.end; ++j) sum =
            add_particle_push(sum, position, positions[j]);
    }

    sum = scale(sum, sph.push);
    if (ENDS_LATE(seat.cell)) {
        apart[i] = sum;
        return;
    }
    const Vec4 force = plus4(forces[i], vec4(sum, 0));
    forces[i] = force;
    Vec4 motion = motions[i];
    motion.w = compressed(sph, motion.w, force.w, clock->time_step);
    motions[i] = alone ? kicked_alone(clock, gravity, speed_limit, tags[i], force, motion) : motion;
}
