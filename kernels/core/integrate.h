// Velocity Verlet: half a kick and a drift, then new forces, then the other half of the kick.

// Moves a coordinate and gives its new cell, which is off the axis if the particle has left.
KERNEL_FUNCTION int move_along(Axis axis, int cell, fixed_point* coordinate, real units) {
    // The bound keeps the arithmetic defined for any input. So long a move is a fault anyway.
    const real bounded = lesser(greater(units, -16 * RADIUS_UNITS), 16 * RADIUS_UNITS);
    *coordinate += (fixed_point)(fixed_offset)round_nearest(bounded);
    const fixed_offset inside = units_into(axis, axis.first + cell, *coordinate);
    if (inside >= 0 && inside < axis.width) return cell;

    cell += (int)((inside < 0 ? inside - axis.width + 1 : inside) / axis.width);
    if (!axis.periodic) return cell;
    const int laps = (cell < 0 ? cell - axis.cells + 1 : cell) / axis.cells;
    *coordinate -= (fixed_point)laps * period_of(axis);
    return cell - laps * axis.cells;
}

KERNEL_FUNCTION Vec3 acceleration_of(Vec4 force, Tag tag, Vec3 gravity) {
    return plus_scaled(gravity, xyz(force), 1 / tag.mass);
}

// Writes the moved particles, unsorted, for the sort to bring back. If `transported`, each also
// moves at its velocity in `transport`, which carries no momentum and whose w is a rate of the
// motion's w, and feels its acceleration in `carried`. It also stashes the fields that ride along
// with the sort, as sort.h describes, with zeros in the free slots for the particles of inlets.
// Ghosts, which lie outside the slab, are dropped.
KERNEL void kick_and_drift(Work work, Grid grid, Slab slab, Vec3 gravity, GLOBAL const Clock* clock,
                           GLOBAL const uint* starts, GLOBAL const uint* cells,
                           GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                           GLOBAL const Tag* tags, GLOBAL const Vec4* forces, int transported,
                           GLOBAL const Vec4* transport, GLOBAL const Vec4* carried,
                           GLOBAL uint* moved_cells, GLOBAL Position* moved_positions,
                           GLOBAL Vec4* moved_motions, GLOBAL Tag* moved_tags, uint riders,
                           GLOBAL const real* first_field, GLOBAL const real* second_field,
                           GLOBAL real* first_stash, GLOBAL real* second_stash) {
    const real time_step = clock->time_step;
    const bool halted = clock->halted;
    const uint live = starts[grid.cell_count];
    FOR_EACH(i) {
        if (i >= live || !lies_in(slab, cells, i)) {
            moved_cells[i] = NO_CELL;
            if (riders > 0) first_stash[i] = 0;
            if (riders > 1) second_stash[i] = 0;
            continue;
        }
        const real first = riders > 0 ? first_field[i] : 0;
        const real second = riders > 1 ? second_field[i] : 0;
        const Tag tag = tags[i];
        const Vec4 motion = motions[i];
        Vec3 velocity =
            plus_scaled(xyz(motion), acceleration_of(forces[i], tag, gravity), time_step / 2);
        if (transported) velocity = plus_scaled(velocity, xyz(carried[i]), time_step / 2);
        const Vec3 drift = transported ? plus(velocity, xyz(transport[i])) : velocity;
        const Vec3 move = halted ? vec3(0, 0, 0) : scale(drift, time_step * grid.units_per_metre);

        Position position = positions[i];
        const Locus was = locate(grid, position, cells[i]);
        const int x = move_along(grid.x, was.x, &position.x, move.x);
        const int y = move_along(grid.y, was.y, &position.y, move.y);
        const int z = move_along(grid.z, was.z, &position.z, move.z);
        const bool within = on_axis(grid.x, x) && on_axis(grid.y, y) && on_axis(grid.z, z);

        moved_cells[i] = within ? cell_at(grid, x, y, z) : NO_CELL;
        moved_positions[i] = position;
        moved_motions[i] =
            vec4(velocity, transported ? motion.w + time_step * transport[i].w : motion.w);
        moved_tags[i] = tag;
        if (riders > 0) first_stash[i] = first;
        if (riders > 1) second_stash[i] = second;
    }
}

// Both are squared.
typedef struct {
    real speed, acceleration;
} Peaks;

// The second half of the kick. It also finds the peaks that set the next step, and the particles
// that have diverged.
KERNEL_FUNCTION Vec4 kicked(Vec4 motion, Vec3 acceleration, real time_step, real speed_limit,
                            uint id, GLOBAL Clock* clock, Peaks* peaks) {
    const Vec3 velocity = plus_scaled(xyz(motion), acceleration, time_step / 2);
    const real speed = dot3(velocity, velocity);
    if (!(speed <= speed_limit * speed_limit))
        raise_fault(clock, id, speed < REAL(1e37) ? FAULT_SPEED : FAULT_NOT_FINITE);
    peaks->speed = greater(speed, peaks->speed);
    peaks->acceleration = greater(dot3(acceleration, acceleration), peaks->acceleration);
    return vec4(velocity, motion.w);
}

// Atomics on one word take turns, so on CUDA a thread first looks whether it has a new peak.
KERNEL_FUNCTION void report_peak(GLOBAL uint* peak, real squared) {
    const uint bits = float_bits((float)square_root(squared));
#ifdef __CUDA_ARCH__
    if (bits <= *peak) return;
#endif
    raise_to(peak, bits);
}

KERNEL_FUNCTION void report_peaks(GLOBAL Clock* clock, Peaks peaks) {
    report_peak(&clock->peak_speed, peaks.speed);
    report_peak(&clock->peak_acceleration, peaks.acceleration);
}

// The work of finish_kick for one particle, for a kernel that has just found its whole force.
KERNEL_FUNCTION Vec4 kicked_alone(GLOBAL Clock* clock, Vec3 gravity, real speed_limit, Tag tag,
                                  Vec4 force, Vec4 motion) {
    Peaks peaks = {0, 0};
    motion = kicked(motion, acceleration_of(force, tag, gravity), clock->time_step, speed_limit,
                    tag.id, clock, &peaks);
    report_peaks(clock, peaks);
    return motion;
}

KERNEL void finish_kick(Work work, uint cell_count, Slab slab, Vec3 gravity, real speed_limit,
                        GLOBAL Clock* clock, GLOBAL const uint* starts, GLOBAL const uint* cells,
                        GLOBAL const Tag* tags, GLOBAL const Vec4* forces, GLOBAL Vec4* motions) {
    const real time_step = clock->time_step;
    const uint live = starts[cell_count];
    Peaks peaks = {0, 0};
    FOR_EACH(i) {
        if (i >= live || !lies_in(slab, cells, i)) continue;
        const Tag tag = tags[i];
        motions[i] = kicked(motions[i], acceleration_of(forces[i], tag, gravity), time_step,
                            speed_limit, tag.id, clock, &peaks);
    }
    report_peaks(clock, peaks);
}

// The acceleration of transport is known only after the kick, and then adds its own second half.
KERNEL void finish_carry(Work work, uint cell_count, GLOBAL const Clock* clock,
                         GLOBAL const uint* starts, GLOBAL const Vec4* carried,
                         GLOBAL Vec4* motions) {
    const real half_step = clock->time_step / 2;
    const uint live = starts[cell_count];
    FOR_EACH(i) {
        if (i < live) motions[i] = plus4(motions[i], vec4(scale(xyz(carried[i]), half_step), 0));
    }
}
