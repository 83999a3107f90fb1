// The passes that extrapolate the fluid's pressure to the samples of walls and of the moving
// boundary.

typedef struct {
    Vec3 head;  // the hydrostatic gradient that the sample feels
} ExtrapolationOwn;

typedef struct {
    Vec3 weighted;  // as in add_extrapolation
} ExtrapolationSums;

// Walls do not pull, or fluid would hang from ceilings and tear away from them with a snap.
KERNEL_FUNCTION real pressure_at_sample(ExtrapolationSums sums) {
    return greater(extrapolated_pressure(sums.weighted), REAL(0));
}

typedef ExtrapolationOwn WallExtrapolationOwn;
typedef FluidState WallExtrapolationNeighbour;
typedef ExtrapolationSums WallExtrapolationSums;

KERNEL_FUNCTION bool wall_extrapolation_wanted(const PassData* in UNUSED, uint s UNUSED) {
    return true;
}

KERNEL_FUNCTION ExtrapolationOwn wall_extrapolation_begin(const PassData* in, size_t s UNUSED) {
    const ExtrapolationOwn own = {*in->head};
    return own;
}

KERNEL_FUNCTION FluidState wall_extrapolation_load(const PassData* in, size_t j, real w UNUSED) {
    return in->states[j];
}

KERNEL_FUNCTION void wall_extrapolation_pair(ExtrapolationSums* sums, SphConstants sph UNUSED,
                                             ExtrapolationOwn own, Vec3 offset, FluidState fluid) {
    sums->weighted = add_extrapolation(sums->weighted, own.head, offset, fluid);
}

KERNEL_FUNCTION void wall_extrapolation_finish(const PassData* in, uint s, ExtrapolationSums sums) {
    in->wall_pressures[s] = pressure_at_sample(sums);
}

typedef ExtrapolationOwn BoundaryExtrapolationOwn;
typedef FluidState BoundaryExtrapolationNeighbour;
typedef ExtrapolationSums BoundaryExtrapolationSums;

KERNEL_FUNCTION bool boundary_extrapolation_wanted(const PassData* in UNUSED, uint s UNUSED) {
    return true;
}

KERNEL_FUNCTION ExtrapolationOwn boundary_extrapolation_begin(const PassData* in, size_t s) {
    const ExtrapolationOwn own = {plus(*in->head, xyz(in->samples[s].head))};
    return own;
}

KERNEL_FUNCTION FluidState boundary_extrapolation_load(const PassData* in, size_t j,
                                                       real w UNUSED) {
    return in->states[j];
}

KERNEL_FUNCTION void boundary_extrapolation_pair(ExtrapolationSums* sums, SphConstants sph UNUSED,
                                                 ExtrapolationOwn own, Vec3 offset,
                                                 FluidState fluid) {
    sums->weighted = add_extrapolation(sums->weighted, own.head, offset, fluid);
}

// It also keeps each pressure under its sample's id, for inlets.
KERNEL_FUNCTION void boundary_extrapolation_finish(const PassData* in, uint s,
                                                   ExtrapolationSums sums) {
    in->sample_pressures[in->sample_tags[s].id] = in->samples[s].head.w = pressure_at_sample(sums);
}
