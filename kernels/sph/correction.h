// The correction of the kernel's gradient, which lets waves travel. docs/methods.md has the
// equations.
//
// `moments` runs before the density pass. It leaves what the correction adds to the identity in
// `corrections`, and the rate of strain in `strain_rates`. The density pass corrects continuity
// with them. It then overwrites the first with the stress that gives back artificial viscosity,
// whose forces `corrected_pressure` sums with those of the pressure.

// Offsets are in search radii here.
typedef struct {
    Symmetric spread;      // of the offsets
    Symmetric stretching;  // of the velocities along them
} MomentsSums;

typedef struct {
    Vec3 velocity;
} MomentsNeighbour;

typedef MomentsNeighbour MomentsOwn;

KERNEL_FUNCTION MomentsNeighbour moments_load(const PassData* in, size_t j, real w UNUSED) {
    const MomentsNeighbour other = {xyz(in->motions[j])};
    return other;
}

KERNEL_FUNCTION MomentsOwn moments_begin(const PassData* in, size_t i) {
    return moments_load(in, i, 0);
}

// moments_finish() halves the shear of `stretching`.
KERNEL_FUNCTION void moments_pair(MomentsSums* sums, SphConstants sph UNUSED, MomentsOwn own,
                                  Vec3 offset, MomentsNeighbour other) {
    const Vec3 r = scale(offset, 1 / RADIUS_UNITS);
    const Vec3 s = scale(r, cube(falloff_at(offset)));
    const Vec3 u = minus(other.velocity, own.velocity);
    sums->spread.normal = plus(sums->spread.normal, vec3(s.x * r.x, s.y * r.y, s.z * r.z));
    sums->spread.shear = plus(sums->spread.shear, vec3(s.x * r.y, s.y * r.z, s.x * r.z));
    sums->stretching.normal = plus(sums->stretching.normal, vec3(s.x * u.x, s.y * u.y, s.z * u.z));
    sums->stretching.shear =
        plus(sums->stretching.shear,
             vec3(s.x * u.y + s.y * u.x, s.y * u.z + s.z * u.y, s.x * u.z + s.z * u.x));
}

KERNEL_FUNCTION MomentsSums moments_bounds(const PassData* in) {
    const real count = 16 / in->sph.weight;
    const real speed = 4 * in->options.speed_limit;
    const MomentsSums bounds = {{{count, count, count}, {count, count, count}},
                                {{speed, speed, speed}, {speed, speed, speed}}};
    return bounds;
}

// The exact correction is the inverse of the spread, which a particle with few neighbours lacks.
// These first terms of its series are bounded, and are enough.
KERNEL_FUNCTION void moments_finish(const PassData* in, uint i, MomentsSums sums) {
    const Tag tag = in->tags[i];
    const real volume = volume_of(in->fluids[fluid_index(tag)], tag, in->motions[i].w);
    Symmetric lack = symmetric_scaled(sums.spread, -in->laws.spread * volume);
    lack.normal = plus(lack.normal, vec3(1, 1, 1));
    in->corrections[i] = symmetric_plus_scaled(lack, symmetric_squared(lack), 1);
    const Symmetric stretching = {sums.stretching.normal, scale(sums.stretching.shear, REAL(0.5))};
    in->strain_rates[i] = symmetric_scaled(stretching, in->sph.compression * RADIUS_UNITS);
}

typedef PressureSums CorrectedPressureSums;

typedef struct {
    MixturePressureNeighbour plain;
    Symmetric stress;  // in the units of `plain.term`
} CorrectedPressureNeighbour;

typedef CorrectedPressureNeighbour CorrectedPressureOwn;

KERNEL_FUNCTION CorrectedPressureNeighbour corrected_pressure_load(const PassData* in, size_t j,
                                                                   real w) {
    const CorrectedPressureNeighbour other = {mixture_pressure_load(in, j, w),
                                              symmetric_scaled(in->corrections[j], in->sph.push)};
    return other;
}

KERNEL_FUNCTION CorrectedPressureOwn corrected_pressure_begin(const PassData* in, size_t i) {
    return corrected_pressure_load(in, i, in->other_positions[i].w);
}

KERNEL_FUNCTION void corrected_pressure_pair(PressureSums* sums, SphConstants sph UNUSED,
                                             CorrectedPressureOwn own, Vec3 offset,
                                             CorrectedPressureNeighbour other) {
    const real terms = twice_interface_pressure(own.plain.term, own.plain.density, other.plain.term,
                                                other.plain.density);
    const Vec3 push = plus_scaled(
        symmetric_times(symmetric_plus_scaled(own.stress, other.stress, 1), offset), offset, terms);
    sums->force = plus_scaled(sums->force, push, -cube(falloff_at(offset)));
}

KERNEL_FUNCTION PressureSums corrected_pressure_bounds(const PassData* in) {
    return pressure_bounds(in);
}

KERNEL_FUNCTION void corrected_pressure_finish(const PassData* in, uint i, PressureSums sums) {
    pressure_finish(in, i, sums);
}
