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

// Chunk c is the points from `chunks[c]` up to the next, all of one body. `presses` gets the size
// of the force of contact on each.
KERNEL void sum_bounces(Work work, Grid grid, real metres_per_tick, GLOBAL const uint* chunks,
                        GLOBAL const BouncingPoint* points, GLOBAL const Bouncer* bouncers,
                        GLOBAL const Load* loads, GLOBAL const uint* heads,
                        GLOBAL const Home* homes, GLOBAL const Position* positions,
                        GLOBAL const Vec4* motions, GLOBAL const Tag* tags, GLOBAL real* presses,
                        GLOBAL Bounce* bounces) {
    FOR_EACH(c) {
        const Home origin = homes[bouncers[points[chunks[c]].bouncer].first_point];
        Bounce sum = no_bounce();
        for (uint k = chunks[c]; k < chunks[c + 1]; ++k) {
            const uint i = points[k].point;
            const Position position = positions[i];
            const real mass = tags[i].mass;
            const Centroid point = {
                scale(ticks_from(grid, origin, homes[i], position), metres_per_tick),
                xyz(motions[i]), 1};
            const Vec3 force = sum_of_loads(loads, heads[i]).force;
            const real press = square_root(dot3(force, force));
            presses[k] = press;
            sum.surface = plus_centroid(sum.surface, point, mass * position.w);
            sum.pressed = plus_centroid(sum.pressed, point, press);
            sum.push = plus(sum.push, force);
            sum.lightness += press * press / mass;
        }
        bounces[c] = sum;
    }
}

// Bundle b is the parts from `bundles[b]` up to the next, all of one body.
KERNEL void fold_bounces(Work work, GLOBAL const uint* bundles, GLOBAL const Bounce* parts,
                         GLOBAL Bounce* bounces) {
    FOR_EACH(b) {
        Bounce sum = no_bounce();
        UNROLL_BY_FOUR for (uint k = bundles[b]; k < bundles[b + 1]; ++k) {
            sum.surface = plus_centroid(sum.surface, parts[k].surface, 1);
            sum.pressed = plus_centroid(sum.pressed, parts[k].pressed, 1);
            sum.push = plus(sum.push, parts[k].push);
            sum.lightness += parts[k].lightness;
        }
        bounces[b] = sum;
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
