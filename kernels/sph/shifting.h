// Particle shifting, in two passes. docs/methods.md has the equations.
//
// `crowding` finds the concentration gradient. It runs once for each layer of neighbours, and adds
// to `shifts`, `centres` and `shift_accelerations`. `shift` then turns `shifts` into the velocity
// of shifting, with the rate of compression that this makes as its w, and `shift_accelerations`
// into the acceleration that goes with it.

// How a particle's neighbours lie around it.
typedef struct {
    Vec3 away;     // from the crowd
    Vec3 centre;   // of the neighbours, weighted by falloff
    real support;  // the sum of those weights
    Vec3 slope;    // of the kernel, summed
} CrowdingSums;

typedef struct {
    real volume;
} CrowdingNeighbour;

typedef struct {
    real inverse_spacing_weight;
} CrowdingOwn;

KERNEL_FUNCTION bool crowding_wanted(const PassData* in, uint i) {
    return !in->options.meets_boundary || is_near_other(in, i);
}

KERNEL_FUNCTION CrowdingOwn crowding_begin(const PassData* in, size_t i UNUSED) {
    const CrowdingOwn own = {in->sph.inverse_spacing_weight};
    return own;
}

KERNEL_FUNCTION CrowdingNeighbour crowding_load(const PassData* in, size_t j UNUSED, real w) {
    const CrowdingNeighbour other = {in->options.meets_boundary ? w : 1};
    return other;
}

// Close neighbours count extra, since the kernel's gradient vanishes between them (Monaghan 2000).
KERNEL_FUNCTION void crowding_pair(CrowdingSums* sums, SphConstants sph UNUSED, CrowdingOwn own,
                                   Vec3 offset, CrowdingNeighbour other) {
    const real falloff = separation_of(offset).falloff;
    const real slope = other.volume * cube(falloff);
    const real closeness = wendland(falloff) * own.inverse_spacing_weight;
    sums->away =
        plus_scaled(sums->away, offset, -slope * (1 + REAL(0.4) * closeness * cube(closeness)));
    sums->slope = plus_scaled(sums->slope, offset, slope);
    sums->centre = plus_scaled(sums->centre, offset, other.volume * falloff);
    sums->support += other.volume * falloff;
}

KERNEL_FUNCTION void crowding_finish(const PassData* in, uint i, CrowdingSums sums) {
    in->shifts[i] = plus4(in->shifts[i], vec4(sums.away, 0));
    in->centres[i] = plus4(in->centres[i], vec4(sums.centre, sums.support));
    in->shift_accelerations[i] = plus4(in->shift_accelerations[i], vec4(sums.slope, 0));
}

KERNEL_FUNCTION CrowdingSums crowding_of(const PassData* in, size_t i) {
    const Vec4 centre = in->centres[i];
    const CrowdingSums sums = {xyz(in->shifts[i]), xyz(centre), centre.w,
                               xyz(in->shift_accelerations[i])};
    return sums;
}

// 1 under the surface, and 0 on it.
KERNEL_FUNCTION real submerged_share(SphConstants sph, CrowdingSums sum) {
    return saturate((sum.support / sph.full_support - REAL(0.8)) / REAL(0.15));
}

// Near a free surface the neighbours' centre lies off to one side, and this is longer than 1.
KERNEL_FUNCTION Vec3 lopsidedness(CrowdingSums sum) {
    return scale(sum.centre, 1 / (sum.support * (REAL(0.04) * RADIUS_TICKS)));
}

// Particle shifting (Sun et al. 2017), as a share of the peak speed. Near a free surface it would
// push particles into the air, so there it loses its part along the normal, and then fades out.
KERNEL_FUNCTION Vec3 shift_of(SphConstants sph, CrowdingSums sum) {
    const Vec3 full = scale(sum.away, sph.shift * submerged_share(sph, sum));
    const Vec3 inward = lopsidedness(sum);
    const Vec3 shift =
        plus_scaled(full, inward, -dot3(inward, full) / greater(dot3(inward, inward), REAL(1)));
    return scale(shift, inverse_root(greater(4 * dot3(shift, shift), REAL(1))));  // At most a half.
}

// Sums over the fluid neighbours of a particle that shifts.
typedef struct {
    Vec3 velocity;  // how it changes along the shift
    Vec3 slope;     // of the kernel
} ShiftSums;

typedef struct {
    Vec3 velocity;
} ShiftNeighbour;

typedef struct {
    Vec3 velocity;
    Vec3 shift;  // m/s
} ShiftOwn;

// A shift changes the density of the particle, and as much again of its fluid neighbours (Sun et
// al. 2019). Without that, the pressure in a closed flow climbs without end. It fades out below a
// compression of 1%, so that such a flow settles where walls have no need to pull.
KERNEL_FUNCTION real shift_compression(SphConstants sph, CrowdingSums crowding, ShiftSums sum,
                                       Vec3 shift, real compression) {
    return sph.compression * dot3(shift, plus(crowding.slope, sum.slope)) *
           saturate(100 * compression);
}

// A particle takes on the velocity of the place that it shifts to; or else shifting stirs momentum,
// as a viscosity would. And deep in the fluid, where shifting keeps the order, the push that a
// uniform pressure gives to disordered particles is taken back; or else the two fight, and the
// particles jam. `term` is the pressure term per unit mass.
KERNEL_FUNCTION Vec3 shift_acceleration(SphConstants sph, CrowdingSums crowding, ShiftSums sum,
                                        real term) {
    const Vec3 inward = lopsidedness(crowding);
    const real deep = submerged_share(sph, crowding) * saturate(1 - dot3(inward, inward));
    return plus_scaled(scale(sum.velocity, sph.compression), crowding.slope,
                       2 * sph.push * term * deep);
}

KERNEL_FUNCTION bool shift_wanted(const PassData* in UNUSED, uint i UNUSED) { return true; }

KERNEL_FUNCTION ShiftOwn shift_begin(const PassData* in, size_t i) {
    const real peak_speed = (real)bits_float(in->clock->peak_speed);
    const ShiftOwn own = {xyz(in->motions[i]),
                          scale(shift_of(in->sph, crowding_of(in, i)), peak_speed)};
    return own;
}

KERNEL_FUNCTION ShiftNeighbour shift_load(const PassData* in, size_t j, real w UNUSED) {
    const ShiftNeighbour other = {xyz(in->motions[j])};
    return other;
}

KERNEL_FUNCTION void shift_pair(ShiftSums* sums, SphConstants sph UNUSED, ShiftOwn own, Vec3 offset,
                                ShiftNeighbour other) {
    const Vec3 slope = scale(offset, cube(separation_of(offset).falloff));
    sums->velocity =
        plus_scaled(sums->velocity, minus(other.velocity, own.velocity), dot3(own.shift, slope));
    sums->slope = plus(sums->slope, slope);
}

KERNEL_FUNCTION void shift_finish(const PassData* in, uint i, ShiftSums sums) {
    const CrowdingSums crowding = crowding_of(in, i);
    const Vec3 shift = shift_begin(in, i).shift;
    in->shifts[i] =
        vec4(shift, shift_compression(in->sph, crowding, sums, shift, in->motions[i].w));
    in->shift_accelerations[i] =
        vec4(shift_acceleration(in->sph, crowding, sums, in->positions[i].w / in->tags[i].mass), 0);
}
