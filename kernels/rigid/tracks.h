// Frames that follow a prescribed track, and gravity that changes. Lengths are in metres.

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

// The hydrostatic gradient of kernels/sph/smoothing.h. `unit_length` is 0 along a periodic one.
KERNEL void follow_gravity(Work work, uint track, GLOBAL const FramePose* poses, Vec3 start,
                           Vec3 unit_length, GLOBAL Vec3* hydrostatic) {
    const Vec3 now = plus(start, poses[track].acceleration);
    FOR_EACH(only) {
        *hydrostatic = vec3(now.x * unit_length.x, now.y * unit_length.y, now.z * unit_length.z);
    }
}
