// Frames that move, and those among them that follow a prescribed track. Lengths are in metres.

#define NO_TRACK 0xffffffffU

typedef struct {
    Spot origin;
    Triple axes;
    Vec3 velocity;
    Vec3 spin;  // rad/s
    Vec3 acceleration;
    Vec3 spin_rate;
} FramePose;

KERNEL_FUNCTION Vec3 velocity_at(FramePose pose, Vec3 arm) {
    return plus(pose.velocity, cross3(pose.spin, arm));
}

KERNEL_FUNCTION Vec3 acceleration_at(FramePose pose, Vec3 arm) {
    return plus(plus(pose.acceleration, cross3(pose.spin_rate, arm)),
                cross3(pose.spin, cross3(pose.spin, arm)));
}

// A vector's components along three axes.
KERNEL_FUNCTION Vec3 along_axes(Triple axes, Vec3 vector) {
    return vec3(dot3(axes.a, vector), dot3(axes.b, vector), dot3(axes.c, vector));
}

// A turn is a quaternion, whose w is the real part.
KERNEL_FUNCTION Vec4 unit_turn(Vec4 turn) {
    const real inverse = 1 / square_root(dot3(xyz(turn), xyz(turn)) + turn.w * turn.w);
    return vec4(scale(xyz(turn), inverse), turn.w * inverse);
}

KERNEL_FUNCTION Vec3 turned(Vec4 turn, Vec3 vector) {
    const Vec3 twice = scale(cross3(xyz(turn), vector), 2);
    return plus(plus_scaled(vector, twice, turn.w), cross3(xyz(turn), twice));
}

KERNEL_FUNCTION Triple axes_of(Vec4 turn) {
    const Triple axes = {turned(turn, vec3(1, 0, 0)), turned(turn, vec3(0, 1, 0)),
                         turned(turn, vec3(0, 0, 1))};
    return axes;
}

// A place as solids keep it.
typedef struct {
    Home home;
    Position position;
} Place;

KERNEL_FUNCTION int place_along(Axis axis, real width, real ticks_per_metre, int cell, real inside,
                                tick* coordinate) {
    const real cells = lesser(greater(round_down(inside / width), REAL(-1e9)), REAL(1e9));
    cell += (int)cells;
    *coordinate = (tick)cell * (tick)axis.width;
    return move_along(without_ends(axis), cell, coordinate,
                      (inside - cells * width) * ticks_per_metre);
}

KERNEL_FUNCTION Place place_at(Grid grid, ContactConstants contact, Spot origin, Vec3 offset) {
    const Vec3 inside = plus(xyz(origin.inside), offset);
    const real ticks = grid.ticks_per_metre;
    Place place = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    place.home.x =
        place_along(grid.x, contact.widths.x, ticks, origin.cell.x, inside.x, &place.position.x);
    place.home.y =
        place_along(grid.y, contact.widths.y, ticks, origin.cell.y, inside.y, &place.position.y);
    place.home.z =
        place_along(grid.z, contact.widths.z, ticks, origin.cell.z, inside.z, &place.position.z);
    return place;
}

KERNEL_FUNCTION int wrapped_along(Axis axis, int cell, tick* coordinate) {
    if (!axis.periodic) return cell;
    const int within = folded(axis, cell);
    *coordinate -= (tick)(cell - within) * (tick)axis.width;
    return within;
}

// Brings a place into the grid across periodic faces, and gives its cell or NO_CELL.
KERNEL_FUNCTION uint enter_grid(Grid grid, Place* place) {
    const int x = wrapped_along(grid.x, place->home.x, &place->position.x);
    const int y = wrapped_along(grid.y, place->home.y, &place->position.y);
    const int z = wrapped_along(grid.z, place->home.z, &place->position.z);
    return on_axis(grid.x, x) && on_axis(grid.y, y) && on_axis(grid.z, z) ? cell_at(grid, x, y, z)
                                                                          : NO_CELL;
}

// Before each batch of steps, the host samples every track at this many even times across it: two
// to a step. So the device needs no formula for a motion, and no clock that loses digits.
#define TRACK_KNOTS 65

typedef struct {
    Vec4 turn;
    Vec3 shift;  // from the track's origin
    Vec3 velocity, spin, acceleration, spin_rate;
} Knot;

KERNEL_FUNCTION Vec3 between(Vec3 a, Vec3 b, real share) {
    return plus_scaled(a, minus(b, a), share);
}

KERNEL_FUNCTION Knot knot_at(GLOBAL const Knot* knots, real along) {
    const real before = lesser(greater(round_down(along), REAL(0)), REAL(TRACK_KNOTS - 2));
    const real share = along - before;
    const Knot a = knots[(uint)before];
    const Knot b = knots[(uint)before + 1];
    const Knot knot = {
        vec4(between(xyz(a.turn), xyz(b.turn), share), a.turn.w + share * (b.turn.w - a.turn.w)),
        between(a.shift, b.shift, share),
        between(a.velocity, b.velocity, share),
        between(a.spin, b.spin, share),
        between(a.acceleration, b.acceleration, share),
        between(a.spin_rate, b.spin_rate, share)};
    return knot;
}

// A track's origin is where it is as the batch begins, and that spot's w is the knots in a second.
// Velocities are those of the step's middle, as the particles' are.
KERNEL void follow_tracks(Work work, GLOBAL const Clock* clock, GLOBAL const Spot* origins,
                          GLOBAL const Knot* knots, GLOBAL FramePose* poses) {
    FOR_EACH(t) {
        Spot origin = origins[t];
        const Knot now = knot_at(knots + t * TRACK_KNOTS, origin.inside.w * clock->elapsed);
        const Knot middle = knot_at(knots + t * TRACK_KNOTS,
                                    origin.inside.w * (clock->elapsed - clock->time_step / 2));
        origin.inside = vec4(plus(xyz(origin.inside), now.shift), 0);
        const FramePose pose = {origin,           axes_of(unit_turn(now.turn)),
                                middle.velocity,  middle.spin,
                                now.acceleration, now.spin_rate};
        poses[t] = pose;
    }
}

// Gravity has a track too, whose acceleration is what it has gained since the start.
KERNEL void add_gravity_gain(Work work, uint track, GLOBAL const FramePose* poses, int sorted,
                             uint cell_count, GLOBAL const uint* starts, GLOBAL const Tag* tags,
                             GLOBAL Vec4* forces) {
    const Vec3 gain = poses[track].acceleration;
    const uint live = sorted ? starts[cell_count] : work.end;
    FOR_EACH(i) {
        if (i < live) forces[i] = plus4(forces[i], vec4(scale(gain, tags[i].mass), 0));
    }
}

// The head of sph_laws.h. `tick_length` is 0 along a periodic one.
KERNEL void follow_gravity(Work work, uint track, GLOBAL const FramePose* poses, Vec3 start,
                           Vec3 tick_length, GLOBAL Vec3* head) {
    const Vec3 now = plus(start, poses[track].acceleration);
    FOR_EACH(only) {
        *head = vec3(now.x * tick_length.x, now.y * tick_length.y, now.z * tick_length.z);
    }
}
