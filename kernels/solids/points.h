// The points of bodies and networks. They stay in order of id, so that springs and elements find
// their ends by index, and only their surfaces are sorted into the grid.
//
// A solid's `Position.w` is 1, or 0 once it has left the domain. Its `Motion.w` is 1, or 0 if it is
// pinned or has left.

// A cell, which may lie beyond the grid's ends: solids are never wrapped or cut off by the grid.
typedef struct PACKED_FOR_LOADS {
    int x, y, z;
    uint label;  // Free for the record that holds it.
} Home;

// Homes count the cells of the whole grid, and not those of a window on it.
KERNEL_FUNCTION Home home_of_cell(Grid grid, Locus locus) {
    const Home home = {grid.x.first + locus.x, grid.y.first + locus.y, grid.z.first + locus.z, 0};
    return home;
}

KERNEL_FUNCTION Axis without_ends(Axis axis) {
    axis.periodic = axis.first = 0;
    return axis;
}

KERNEL_FUNCTION bool held_by(Axis axis, int cell) { return axis.periodic || on_axis(axis, cell); }

// The fixed-point units that wrapping has taken from an offset between two cells.
KERNEL_FUNCTION real laps_between(Axis axis, int from, int to, real wrapped) {
    const real lap = 4 * (real)((fixed_point)1 << (8 * sizeof(fixed_point) - 2));
    return lap * round_nearest(((real)(to - from) * (real)axis.width - wrapped) * (1 / lap));
}

// What offset_to() lacks for points that may be any distance apart.
KERNEL_FUNCTION Vec3 laps_in(Grid grid, Home from, Home to, Vec3 offset) {
    return vec3(laps_between(grid.x, from.x, to.x, offset.x),
                laps_between(grid.y, from.y, to.y, offset.y),
                laps_between(grid.z, from.z, to.z, offset.z));
}

typedef struct {
    Home home;
    Position position;
    Vec4 motion;
} SolidPoint;

// Half a kick and the drift. If `bounded`, a point that leaves the grid is lost, and stops there.
KERNEL_FUNCTION SolidPoint drifted(Grid grid, int bounded, SolidPoint point, Vec3 acceleration,
                                   real time_step) {
    const Vec3 velocity = plus_scaled(xyz(point.motion), acceleration, time_step / 2);
    const Vec3 move = scale(velocity, time_step * grid.units_per_metre);
    const Home home = {move_along(without_ends(grid.x), point.home.x, &point.position.x, move.x),
                       move_along(without_ends(grid.y), point.home.y, &point.position.y, move.y),
                       move_along(without_ends(grid.z), point.home.z, &point.position.z, move.z),
                       0};
    const bool lost =
        bounded && !(held_by(grid.x, home.x) && held_by(grid.y, home.y) && held_by(grid.z, home.z));
    if (lost) point.position.w = 0;
    point.home = home;
    point.motion = lost ? zero4() : vec4(velocity, 1);
    return point;
}

KERNEL void drift_solids(Work work, Grid grid, Vec3 gravity, int bounded, GLOBAL Clock* clock,
                         GLOBAL const Tag* tags, GLOBAL const Vec4* forces, GLOBAL Home* homes,
                         GLOBAL Position* positions, GLOBAL Vec4* motions) {
    const real time_step = clock->time_step;
    if (clock->halted) return;
    FOR_EACH(i) {
        const SolidPoint was = {homes[i], positions[i], motions[i]};
        const Vec3 acceleration = acceleration_of(forces[i], tags[i], gravity);
        if (was.motion.w == 0) continue;
        const SolidPoint now = drifted(grid, bounded, was, acceleration, time_step);
        if (now.home.x != was.home.x || now.home.y != was.home.y || now.home.z != was.home.z)
            homes[i] = now.home;
        if (now.position.w == 0) fetch_increment(&clock->lost_solids);
        positions[i] = now.position;
        motions[i] = now.motion;
    }
}

KERNEL void kick_solids(Work work, Vec3 gravity, real speed_limit, GLOBAL Clock* clock,
                        GLOBAL const Tag* tags, GLOBAL const Vec4* forces, GLOBAL Vec4* motions) {
    const real time_step = clock->time_step;
    Peaks peaks = {0, 0};
    FOR_EACH(i) {
        const Vec4 motion = motions[i];
        const Tag tag = tags[i];
        const Vec3 acceleration = acceleration_of(forces[i], tag, gravity);
        if (motion.w == 0) continue;
        motions[i] = kicked(motion, acceleration, time_step, speed_limit, tag.id, clock, &peaks);
    }
    report_peaks(clock, peaks);
}

// The fixed-point units from a cell's corner to a point whose home is another.
KERNEL_FUNCTION Vec3 units_from(Grid grid, Home origin, Home home, Position position) {
    return vec3((real)(home.x - origin.x) * (real)grid.x.width +
                    (real)units_into(grid.x, home.x, position.x),
                (real)(home.y - origin.y) * (real)grid.y.width +
                    (real)units_into(grid.y, home.y, position.y),
                (real)(home.z - origin.z) * (real)grid.z.width +
                    (real)units_into(grid.z, home.z, position.z));
}

// For the centre of mass of `count` points: mass times fixed-point units from `origin`, and in w
// the mass. Item k of n takes points k, k + n and so on.
KERNEL void weigh_solids(Work work, uint items, Grid grid, Home origin, uint first, uint count,
                         GLOBAL const Home* homes, GLOBAL const Position* positions,
                         GLOBAL const Tag* tags, GLOBAL Vec4* moments) {
    FOR_EACH(item) {
        Vec4 sum = zero4();
        for (uint i = first + item; i < first + count; i += items) {
            const Position position = positions[i];
            const real mass = tags[i].mass * position.w;
            sum = plus4(sum, vec4(scale(units_from(grid, origin, homes[i], position), mass), mass));
        }
        moments[item] = sum;
    }
}
