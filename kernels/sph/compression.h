// How the density pass ends: what a particle's sums do to its compression, its pressure and the air
// that has reached it. docs/methods.md has the equations.

// The fluid, the walls and the moving boundary all add to these. Each is weighted by the kernel's
// slope, except `concentration`, which is a quarter of the kernel's own sum.
typedef struct {
    Vec3 force;  // N
    real continuity;
    Vec3 gradient;   // of the concentration
    real diffusion;  // before the hydrostatic part is taken out, which `gradient` gives
    real concentration;
    real strain;
    real air;
    real solid;  // the kernel's sum over walls
} DensitySums;

KERNEL_FUNCTION Fluid fluid_of(const PassData* in, size_t i) {
    Fluid fluid = in->fluids[fluid_index(in->tags[i])];
    if (in->rheology.entries == 0) return fluid;
    fluid.viscosity = in->viscosities[i].own;
    fluid.total_viscosity = in->viscosities[i].total;
    return fluid;
}

// The gain in compression per fixed-point unit in still fluid.
KERNEL_FUNCTION Vec3 hydrostatic_gradient(const PassData* in, Fluid fluid) {
    return scale(*in->hydrostatic, fluid.density / in->sph.bulk_modulus);
}

// 1 if air has reached none of a particle's neighbours, and 0 if it has reached any to speak of.
KERNEL_FUNCTION real airless_share(real air_around) { return saturate(1 - 50 * air_around); }

// Air enters at the free surface, spreads through fluid that has expanded, and is driven out of
// fluid that is compressed. A surface with no air around may be that of a passing void, so it must
// last a while, unless it is there from the start and bears no weight. Where there is air around,
// only the share of the kernel that is `unwalled` can show a surface.
KERNEL_FUNCTION real advanced_air(const PassData* in, real air, real compression,
                                  real concentration, real lopsidedness, real around,
                                  real unwalled) {
    if (in->laws.enclosed != 0) return 0;
    const real step = in->clock->time_step;
    const real airless = airless_share(around);
    const real room = unwalled + airless * (1 - unwalled);
    if (1 - concentration >
            room * (1 - in->laws.exposed_concentration + in->laws.void_deficit * airless) ||
        lopsidedness > room * in->laws.exposed_gradient) {
        const bool open = airless == 0 || (step == 0 && compression < in->laws.surface_compression);
        return open ? 1 : lesser(air + in->laws.opening_rate * step, REAL(1));
    }
    if (compression > 0) return greater(air - in->laws.sealing_rate * step, REAL(0));
    if (around <= in->laws.venting_share) return air;
    return lesser(air + in->laws.venting_rate * square_root(-compression) * step, REAL(1));
}

// What ties the compression to the positions, in one step. At a free surface the concentration says
// only that the compression lies within a band. Loosely packed fluid loses its pressure, but is not
// put under tension, which would pull thin jets and drops together.
KERNEL_FUNCTION real volume_correction(const PassData* in, real compression, real concentration,
                                       real lopsidedness) {
    const real least = lesser(concentration - 1, in->laws.most_corrected_compression);
    const real most = concentration - 1 + in->laws.surface_deficit * lopsidedness * lopsidedness;
    const real target = lesser(greater(compression, least), most);
    return greater(in->laws.relaxation * in->clock->time_step * (target - compression),
                   -greater(compression, REAL(0)));
}

// The lowest pressure that fluid holds once air has reached it. Where viscous fluid is stretched,
// the pressure at its surface is below zero by the viscous stress.
KERNEL_FUNCTION real cohesion_of(const PassData* in, size_t i, Fluid fluid, real strain_rate) {
    if (in->rheology.entries == 0)
        return -in->laws.viscous_cohesion * fluid.viscosity * strain_rate;
    const Viscosity viscosity = in->viscosities[i];
    return -in->laws.viscous_cohesion * (viscosity.own * strain_rate + viscosity.borne);
}

// A uniform pressure pushes disordered particles apart. This is the share of that force which is
// taken back, away from the free surface.
KERNEL_FUNCTION real relief_of(const PassData* in, real concentration, real lopsidedness) {
    if (in->laws.enclosed != 0) return 1;
    return in->laws.relieves * saturate(2 - 10 * lopsidedness) *
           saturate(10 * (concentration - in->laws.exposed_concentration));
}

// A uniform suction pulls disordered particles into clumps, and opens voids between them, which in
// real fluid the atmosphere's pressure keeps closed. This advances the suction that a particle has
// lately had, from the mean compression around it, and gives the pressure that stands for that.
KERNEL_FUNCTION real back_pressure(const PassData* in, uint i, real mean_compression,
                                   real air_around, real lopsidedness) {
    const FluidConstants laws = in->laws;
    const real before = in->suctions[i];
    const real expansion = lesser(greater(-mean_compression, REAL(0)), laws.most_suction);
    const real change = in->sph.bulk_modulus * expansion - before;
    const real rate = change > 0 ? laws.suction_rise : laws.suction_fall;
    const real suction = before + change * rate * in->clock->time_step;
    in->suctions[i] = suction;
    return laws.suction_push * suction * airless_share(air_around) *
           saturate(10 * (laws.largest_void - lopsidedness));
}

// How much of the gradient's correction a particle takes. Solids have no part in it, so there is
// none within their reach. Nor is there any in spray.
KERNEL_FUNCTION real corrected_share(FluidConstants laws, real concentration, real solid) {
    if (laws.spread == 0) return 0;
    return saturate(1 - solid * laws.per_uncorrected_share) *
           saturate(10 * (concentration - laws.uncorrected_concentration));
}

// The stress that gives back what artificial viscosity takes from a smooth flow, but never more
// than the particle has lost. The sum for the strain falls short by the share of the support that
// is `filled` with fluid.
KERNEL_FUNCTION Symmetric returning_stress(const PassData* in, uint i, real strain_rate,
                                           real filled) {
    const Symmetric strain = in->strain_rates[i];
    const real smooth = greater(2 * double_dot(strain, strain), REAL(1e-30));
    const real gain =
        lesser(strain_rate * strain_rate, smooth / greater(filled, REAL(0.5))) / smooth;
    return symmetric_scaled(strain, 2 * in->laws.returned_viscosity * gain);
}

// Leaves the passes of tension.h a particle's gradient of colour, and takes it to lie under the
// surface until they find otherwise.
KERNEL_FUNCTION void begin_surface(const PassData* in, uint i, Vec3 inward) {
    in->inward[i] = vec4(inward, in->tensions[fluid_index(in->tags[i])]);
    in->pulls[i] = in->normals[i] = zero4();
    in->turnings[i] = 0;
}

// Advances the compression by a whole step, and finds the pressure. Neighbours are still reading
// the old compression and air, so the new ones wait in `compressions` and `states` until the
// pressure pass ends. The accumulator's w becomes the rate of compression, and `Position.w` the
// pressure term: the pressure times the volume squared (Hu and Adams 2006).
KERNEL_FUNCTION void density_finish(const PassData* in, uint i, DensitySums sums) {
    const SphConstants sph = in->sph;
    const FluidConstants laws = in->laws;
    const Tag tag = in->tags[i];
    const Fluid fluid = in->fluids[fluid_index(tag)];
    const real size = size_of(fluid, tag);
    const real before = in->motions[i].w;

    const real concentration = 4 * laws.concentration * size * sums.concentration;
    const Vec3 steepness = scale(sums.gradient, laws.steepness * size);
    const real lopsidedness = square_root(dot3(steepness, steepness));
    const real air_around = laws.air_share * sums.air;
    const real solid = laws.concentration * size * sums.solid;
    const real unwalled = greater(1 - solid, laws.least_open_share);
    const real air =
        advanced_air(in, in->airs[i], before, concentration, lopsidedness, air_around, unwalled);

    // Walls do not shrink with the fluid, so the sum is over the share of the kernel that is left.
    // That would make spray at a wall too stiff for the step, so it fades as the gradient steepens.
    const real corrected = corrected_share(laws, concentration, solid);
    real continuity = sph.compression * size * sums.continuity /
                      greater(unwalled, saturate(2 * lopsidedness * lopsidedness));
    if (corrected > 0)
        continuity -= corrected * size * double_dot(in->corrections[i], in->strain_rates[i]);
    const real excess = sums.diffusion - dot3(hydrostatic_gradient(in, fluid), sums.gradient);
    const real rate = continuity + laws.diffusion * fluid.crossing_rate * size * excess;
    const real compression = greater(before + in->clock->time_step * rate +
                                         volume_correction(in, before, concentration, lopsidedness),
                                     sph.least_compression);
    if (compression > 1) raise_fault(in->clock, tag.id, FAULT_DEFORMED);

    // The acoustic damper (Sun et al. 2023) is a bulk viscosity, so it damps sound and not flow.
    const real bulk_viscosity = sph.bulk_modulus * laws.damping / fluid.crossing_rate;
    FluidState state = {tait_pressure(sph.bulk_modulus, compression) + bulk_viscosity * continuity,
                        fluid.density * (1 + compression), air,
                        square_root(laws.strain * greater(sums.strain, REAL(0)))};
    const real vented = greater(state.pressure, cohesion_of(in, i, fluid, state.strain_rate));
    if (!sph.holds_tension) state.pressure = vented + (1 - air) * (state.pressure - vented);

    const real volume = size / (1 + compression);
    const real term = state.pressure * volume * volume;
    const real back =
        back_pressure(in, i, before + laws.air_share * excess, air_around + air, lopsidedness);
    const real relief = term * relief_of(in, concentration, lopsidedness) - back * size * size;
    const Vec3 force = plus_scaled(sums.force, sums.gradient, 2 * sph.push * relief);
    in->forces[i] = vec4(in->options.alone ? force : plus(xyz(in->forces[i]), force), rate);
    in->compressions[i] = compression;
    in->states[i] = state;
    in->positions[i].w = term;
    if (laws.spread != 0)
        in->corrections[i] = returning_stress(in, i, state.strain_rate, concentration - solid);
    if (laws.tension != 0) begin_surface(in, i, scale(sums.gradient, size / (1 + before)));
}
