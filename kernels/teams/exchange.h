// The first pass over the pairs: the work of sph_exchange, for fluids that are all alike.

// What depends on a pair's offset, velocity and compression, but is summed with one weight.
typedef struct {
    real half_step;
    real diffusion;
    Vec3 hydrostatic;  // times the diffusion
} Spread;

KERNEL_FUNCTION real spread_of(Spread spread, Vec3 offset, Vec3 velocity, real compression) {
    const Vec3 still = spread.hydrostatic;
    return spread.half_step * dot3(velocity, velocity) +
           (spread.diffusion * compression - still.x * offset.x - still.y * offset.y -
            still.z * offset.z);
}

// An Exchange with its coefficients left to the end, and the diffusion in the squeeze.
typedef struct {
    Vec3 artificial, laminar;
    real squeeze;
} Tally;

KERNEL_FUNCTION void add_to_tally(Tally* tally, Vec3 offset, Vec3 velocity, real spread,
                                  real half_step) {
    const Separation apart = separation_of(offset);
    const real slope = cube(apart.falloff);
    const real receding = dot3(velocity, offset);
    tally->squeeze = add_closing(tally->squeeze, apart, spread, receding, half_step);
    tally->artificial =
        plus_scaled(tally->artificial, offset, -slope * approach_of(apart, receding));
    tally->laminar = plus_scaled(tally->laminar, velocity, slope);
}

KERNEL_FUNCTION void tally_particle(Tally* tally, Spread spread, Position position, Vec4 motion,
                                    Position other_position, Vec4 other) {
    const Vec3 offset = offset_to(position, other_position);
    const Vec3 velocity = minus(xyz(other), xyz(motion));
    add_to_tally(tally, offset, velocity, spread_of(spread, offset, velocity, other.w - motion.w),
                 spread.half_step);
}

// In each half of the stage, the motions follow the places.
#define MOTIONS_AT (HALF_STAGE / 2)

// The stage holds each particle's own spread. The difference of two is that of the pair, but for
// twice the half step times v·(u - v), whose sum the laminar term has found already.
KERNEL_FUNCTION void tally_staged_row(Tally* tally, Spread spread, IN_GROUP Vec4* memory,
                                      Stage stage, StagedRow row, uint first, uint item,
                                      GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                                      Vec4 own, Vec3 velocity) {
    FOR_EACH_SLOT(slot, row, item) {
        const uint j = particle_in(row, slot);
        const Vec3 place = place_on(stage, row, slot, positions[j]);
        const Vec4 motion = motions[j];
        memory[SLOT_AT(slot)] = vec4(place, spread_of(spread, place, xyz(motion), motion.w));
        memory[SLOT_AT(slot) + MOTIONS_AT] = motion;
    }
    wait_for_team();
    const real before = dot3(velocity, tally->laminar);
    FOR_EACH_STAGED(slots, k, memory, stage, first) {
        const Vec4 other = slots[SLOT_AT(k)];
        add_to_tally(tally, minus(xyz(other), xyz(own)),
                     minus(xyz(slots[SLOT_AT(k) + MOTIONS_AT]), velocity), other.w - own.w,
                     spread.half_step);
    }
    tally->squeeze -= 2 * spread.half_step * (dot3(velocity, tally->laminar) - before);
    wait_for_team();
}

// Neighbours are still reading the old compression, so team_push stores the new one.
TEAM_KERNEL void team_exchange(END_EXCHANGE_PARAMETERS, GLOBAL const uint* keys, KEPT_PARAMETERS) {
    TEAM_MEMORY(memory);
    const uint i = TEAM_ITEM;
    const uint live = starts[grid.cell_count];
    if (i >= live) return;
    const Position position = positions[i];
    const Vec4 motion = motions[i];
    const Seat seat = seat_of(grid, position, cells[i]);
    const Blend blend = blend_of(sph, *gravity, fluids[0], fluids[0]);
    const Spread spread = {sph.half_step * clock->time_step, sph.diffusion,
                           scale(blend.hydrostatic, sph.diffusion)};
    Tally tally = {{0, 0, 0}, {0, 0, 0}, 0};

    Queue queue = queue_in(memory, i);
    sieve_outer_rows(&queue, grid, starts, keys, seat, KEPT, i);
    ROLLED for (uint round = 1;; ++round) {
        FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE)
        tally_particle(&tally, spread, position, motion, positions[j], motions[j]);
        if (!goes_on(queue)) break;
        sieve_outer_rows_further(&queue, grid, starts, keys, seat, round);
    }

    const Stage stage = set_stage(memory, grid, starts, cells, positions, seat, i, live);
    uint left = ALL_INNER_ROWS;
    if (stage.shared) {
        const Vec3 place = offset_to(stage.origin, position);
        const Vec4 own = vec4(place, spread_of(spread, place, xyz(motion), motion.w));
        left = 0;
        ROLLED for (uint index = 0; index < INNER_ROWS; ++index) {
            const StagedRow row = rows_in(memory)[index];
            if (row.count == 0) continue;
            if (!fits_stage(row, HALF_STAGE)) {
                left |= 1U << index;
                continue;
            }
            tally_staged_row(&tally, spread, memory, stage, row, first_slot(stage, row, starts), i,
                             positions, motions, own, xyz(motion));
        }
        wait_for_team();
    }
    while (left != 0) {
        const Range row = take_inner_row(&left, grid, starts, seat);
        TWO_AT_ONCE for (uint j = row.begin; j < row.end; ++j)
            tally_particle(&tally, spread, position, motion, positions[j], motions[j]);
    }

    Vec4 sum =
        vec4(plus_scaled(scale(tally.artificial, blend.artificial), tally.laminar, blend.laminar),
             tally.squeeze);
    if (ENDS_LATE(seat.cell)) {
        apart[i] = xyz(sum);
        positions[i].w = sum.w;
        return;
    }
    if (!alone) sum = plus4(sum, forces[i]);
    end_exchange(sph, clock, fluids[0], tags[i], sum, motion.w, forces + i, positions + i,
                 states + i);
}
