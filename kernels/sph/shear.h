// The pass that measures each particle's rate of shear, for fluids whose viscosity follows it. It
// ends by finding the viscosity and the elastic stress. docs/viscosity.md has the equations.

// Offsets are in search radii here, since the fourth power of fixed-point units would overflow.
typedef struct {
    Vec3 normal, shear;  // how fast the lines to the neighbours stretch, as a Symmetric
    real spread;         // what that would be for a unit rate of stretching in every direction
} ShearSums;

typedef struct {
    Vec3 velocity;
} ShearNeighbour;

typedef ShearNeighbour ShearOwn;

// Only stretching along the line counts, so a rigid rotation gives nothing, even at a surface.
KERNEL_FUNCTION void add_stretching(ShearSums* sums, real count, Vec3 offset, Vec3 velocity) {
    const Vec3 r = scale(offset, 1 / RADIUS_UNITS);
    const real slope = count * cube(falloff_at(offset));
    const Vec3 line = scale(r, slope * dot3(velocity, r));
    sums->normal = plus(sums->normal, vec3(line.x * r.x, line.y * r.y, line.z * r.z));
    sums->shear = plus(sums->shear, vec3(line.x * r.y, line.y * r.z, line.x * r.z));
    sums->spread += slope * dot3(r, r) * dot3(r, r);
}

KERNEL_FUNCTION ShearNeighbour shear_load(const PassData* in, size_t j, real w UNUSED) {
    const ShearNeighbour other = {xyz(in->motions[j])};
    return other;
}

KERNEL_FUNCTION ShearOwn shear_begin(const PassData* in, size_t i) { return shear_load(in, i, 0); }

KERNEL_FUNCTION void shear_pair(ShearSums* sums, SphConstants sph UNUSED, ShearOwn own, Vec3 offset,
                                ShearNeighbour other) {
    add_stretching(sums, 1, offset, minus(other.velocity, own.velocity));
}

KERNEL_FUNCTION ShearSums shear_bounds(const PassData* in) {
    const real speed = in->options.speed_limit;
    const ShearSums bounds = {{speed, speed, speed}, {speed, speed, speed}, 16 / in->sph.weight};
    return bounds;
}

// Twice the rate of strain, less its part that changes the volume, 1/s.
KERNEL_FUNCTION Symmetric shearing_of(const PassData* in, ShearSums sums) {
    const bool flat = in->rheology.dimensions == 2;
    const real mean = (sums.normal.x + sums.normal.y + sums.normal.z) / in->rheology.dimensions;
    const Symmetric stretching = {minus(sums.normal, vec3(mean, flat ? 0 : mean, mean)),
                                  sums.shear};
    return symmetric_scaled(
        stretching, in->rheology.shearing / greater(sums.spread, in->rheology.least_spread));
}

// The law without its yield stress, Pa s. The table is exact for a power law.
KERNEL_FUNCTION real viscosity_at(const PassData* in, uint object, real shear_rate) {
    const real last = (real)(in->rheology.entries - 1);
    const real place =
        lesser(in->rheology.per_log * log_of(shear_rate / in->rheology.least_rate), last);
    const real below = lesser(greater(round_down(place), REAL(0)), last - 1);
    GLOBAL const real* const entry =
        in->log_viscosities + object * in->rheology.entries + (uint)below;
    return exp_of(entry[0] + (place - below) * (entry[1] - entry[0]));
}

// The viscosity between particles takes as much of the law's stress as the step allows. The rest is
// borne by an elastic stress, which holds up to what is left of the yield stress, and relaxes
// through what is left of the viscosity. So a steady flow follows the law exactly, and fluid that
// has not yielded stands still.
KERNEL_FUNCTION void shear_finish(const PassData* in, uint i, ShearSums sums) {
    const uint object = fluid_index(in->tags[i]);
    const Fluid fluid = in->fluids[object];
    const ViscosityLaw law = in->viscosity_laws[object];
    const Symmetric shearing = shearing_of(in, sums);
    const real rate = greater(intensity_of(shearing), in->rheology.least_rate);
    const real smooth = viscosity_at(in, object, rate);
    const real apparent = smooth + law.yield_stress / rate;
    const real direct = lesser(apparent, fluid.viscosity);
    const real eddy = fluid.density * lesser(in->rheology.eddy_area * rate,
                                             in->rheology.most_eddy_area * fluid.crossing_rate);
    real borne = 0;
    if (in->rheology.elastic) {
        const real limit =
            greater(law.yield_stress - greater(direct - smooth, REAL(0)) * rate, REAL(0));
        const real excess = greater(smooth - direct, REAL(0));
        const real stiffness = law.shear_modulus * in->clock->time_step;
        const Symmetric trial = symmetric_plus_scaled(in->stresses[i], shearing, stiffness);
        const real intensity = intensity_of(trial);
        const real relaxed = stiffness / greater(excess + stiffness, REAL(1e-30));
        borne = intensity - relaxed * greater(intensity - limit, REAL(0));
        in->stresses[i] = symmetric_scaled(trial, borne / greater(intensity, REAL(1e-30)));
    }
    const Viscosity found = {direct, greater(direct, law.least) + law.added + eddy, borne,
                             (apparent + eddy) / fluid.density};
    in->viscosities[i] = found;
}

// The same with the walls that stand still, or with the moving boundary.

typedef ShearSums SolidShearSums;
typedef WallDensityNeighbour SolidShearNeighbour;

typedef struct {
    Vec3 velocity;
    real inverse_size;
} SolidShearOwn;

// A sample of either layer. Its velocity is the whole of its surface's.
KERNEL_FUNCTION WallDensityNeighbour solid_sample(const PassData* in, size_t s, real volume) {
    if (!in->options.meets_moving) return wall_record(in->wall_samples[s], volume);
    WallDensityNeighbour sample = wall_record(in->samples[s].wall, volume);
    sample.velocity = plus(sample.velocity, xyz(in->sample_motions[s]));
    return sample;
}

KERNEL_FUNCTION bool solid_shear_wanted(const PassData* in, uint i) { return is_near_other(in, i); }

KERNEL_FUNCTION SolidShearOwn solid_shear_begin(const PassData* in, size_t i) {
    const Tag tag = in->tags[i];
    const SolidShearOwn own = {xyz(in->motions[i]), 1 / size_of(in->fluids[fluid_index(tag)], tag)};
    return own;
}

KERNEL_FUNCTION WallDensityNeighbour solid_shear_load(const PassData* in, size_t s, real w) {
    return solid_sample(in, s, w);
}

// A wall that lets fluid slip counts as no neighbour, like the air.
KERNEL_FUNCTION void solid_shear_pair(ShearSums* sums, SphConstants sph, SolidShearOwn own,
                                      Vec3 offset, WallDensityNeighbour wall) {
    add_stretching(sums, wall.volume * own.inverse_size * saturate(wall.surface), offset,
                   scale(minus(wall.velocity, own.velocity),
                         no_slip_lever(sph, offset, turned_towards(offset, wall))));
}

KERNEL_FUNCTION void solid_shear_finish(const PassData* in, uint i, ShearSums sums) {
    finish_at_solid(in, i, PARTS_OF(sums));
}
