// The passes that extrapolate the fluid's pressure to the samples of walls and of the moving
// boundary. A sample reads only the fluid in front of it.

typedef struct {
    Vec3 hydrostatic;  // the hydrostatic gradient that the sample feels
    Vec3 normal;       // zero if it faces both ways
} WallExtrapolationOwn;

typedef struct {
    Vec3 weighted;  // as in add_extrapolation
} WallExtrapolationSums;

typedef SampleState WallExtrapolationNeighbour;

KERNEL_FUNCTION SampleState state_at_sample(Vec3 weighted) {
    const SampleState state = {extrapolated_pressure(weighted),
                               weighted.z / greater(weighted.y, REAL(1e-30))};
    return state;
}

KERNEL_FUNCTION bool wall_extrapolation_wanted(const PassData* in UNUSED, uint s UNUSED) {
    return true;
}

KERNEL_FUNCTION WallExtrapolationOwn wall_extrapolation_begin(const PassData* in, size_t s) {
    const WallExtrapolationOwn own = {*in->hydrostatic, xyz(in->wall_samples[s].surface)};
    return own;
}

KERNEL_FUNCTION SampleState wall_extrapolation_load(const PassData* in, size_t j, real w UNUSED) {
    const SampleState fluid = {in->states[j].pressure, in->states[j].density};
    return fluid;
}

KERNEL_FUNCTION void wall_extrapolation_pair(WallExtrapolationSums* sums, SphConstants sph,
                                             WallExtrapolationOwn own, Vec3 offset,
                                             SampleState fluid) {
    const real weight =
        wendland(falloff_at(offset)) * facing_share(sph, scale(offset, -1), own.normal);
    sums->weighted = add_extrapolation(sums->weighted, own.hydrostatic, offset, weight, fluid);
}

KERNEL_FUNCTION void wall_extrapolation_finish(const PassData* in, uint s,
                                               WallExtrapolationSums sums) {
    in->wall_states[s] = state_at_sample(sums.weighted);
}

typedef WallExtrapolationOwn BoundaryExtrapolationOwn;
typedef SampleState BoundaryExtrapolationNeighbour;
typedef WallExtrapolationSums BoundaryExtrapolationSums;

KERNEL_FUNCTION bool boundary_extrapolation_wanted(const PassData* in UNUSED, uint s UNUSED) {
    return true;
}

KERNEL_FUNCTION WallExtrapolationOwn boundary_extrapolation_begin(const PassData* in, size_t s) {
    const Vec4 surface = in->samples[s].wall.surface;
    const WallExtrapolationOwn own = {plus(*in->hydrostatic, xyz(in->samples[s].hydrostatic)),
                                      scale(xyz(surface), surface.w < 0 ? 0 : 1)};
    return own;
}

KERNEL_FUNCTION SampleState boundary_extrapolation_load(const PassData* in, size_t j, real w) {
    return wall_extrapolation_load(in, j, w);
}

KERNEL_FUNCTION void boundary_extrapolation_pair(WallExtrapolationSums* sums, SphConstants sph,
                                                 WallExtrapolationOwn own, Vec3 offset,
                                                 SampleState fluid) {
    wall_extrapolation_pair(sums, sph, own, offset, fluid);
}

// It also keeps each pressure under its sample's id, for inlets. Cloth displaces no particles, so
// it is given its buoyancy here, and the fluid feels no reaction to that.
KERNEL_FUNCTION void boundary_extrapolation_finish(const PassData* in, uint s,
                                                   WallExtrapolationSums sums) {
    const uint id = in->sample_tags[s].id;
    const SampleState state = state_at_sample(sums.weighted);
    in->sample_pressures[id] = in->samples[s].hydrostatic.w = state.pressure;
    in->samples[s].exposed.w = state.density;
    in->sample_lendings[id].w = in->sph.weight * sums.weighted.z;
    const real displaced = in->boundary.buoyancy * in->sample_motions[s].w *
                           magnitude(in->samples[s].wall.surface.w) * in->sph.weight *
                           sums.weighted.z;
    if (in->sample_motions[s].w > 0)
        in->sample_lifts[id] = vec4(scale(*in->hydrostatic, -displaced), 0);
}

// The pass in which fluid takes the force that light bodies hand over, as
// kernels/coupling/borrowed_mass.h describes. Its weights are those of the extrapolation, so the
// particles' shares add up to the whole.

typedef PressureSums LendingSums;

typedef struct {
    real density;
} LendingOwn;

typedef struct {
    Vec3 push;
    Vec3 normal;  // zero if it faces both ways
} LendingNeighbour;

KERNEL_FUNCTION bool lending_wanted(const PassData* in, uint i) { return is_near_other(in, i); }

KERNEL_FUNCTION LendingOwn lending_begin(const PassData* in, size_t i) {
    const LendingOwn own = {in->sph.weight * in->states[i].density};
    return own;
}

KERNEL_FUNCTION LendingNeighbour lending_load(const PassData* in, size_t s, real w UNUSED) {
    const LendingNeighbour sample = {xyz(in->sample_lendings[in->sample_tags[s].id]),
                                     boundary_extrapolation_begin(in, s).normal};
    return sample;
}

KERNEL_FUNCTION void lending_pair(PressureSums* sums, SphConstants sph, LendingOwn own, Vec3 offset,
                                  LendingNeighbour sample) {
    const real weight = wendland(falloff_at(offset)) * facing_share(sph, offset, sample.normal);
    sums->force = plus_scaled(sums->force, sample.push, own.density * weight);
}

KERNEL_FUNCTION void lending_finish(const PassData* in, uint i, PressureSums sums) {
    in->forces[i] = plus4(in->forces[i], vec4(sums.force, 0));
}
