// What follows each pass over the pairs. Most particles end a pass as soon as they have their sum.
// Those near a wall or the moving boundary, whose kernels run at the same time, put that sum
// `apart` and end it in a kernel that comes after both.

// If `alone`, nothing else acts on the fluid: the accumulator has not been cleared, and the second
// pass also gives the second half of the kick.
#define ENDING_PARAMETERS                                                                   \
    Work work, Grid grid, SphConstants sph, GLOBAL Clock *clock, GLOBAL const uint *starts, \
        GLOBAL const uint *cells, GLOBAL Position *positions, GLOBAL Vec4 *motions,         \
        GLOBAL const Tag *tags, GLOBAL Vec4 *forces, GLOBAL Vec3 *apart,                    \
        GLOBAL const uchar *near_walls, GLOBAL const uchar *near_boundary, int alone

#define END_EXCHANGE_PARAMETERS                                               \
    ENDING_PARAMETERS, GLOBAL const Fluid *fluids, GLOBAL FluidState *states, \
        GLOBAL const Vec3 *gravity FOR_TWINS
#define END_PUSH_PARAMETERS ENDING_PARAMETERS, Vec3 gravity, real speed_limit

#define ENDS_LATE(cell) ((near_walls[cell] | near_boundary[cell]) != 0)

// The fluid is listed in runs of this many particles, of which any is near another layer.
#define LISTED_RUN 8

typedef struct {
    uint near_runs, wet_samples;
} ListLengths;

#define NEAR_RUN_PARAMETERS GLOBAL const ListLengths *lengths, GLOBAL const uint *near_runs

// If a boundary `moves`, the particles that are near it have `felt` something of it.
#define LATE_PARAMETERS NEAR_RUN_PARAMETERS, int moves, GLOBAL const Vec4 *felt

// The particle at a place in the list; NO_CELL past the end.
KERNEL_FUNCTION uint particle_at(uint place, NEAR_RUN_PARAMETERS) {
    if (place / LISTED_RUN >= lengths->near_runs) return NO_CELL;
    return near_runs[place / LISTED_RUN] * LISTED_RUN + place % LISTED_RUN;
}

// The work of sph_compress. It gives the new compression, which neighbours must not see yet.
KERNEL_FUNCTION real end_exchange(SphConstants sph, GLOBAL Clock* clock, Fluid fluid, Tag tag,
                                  Vec4 sum, real compression, GLOBAL Vec4* force,
                                  GLOBAL Position* position, GLOBAL FluidState* state) {
    sum.w = compression_rate(sph, fluid, tag, sum.w);
    *force = sum;
    compression = compressed(sph, compression, sum.w, clock->time_step);
    position->w = settle_pressure(sph, clock, fluid, tag, compression, state);
    return compression;
}

// The squeeze waits in the position's w.
KERNEL void team_end_exchange(END_EXCHANGE_PARAMETERS, LATE_PARAMETERS) {
    FOR_EACH(place) {
        const uint i = particle_at(place, lengths, near_runs);
        if (i >= starts[grid.cell_count] || !ENDS_LATE(cells[i])) continue;
        Vec4 sum = vec4(apart[i], positions[i].w);
        if (!alone || near_walls[cells[i]]) sum = plus4(forces[i], sum);
        if (moves && near_boundary[cells[i]]) sum = plus4(sum, felt[i]);
        motions[i].w = end_exchange(sph, clock, fluids[0], tags[i], sum, motions[i].w, forces + i,
                                    positions + i, states + i);
    }
}

// The work of finish_kick.
KERNEL_FUNCTION Vec4 kicked_alone(GLOBAL Clock* clock, Vec3 gravity, real speed_limit, Tag tag,
                                  Vec4 force, Vec4 motion) {
    Peaks peaks = {0, 0};
    motion = kicked(motion, acceleration_of(force, tag, gravity), clock->time_step, speed_limit,
                    tag.id, clock, &peaks);
    report_peaks(clock, peaks);
    return motion;
}

KERNEL void team_end_push(END_PUSH_PARAMETERS, LATE_PARAMETERS) {
    FOR_EACH(place) {
        const uint i = particle_at(place, lengths, near_runs);
        if (i >= starts[grid.cell_count] || !ENDS_LATE(cells[i])) continue;
        Vec4 force = plus4(forces[i], vec4(apart[i], 0));
        if (moves && near_boundary[cells[i]]) force = plus4(force, felt[i]);
        forces[i] = force;
        if (alone)
            motions[i] = kicked_alone(clock, gravity, speed_limit, tags[i], force, motions[i]);
    }
    (void)sph;
    (void)positions;
}
