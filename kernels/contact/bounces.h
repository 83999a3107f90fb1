// A soft body keeps the energy of a bounce in its own strain, out of reach of the damper in
// contact. So it has a damper of its own, from the points that are pressed to its whole surface.
// That acts along the line between their centres, and so conserves momentum and angular momentum.
// docs/solid-methods.md has the law.

typedef struct {
    real spare;         // the share of the push that the damper may add or take away
    real resting_push;  // N; with no more than this, the body is not bouncing
    uint first_point;   // Places count from this one's cell.
} Bouncer;

typedef struct {
    uint point, bouncer;
} BouncingPoint;

// Some points, as sums over their weights.
typedef struct {
    Vec3 place, velocity;
    real weight;
} Centroid;

typedef struct PACKED_FOR_LOADS {
    Centroid surface;  // by mass
    Centroid pressed;  // by the size of the force of contact
    Vec3 push;         // of contact, N
    real lightness;    // the sum of those sizes squared, over the masses
} Bounce;

KERNEL_FUNCTION Centroid plus_centroid(Centroid a, Centroid b, real by) {
    const Centroid sum = {plus_scaled(a.place, b.place, by),
                          plus_scaled(a.velocity, b.velocity, by), a.weight + b.weight * by};
    return sum;
}

KERNEL_FUNCTION Bounce no_bounce(void) {
    const Bounce nothing = {{{0, 0, 0}, {0, 0, 0}, 0}, {{0, 0, 0}, {0, 0, 0}, 0}, {0, 0, 0}, 0};
    return nothing;
}

#define BOUNCE_GROUP 128U

KERNEL_FUNCTION Bounce plus_bounce(Bounce a, Bounce b) {
    const Bounce sum = {plus_centroid(a.surface, b.surface, 1),
                        plus_centroid(a.pressed, b.pressed, 1), plus(a.push, b.push),
                        a.lightness + b.lightness};
    return sum;
}

// Leaves the sum of a work-group's `count` parts in the first. The order is the same everywhere.
KERNEL_FUNCTION void fold_in_group(IN_GROUP Bounce* parts, uint count) {
    for (uint width = BOUNCE_GROUP / 2; width > 0; width /= 2) {
        wait_for_group();
        const uint pairs = count <= width ? 0 : count < 2 * width ? count - width : width;
        FOR_EACH_IN_GROUP(k, pairs) parts[k] = plus_bounce(parts[k], parts[k + width]);
    }
}

// Work-group g sums the points from `chunks[g]` up to the next: at most BOUNCE_GROUP, all of one
// body. `presses` gets the size of the force of contact on each.
KERNEL void sum_bounces(Work work, Grid grid, real metres_per_unit, GLOBAL const uint* chunks,
                        GLOBAL const BouncingPoint* points, GLOBAL const Bouncer* bouncers,
                        GLOBAL const Load* loads, GLOBAL const uint* heads,
                        GLOBAL const Home* homes, GLOBAL const Position* positions,
                        GLOBAL const Vec4* motions, GLOBAL const Tag* tags, GLOBAL real* presses,
                        GLOBAL Bounce* bounces) {
    GROUP_MEMORY Bounce parts[BOUNCE_GROUP];
    FOR_EACH_GROUP(group, BOUNCE_GROUP) {
        const uint first = chunks[group];
        const uint count = chunks[group + 1] - first;
        const Home origin = homes[bouncers[points[first].bouncer].first_point];
        FOR_EACH_IN_GROUP(k, count) {
            const uint i = points[first + k].point;
            const Position position = positions[i];
            const real mass = tags[i].mass;
            const Centroid point = {
                scale(units_from(grid, origin, homes[i], position), metres_per_unit),
                xyz(motions[i]), 1};
            const Vec3 force = sum_of_loads(loads, heads[i]).force;
            const real press = square_root(dot3(force, force));
            presses[first + k] = press;
            const Centroid nothing = no_bounce().surface;
            const Bounce part = {plus_centroid(nothing, point, mass * position.w),
                                 plus_centroid(nothing, point, press), force, press * press / mass};
            parts[k] = part;
        }
        fold_in_group(parts, count);
        FOR_EACH_IN_GROUP(k, 1) bounces[group] = parts[0];
    }
}

// Work-group g sums the sums from `bundles[g]` up to the next, all of one body.
KERNEL void fold_bounces(Work work, GLOBAL const uint* bundles, GLOBAL const Bounce* sums,
                         GLOBAL Bounce* bounces) {
    GROUP_MEMORY Bounce parts[BOUNCE_GROUP];
    FOR_EACH_GROUP(group, BOUNCE_GROUP) {
        const uint first = bundles[group];
        const uint count = bundles[group + 1] - first;
        FOR_EACH_IN_GROUP(k, count) parts[k] = sums[first + k];
        fold_in_group(parts, count);
        FOR_EACH_IN_GROUP(k, 1) bounces[group] = parts[0];
    }
}

// `bounces` has one for each body. `rate` is that at which the damper slows what it joins, 1/s.
KERNEL void damp_bounces(Work work, real rate, GLOBAL const Clock* clock,
                         GLOBAL const BouncingPoint* points, GLOBAL const Bouncer* bouncers,
                         GLOBAL const Bounce* bounces, GLOBAL const real* presses,
                         GLOBAL const Position* positions, GLOBAL const Tag* tags,
                         GLOBAL Vec4* forces) {
    if (clock->time_step == 0) return;
    FOR_EACH(k) {
        const BouncingPoint own = points[k];
        GLOBAL const Bounce* const bounce = bounces + own.bouncer;
        const Bouncer body = bouncers[own.bouncer];
        if (dot3(bounce->push, bounce->push) <= body.resting_push * body.resting_push) continue;
        const real per_press = 1 / bounce->pressed.weight;
        const real per_mass = 1 / bounce->surface.weight;
        const Centroid apart =
            plus_centroid(plus_centroid(no_bounce().pressed, bounce->pressed, per_press),
                          bounce->surface, -per_mass);
        const Vec3 axis = unit(apart.place);
        const real most =
            body.spare * greater(-dot3(bounce->push, axis) - body.resting_push, REAL(0));
        const real damped = -rate * dot3(apart.velocity, axis) /
                            (bounce->lightness * per_press * per_press + per_mass);
        const real share =
            presses[k] * per_press - tags[own.point].mass * positions[own.point].w * per_mass;
        forces[own.point] = plus4(
            forces[own.point], vec4(scale(axis, share * lesser(greater(damped, -most), most)), 0));
    }
}
