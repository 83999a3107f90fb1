// The density and viscosity pass between fluid particles. It reads velocities, and ends with each
// particle's new compression and pressure. `density` serves one kind of fluid, and
// `mixture_density` several.

// The walls and the moving boundary add to the same sums.
typedef struct {
    Vec3 force;         // N
    real density_rate;  // see SphConstants.compression
} DensitySums;

// The coefficients between two fluids.
typedef struct {
    Vec3 hydrostatic;  // gain in `DensityNeighbour.diffusing` per tick in still fluid
    real laminar;
    real artificial;
} Blend;

typedef struct {
    Vec3 velocity;
    real diffusing;  // its compression, times the weight of density diffusion
} DensityNeighbour;

typedef struct {
    DensityNeighbour self;
    Blend blend;
    real half_step;
} DensityOwn;

KERNEL_FUNCTION real harmonic_mean(real a, real b) {
    return 2 * a * (b / greater(a + b, REAL(1e-30)));
}

KERNEL_FUNCTION Blend blend_of(SphConstants sph, Vec3 head, Fluid a, Fluid b) {
    Blend blend;
    blend.hydrostatic =
        scale(head, (a.density + b.density) * (sph.diffusion / (2 * sph.bulk_modulus)));
    blend.laminar = sph.laminar * harmonic_mean(a.viscosity, b.viscosity);
    blend.artificial = sph.artificial * harmonic_mean(a.density, b.density);
    return blend;
}

// The continuity equation's term for one pair, taken back to the middle of the step by one term of
// its Taylor series. That makes the density second-order accurate with one grid per step.
// `diffusion` is added with the weight of the kernel's slope.
KERNEL_FUNCTION real add_continuity(real sum, Separation apart, Vec3 velocity, real receding,
                                    real half_step, real diffusion) {
    const real spread = half_step * dot3(velocity, velocity) + diffusion;
    const real earlier =
        apart.falloff + (3 / RADIUS_TICKS * half_step) * (receding * apart.inverse);
    return sum + (apart.falloff * apart.falloff) * (apart.falloff * spread - receding * earlier);
}

// The speed at which a pair closes, per tick of its distance; 0 if it parts.
KERNEL_FUNCTION real approach_of(Separation apart, real receding) {
    return positive_part(-(receding * apart.inverse), apart.inverse, 0);
}

KERNEL_FUNCTION real half_step_of(const PassData* in) {
    return in->sph.half_step * in->clock->time_step;
}

KERNEL_FUNCTION Fluid fluid_of(const PassData* in, size_t i) {
    return in->fluids[in->tags[i].object];
}

KERNEL_FUNCTION DensityNeighbour density_load(const PassData* in, size_t j, real w UNUSED) {
    const Vec4 motion = in->motions[j];
    const DensityNeighbour other = {xyz(motion), in->sph.diffusion * motion.w};
    return other;
}

KERNEL_FUNCTION DensityOwn density_begin(const PassData* in, size_t i) {
    const DensityOwn own = {density_load(in, i, 0),
                            blend_of(in->sph, *in->head, in->fluids[0], in->fluids[0]),
                            half_step_of(in)};
    return own;
}

// Continuity, density diffusion (Fourtakas et al. 2019), laminar viscosity (Morris et al. 1997) and
// artificial viscosity (Monaghan 1992).
KERNEL_FUNCTION void density_pair(DensitySums* sums, SphConstants sph UNUSED, DensityOwn own,
                                  Vec3 offset, DensityNeighbour other) {
    const Separation apart = separation_of(offset);
    const real slope = cube(apart.falloff);
    const Vec3 velocity = minus(other.velocity, own.self.velocity);
    const real receding = dot3(velocity, offset);

    const Vec3 still = own.blend.hydrostatic;
    const real diffusion = other.diffusing - own.self.diffusing - still.x * offset.x -
                           still.y * offset.y - still.z * offset.z;
    sums->density_rate =
        add_continuity(sums->density_rate, apart, velocity, receding, own.half_step, diffusion);

    sums->force = plus_scaled(sums->force, offset,
                              -slope * own.blend.artificial * approach_of(apart, receding));
    sums->force = plus_scaled(sums->force, velocity, slope * own.blend.laminar);
}

KERNEL_FUNCTION DensitySums density_bounds(const PassData* in) {
    const real force = in->options.largest_force;
    const DensitySums bounds = {{force, force, force}, in->options.largest_rate};
    return bounds;
}

// Advances the density by a whole step, and finds the pressure. Neighbours are still reading the
// old compression, so the new one waits in `compressions` until the pressure pass ends. The
// accumulator's w becomes the rate of compression, and `Position.w` the pressure term: the pressure
// times the volume squared, which lets fluids of any density meet (Hu and Adams 2006).
KERNEL_FUNCTION void density_finish(const PassData* in, uint i, DensitySums sums) {
    const SphConstants sph = in->sph;
    const Tag tag = in->tags[i];
    const Fluid fluid = in->fluids[tag.object];
    const real rate = sph.compression * size_of(fluid, tag) * sums.density_rate;
    const real compression =
        greater(in->motions[i].w + in->clock->time_step * rate, sph.least_compression);
    if (compression > 1) raise_fault(in->clock, tag.id, FAULT_DEFORMED);

    const real felt = sph.holds_tension ? compression : greater(compression, REAL(0));
    const FluidState state = {tait_pressure(sph.bulk_modulus, felt),
                              fluid.density * (1 + compression)};
    const real volume = volume_of(fluid, tag, compression);
    in->forces[i] =
        vec4(in->options.alone ? sums.force : plus(xyz(in->forces[i]), sums.force), rate);
    in->compressions[i] = compression;
    in->states[i] = state;
    in->positions[i].w = state.pressure * volume * volume;
}

// A mixture has the same law, with its coefficients found for each pair.

typedef DensitySums MixtureDensitySums;

typedef struct {
    DensityNeighbour plain;
    real density, viscosity;  // as in Fluid
} MixtureDensityNeighbour;

typedef struct {
    MixtureDensityNeighbour self;
    Vec3 head;
    real half_step;
} MixtureDensityOwn;

KERNEL_FUNCTION MixtureDensityNeighbour mixture_density_load(const PassData* in, size_t j, real w) {
    const Fluid fluid = fluid_of(in, j);
    const MixtureDensityNeighbour other = {density_load(in, j, w), fluid.density, fluid.viscosity};
    return other;
}

KERNEL_FUNCTION MixtureDensityOwn mixture_density_begin(const PassData* in, size_t i) {
    const MixtureDensityOwn own = {mixture_density_load(in, i, 0), *in->head, half_step_of(in)};
    return own;
}

KERNEL_FUNCTION void mixture_density_pair(DensitySums* sums, SphConstants sph,
                                          MixtureDensityOwn own, Vec3 offset,
                                          MixtureDensityNeighbour other) {
    const Fluid a = {own.self.density, own.self.viscosity, 0};
    const Fluid b = {other.density, other.viscosity, 0};
    const DensityOwn plain = {own.self.plain, blend_of(sph, own.head, a, b), own.half_step};
    density_pair(sums, sph, plain, offset, other.plain);
}

KERNEL_FUNCTION DensitySums mixture_density_bounds(const PassData* in) {
    return density_bounds(in);
}

KERNEL_FUNCTION void mixture_density_finish(const PassData* in, uint i, DensitySums sums) {
    density_finish(in, i, sums);
}
