// The density and viscosity pass between fluid particles. It reads velocities, and compression.h
// ends it. `density` serves where there is one kind of fluid, and `mixture_density` anywhere.

typedef struct {
    Vec3 velocity;
    real compression;
    real air;
} DensityNeighbour;

typedef struct {
    Vec3 velocity;
    real compression;
    real viscous;  // the viscosity, times SphConstants.viscous
    real half_step;
} DensityOwn;

// The continuity equation's term for one pair, taken back to the middle of the step by one term of
// its Taylor series. That makes the density second-order accurate with one grid per step.
KERNEL_FUNCTION real add_continuity(real sum, real weight, Separation apart, Vec3 velocity,
                                    real receding, real half_step) {
    const real earlier =
        apart.falloff + (3 / RADIUS_UNITS * half_step) * (receding * apart.inverse);
    return sum + weight * (apart.falloff * apart.falloff) *
                     (apart.falloff * (half_step * dot3(velocity, velocity)) - receding * earlier);
}

// Adds a neighbour that stands for `count` particles to the concentration and its gradient. Gives
// the kernel's slope for all of them.
KERNEL_FUNCTION real add_concentration(DensitySums* sums, real count, Separation apart,
                                       Vec3 offset) {
    const real slope = count * cube(apart.falloff);
    sums->concentration += slope * (REAL(1.25) * apart.falloff - apart.falloff * apart.falloff);
    sums->gradient = plus_scaled(sums->gradient, offset, slope);
    return slope;
}

KERNEL_FUNCTION real half_step_of(const PassData* in) {
    return in->sph.half_step * in->clock->time_step;
}

KERNEL_FUNCTION DensityNeighbour density_load(const PassData* in, size_t j, real w UNUSED) {
    const Vec4 motion = in->motions[j];
    const DensityNeighbour other = {xyz(motion), motion.w, in->airs[j]};
    return other;
}

KERNEL_FUNCTION DensityOwn density_begin(const PassData* in, size_t i) {
    const Vec4 motion = in->motions[i];
    const Fluid fluid = in->fluids[in->sph.mixture ? fluid_index(in->tags[i]) : 0];
    const DensityOwn own = {xyz(motion), motion.w, in->sph.viscous * fluid.total_viscosity,
                            half_step_of(in)};
    return own;
}

// The viscous force is along the line between the two, so it does not brake a rigid rotation.
KERNEL_FUNCTION void density_pair(DensitySums* sums, SphConstants sph UNUSED, DensityOwn own,
                                  Vec3 offset, DensityNeighbour other) {
    const Separation apart = separation_of(offset);
    const real slope = add_concentration(sums, 1, apart, offset);
    const Vec3 velocity = minus(other.velocity, own.velocity);
    const real receding = dot3(velocity, offset);
    const real stretching = slope * receding;
    sums->continuity =
        add_continuity(sums->continuity, 1, apart, velocity, receding, own.half_step);
    sums->diffusion += slope * (other.compression - own.compression);
    sums->force = plus_scaled(sums->force, offset, stretching * own.viscous);
    sums->strain += stretching * receding;
    sums->air += slope * other.air;
}

KERNEL_FUNCTION DensitySums density_bounds(const PassData* in) {
    const real force = in->options.largest_force;
    const real count = 16 / in->sph.weight;
    const real length = count * RADIUS_UNITS;
    const real stretching = in->options.speed_limit * RADIUS_UNITS;
    const DensitySums bounds = {{force, force, force},
                                in->options.largest_rate,
                                {length, length, length},
                                count,
                                count,
                                stretching * stretching,
                                count,
                                count};
    return bounds;
}

// A mixture has the same law, with a viscosity for each pair, and more terms where two fluids of
// different densities meet.

typedef DensitySums MixtureDensitySums;

typedef struct {
    DensityNeighbour plain;
    real density;   // at rest
    real fluidity;  // of its total viscosity
} MixtureDensityNeighbour;

typedef struct {
    DensityOwn plain;
    real density, fluidity;
    Vec3 hydrostatic;
} MixtureDensityOwn;

KERNEL_FUNCTION real fluidity_of(real viscosity) { return 1 / greater(viscosity, REAL(1e-30)); }

// A pair's viscosity is the harmonic mean of its two. This is that, times SphConstants.viscous.
KERNEL_FUNCTION real viscous_between(SphConstants sph, real fluidity, real other_fluidity) {
    return 2 * sph.viscous * (1 / (fluidity + other_fluidity));
}

KERNEL_FUNCTION MixtureDensityNeighbour mixture_density_load(const PassData* in, size_t j, real w) {
    const Fluid fluid = fluid_of(in, j);
    const MixtureDensityNeighbour other = {density_load(in, j, w), fluid.density,
                                           fluidity_of(fluid.total_viscosity)};
    return other;
}

KERNEL_FUNCTION MixtureDensityOwn mixture_density_begin(const PassData* in, size_t i) {
    const Fluid fluid = fluid_of(in, i);
    const MixtureDensityOwn own = {density_begin(in, i), fluid.density,
                                   fluidity_of(fluid.total_viscosity),
                                   hydrostatic_gradient(in, fluid)};
    return own;
}

// The interface between two particles moves with the heavier, so the lighter takes more of their
// compression. Compression diffuses at the sound speed of their mean density.
KERNEL_FUNCTION void add_interface(DensitySums* sums, MixtureDensityOwn own, Vec3 offset,
                                   MixtureDensityNeighbour other) {
    const Separation apart = separation_of(offset);
    const Vec3 velocity = minus(other.plain.velocity, own.plain.velocity);
    const real lightness = 2 * own.density * (1 / (own.density + other.density));
    const real slowness = inverse_root(lightness);
    sums->continuity = add_continuity(sums->continuity, 1 - lightness, apart, velocity,
                                      dot3(velocity, offset), own.plain.half_step);
    sums->diffusion +=
        cube(apart.falloff) *
        ((lightness * slowness - 1) * (other.plain.compression - own.plain.compression) +
         (1 - slowness) * dot3(own.hydrostatic, offset));
}

KERNEL_FUNCTION void mixture_density_pair(DensitySums* sums, SphConstants sph,
                                          MixtureDensityOwn own, Vec3 offset,
                                          MixtureDensityNeighbour other) {
    own.plain.viscous = viscous_between(sph, own.fluidity, other.fluidity);
    density_pair(sums, sph, own.plain, offset, other.plain);
    if (any_differ(own.density, other.density)) add_interface(sums, own, offset, other);
}

KERNEL_FUNCTION DensitySums mixture_density_bounds(const PassData* in) {
    return density_bounds(in);
}

KERNEL_FUNCTION void mixture_density_finish(const PassData* in, uint i, DensitySums sums) {
    density_finish(in, i, sums);
}
