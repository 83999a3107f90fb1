// Particle shifting, in two passes. docs/methods.md has the equations.
//
// `concentration_gradient` sums over each layer of solids, and sets its sums apart. `shift` sums
// over the fluid, and adds those. It writes the velocity of shifting to `shifts`, with the rate of
// compression that this makes as its w, and the acceleration that goes with it to
// `shift_accelerations`.

// Deep shifting leaves most particles where they are, and both passes skip those. The host clears
// their results beforehand.
KERNEL_FUNCTION bool shift_wanted(const PassData* in, uint i) {
    return in->laws.unshifted_strain == 0 || in->states[i].strain_rate > in->laws.unshifted_strain;
}

// How a particle's neighbours lie around it.
typedef struct {
    Vec3 away;     // from the crowd
    Vec3 centre;   // of the neighbours, weighted by falloff
    real support;  // the sum of those weights
    Vec3 slope;    // of the kernel, summed with the weights that shift_finish() explains
} ConcentrationGradientSums;

typedef struct {
    real volume;
} ConcentrationGradientNeighbour;

typedef struct {
    real inverse_spacing_weight;
    real slope_weight;
} ConcentrationGradientOwn;

KERNEL_FUNCTION bool concentration_gradient_wanted(const PassData* in, uint i) {
    return is_near_other(in, i) && shift_wanted(in, i);
}

KERNEL_FUNCTION ConcentrationGradientOwn concentration_gradient_begin(const PassData* in,
                                                                      size_t i UNUSED) {
    const ConcentrationGradientOwn own = {in->sph.inverse_spacing_weight,
                                          (1 + in->laws.shift_into_walls) / 2};
    return own;
}

KERNEL_FUNCTION ConcentrationGradientNeighbour
concentration_gradient_load(const PassData* in UNUSED, size_t j UNUSED, real w) {
    const ConcentrationGradientNeighbour other = {w};
    return other;
}

// Close neighbours count extra, since the kernel's gradient vanishes between them (Monaghan 2000).
KERNEL_FUNCTION void concentration_gradient_pair(ConcentrationGradientSums* sums,
                                                 SphConstants sph UNUSED,
                                                 ConcentrationGradientOwn own, Vec3 offset,
                                                 ConcentrationGradientNeighbour other) {
    const real falloff = falloff_at(offset);
    const real slope = other.volume * cube(falloff);
    const real closeness = wendland(falloff) * own.inverse_spacing_weight;
    sums->away =
        plus_scaled(sums->away, offset, -slope * (1 + REAL(0.4) * closeness * cube(closeness)));
    sums->slope = plus_scaled(sums->slope, offset, slope * own.slope_weight);
    sums->centre = plus_scaled(sums->centre, offset, other.volume * falloff);
    sums->support += other.volume * falloff;
}

KERNEL_FUNCTION void concentration_gradient_finish(const PassData* in, uint i,
                                                   ConcentrationGradientSums sums) {
    finish_at_solid(in, i, PARTS_OF(sums));
}

// Particle shifting (Sun et al. 2017), as a share of its speed. Near a free surface it would push
// particles into the air, so there it loses its part along the normal, and then fades out. There
// the neighbours' centre lies off to one side, and `inward` is longer than 1.
KERNEL_FUNCTION Vec3 shift_of(const PassData* in, ConcentrationGradientSums sum) {
    Vec3 shift = scale(sum.away, in->sph.shift);
    if (in->laws.enclosed == 0) {
        const Vec3 inward = scale(sum.centre, 1 / (sum.support * (REAL(0.04) * RADIUS_UNITS)));
        shift = plus_scaled(shift, inward,
                            -dot3(inward, shift) / greater(dot3(inward, inward), REAL(1)));
        shift =
            scale(shift, saturate((sum.support / in->sph.full_support - REAL(0.8)) / REAL(0.15)));
    }
    return scale(shift, inverse_root(greater(4 * dot3(shift, shift), REAL(1))));  // At most a half.
}

// Sums over the fluid neighbours of a particle that shifts.
typedef struct {
    ConcentrationGradientSums concentration_gradient;
    Vec3 x, y, z;   // how the velocity changes along each axis
    real pressure;  // weighted by falloff
} ShiftSums;

typedef struct {
    Vec3 velocity;
    real pressure;
} ShiftNeighbour;

typedef struct {
    Vec3 velocity;
} ShiftOwn;

KERNEL_FUNCTION ShiftOwn shift_begin(const PassData* in, size_t i) {
    const ShiftOwn own = {xyz(in->motions[i])};
    return own;
}

KERNEL_FUNCTION ShiftNeighbour shift_load(const PassData* in, size_t j, real w UNUSED) {
    const ShiftNeighbour other = {xyz(in->motions[j]), in->states[j].pressure};
    return other;
}

KERNEL_FUNCTION void shift_pair(ShiftSums* sums, SphConstants sph, ShiftOwn own, Vec3 offset,
                                ShiftNeighbour other) {
    const ConcentrationGradientNeighbour particle = {1};
    const ConcentrationGradientOwn weights = {sph.inverse_spacing_weight, 1};
    concentration_gradient_pair(&sums->concentration_gradient, sph, weights, offset, particle);
    const real falloff = falloff_at(offset);
    sums->pressure += falloff * other.pressure;
    const Vec3 slope = scale(offset, cube(falloff));
    const Vec3 velocity = minus(other.velocity, own.velocity);
    sums->x = plus_scaled(sums->x, velocity, slope.x);
    sums->y = plus_scaled(sums->y, velocity, slope.y);
    sums->z = plus_scaled(sums->z, velocity, slope.z);
}

// Disorder grows with the strain rate, so that sets the speed. It is the same in any moving or
// turning frame, and is zero in fluid that moves as a whole. The density pass's strain rate counts
// the jostling of the particles too, which deep shifting would keep up, so that takes the flow's.
KERNEL_FUNCTION real shift_speed(const PassData* in, uint i, ShiftSums sums) {
    const FluidState state = in->states[i];
    real strain_rate = state.strain_rate;
    real share = 1;
    if (in->laws.unshifted_strain > 0) {
        const Vec3 stretch = vec3(sums.x.x, sums.y.y, sums.z.z);
        const Vec3 shear = vec3(sums.x.y + sums.y.x, sums.x.z + sums.z.x, sums.y.z + sums.z.y);
        const real of_flow =
            in->sph.compression * square_root(2 * dot3(stretch, stretch) + dot3(shear, shear));
        strain_rate = greater(lesser(of_flow, strain_rate) - in->laws.unshifted_strain, REAL(0));
        // A shift lowers the particle's own pressure, so a fade that went by that would chatter.
        const real head = sums.pressure / (sums.concentration_gradient.support * state.density);
        share = saturate((head / in->laws.unshifted_head - 1) / 2);
    }
    return share * lesser(in->laws.shift_length * strain_rate,
                          in->laws.fastest_shift * fluid_of(in, i).crossing_rate);
}

// A shift changes the density of the particle, and as much again of its fluid neighbours (Sun et
// al. 2019), so a wall's slope counts for half of the fluid's, except in a duct. A particle also
// takes on the velocity of the place that it shifts to, or else shifting would stir momentum as a
// viscosity does.
KERNEL_FUNCTION void shift_finish(const PassData* in, uint i, ShiftSums sums) {
    ConcentrationGradientSums all = sums.concentration_gradient;
    add_solids(in, i, PARTS_OF(all));
    const Vec3 shift = scale(shift_of(in, all), shift_speed(in, i, sums));
    const Vec3 change =
        plus_scaled(plus_scaled(scale(sums.x, shift.x), sums.y, shift.y), sums.z, shift.z);
    in->shifts[i] = vec4(shift, 2 * in->sph.compression * dot3(shift, all.slope));
    in->shift_accelerations[i] =
        vec4(scale(change, in->sph.compression * in->laws.carries_momentum), 0);
}
