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

// Particle shifting (Sun et al. 2017), as a share of its speed. Near a free surface it would push
// particles into the air, so there it loses its part along the normal, and then fades out. There
// the neighbours' centre lies off to one side, and `inward` is longer than 1.
KERNEL_FUNCTION Vec3 shift_of(const PassData* in, CrowdingSums sum) {
    Vec3 shift = scale(sum.away, in->sph.shift);
    if (in->laws.enclosed == 0) {
        const Vec3 inward = scale(sum.centre, 1 / (sum.support * (REAL(0.04) * RADIUS_TICKS)));
        shift = plus_scaled(shift, inward,
                            -dot3(inward, shift) / greater(dot3(inward, inward), REAL(1)));
        shift =
            scale(shift, saturate((sum.support / in->sph.full_support - REAL(0.8)) / REAL(0.15)));
    }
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

KERNEL_FUNCTION bool shift_wanted(const PassData* in UNUSED, uint i UNUSED) { return true; }

// Disorder grows with the strain rate, so that sets the speed. It is the same in any moving or
// turning frame, and is zero in fluid that moves as a whole.
KERNEL_FUNCTION ShiftOwn shift_begin(const PassData* in, size_t i) {
    const real speed = lesser(in->laws.shift_length * in->states[i].strain_rate,
                              in->laws.fastest_shift * fluid_of(in, i).crossing_rate);
    const ShiftOwn own = {xyz(in->motions[i]), scale(shift_of(in, crowding_of(in, i)), speed)};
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

// A shift changes the density of the particle, and as much again of its fluid neighbours (Sun et
// al. 2019). A particle also takes on the velocity of the place that it shifts to, or else shifting
// would stir momentum as a viscosity does.
KERNEL_FUNCTION void shift_finish(const PassData* in, uint i, ShiftSums sums) {
    const Vec3 slopes = plus(crowding_of(in, i).slope, sums.slope);
    const Vec3 shift = shift_begin(in, i).shift;
    in->shifts[i] = vec4(shift, in->sph.compression * dot3(shift, slopes));
    in->shift_accelerations[i] =
        vec4(scale(sums.velocity, in->sph.compression * in->laws.carries_momentum), 0);
}
