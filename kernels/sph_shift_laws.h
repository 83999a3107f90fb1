// The laws of particle shifting, in the terms of sph_laws.h. docs/methods.md has the equations.

// How a particle's neighbours lie around it.
typedef struct {
    Vec4 away;    // from the crowd
    Vec4 centre;  // of the neighbours, weighted by falloff; w: the sum of those weights
    Vec4 slope;   // of the kernel, summed
} Crowding;

// Close neighbours count extra, since the kernel's gradient vanishes between them (Monaghan 2000).
KERNEL_FUNCTION void add_crowding(Crowding* sum, SphConstants sph, Vec3 offset, real volume) {
    const real falloff = separation_of(offset).falloff;
    const real closeness = wendland(falloff) * sph.inverse_spacing_weight;
    const real repulsion = volume * cube(falloff) * (1 + REAL(0.4) * closeness * cube(closeness));
    sum->away = vec4(plus_scaled(xyz(sum->away), offset, -repulsion), 0);
    sum->slope = vec4(plus_scaled(xyz(sum->slope), offset, volume * cube(falloff)), 0);
    sum->centre = vec4(plus_scaled(xyz(sum->centre), offset, volume * falloff),
                       sum->centre.w + volume * falloff);
}

// Adds one layer's sums to a particle's.
KERNEL_FUNCTION void store_crowding(Crowding sum, GLOBAL Vec4* away, GLOBAL Vec4* centre,
                                    GLOBAL Vec4* slope) {
    *away = plus4(*away, sum.away);
    *centre = plus4(*centre, sum.centre);
    *slope = plus4(*slope, sum.slope);
}

// 1 under the surface, and 0 on it.
KERNEL_FUNCTION real submerged_share(SphConstants sph, Crowding sum) {
    return saturate((sum.centre.w / sph.full_support - REAL(0.8)) / REAL(0.15));
}

// Near a free surface the neighbours' centre lies off to one side, and this is longer than 1.
KERNEL_FUNCTION Vec3 lopsidedness(Crowding sum) {
    return scale(xyz(sum.centre), 1 / (sum.centre.w * (REAL(0.04) * RADIUS_TICKS)));
}

// Particle shifting (Sun et al. 2017), as a share of the peak speed. Near a free surface it would
// push particles into the air, so there it loses its part along the normal, and then fades out.
KERNEL_FUNCTION Vec3 shift_of(SphConstants sph, Crowding sum) {
    const Vec3 full = scale(xyz(sum.away), sph.shift * submerged_share(sph, sum));
    const Vec3 inward = lopsidedness(sum);
    const Vec3 shift =
        plus_scaled(full, inward, -dot3(inward, full) / greater(dot3(inward, inward), REAL(1)));
    return scale(shift, inverse_root(greater(4 * dot3(shift, shift), REAL(1))));  // At most a half.
}

// Sums over the fluid neighbours of a particle that shifts.
typedef struct {
    Vec3 velocity;  // how it changes along the shift
    Vec3 slope;     // of the kernel
} Carried;

KERNEL_FUNCTION void add_carried(Carried* sum, Vec3 offset, Vec3 shift, Vec3 velocity) {
    const Vec3 slope = scale(offset, cube(separation_of(offset).falloff));
    sum->velocity = plus_scaled(sum->velocity, velocity, dot3(shift, slope));
    sum->slope = plus(sum->slope, slope);
}

// A shift changes the density of the particle, and as much again of its fluid neighbours (Sun et
// al. 2019). Without that, the pressure in a closed flow climbs without end. It fades out below a
// compression of 1%, so that such a flow settles where walls have no need to pull.
KERNEL_FUNCTION real shift_compression(SphConstants sph, Crowding crowding, Carried sum, Vec3 shift,
                                       real compression) {
    return sph.compression * dot3(shift, plus(xyz(crowding.slope), sum.slope)) *
           saturate(100 * compression);
}

// A particle takes on the velocity of the place that it shifts to; or else shifting stirs momentum,
// as a viscosity would. And deep in the fluid, where shifting keeps the order, the push that a
// uniform pressure gives to disordered particles is taken back; or else the two fight, and the
// particles jam. `load` is per unit mass.
KERNEL_FUNCTION Vec3 shift_acceleration(SphConstants sph, Crowding crowding, Carried sum,
                                        real load) {
    const Vec3 inward = lopsidedness(crowding);
    const real deep = submerged_share(sph, crowding) * saturate(1 - dot3(inward, inward));
    return plus_scaled(scale(sum.velocity, sph.compression), xyz(crowding.slope),
                       2 * sph.push * load * deep);
}
