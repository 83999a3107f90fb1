// The passes between the fluid and the boundary that moves. They have the laws of a wall, seen from
// the sample. All of the force is found in the pressure pass, so that a body gets its reaction at
// once.

typedef DensitySums BoundaryDensitySums;

typedef struct {
    Vec3 velocity;
    real half_step;
} BoundaryDensityOwn;

typedef struct {
    real volume;
    Vec3 velocity;
} BoundaryDensityNeighbour;

KERNEL_FUNCTION bool boundary_density_wanted(const PassData* in, uint i) {
    return is_near_other(in, i);
}

KERNEL_FUNCTION BoundaryDensityOwn boundary_density_begin(const PassData* in, size_t i) {
    const BoundaryDensityOwn own = {xyz(in->motions[i]), half_step_of(in)};
    return own;
}

KERNEL_FUNCTION BoundaryDensityNeighbour boundary_density_load(const PassData* in, size_t s,
                                                               real w) {
    const BoundaryDensityNeighbour sample = {w, xyz(in->sample_motions[s])};
    return sample;
}

KERNEL_FUNCTION void boundary_density_pair(DensitySums* sums, SphConstants sph UNUSED,
                                           BoundaryDensityOwn own, Vec3 offset,
                                           BoundaryDensityNeighbour sample) {
    const Vec3 velocity = minus(sample.velocity, own.velocity);
    sums->density_rate += sample.volume * add_continuity(0, separation_of(offset), velocity,
                                                         dot3(velocity, offset), own.half_step, 0);
}

KERNEL_FUNCTION void boundary_density_finish(const PassData* in, uint i, DensitySums sums) {
    sums.density_rate /= size_of(fluid_of(in, i), in->tags[i]);
    set_apart(in, in->boundary_sums, i, PARTS_OF(sums));
}

// A fluid particle as the boundary meets it.
typedef struct {
    WallDensityOwn viscous;
    WallPressureOwn pressing;
    real mass;
    real viscosity;  // dynamic
} CoupledParticle;

typedef struct {
    WallDensityNeighbour wall;
    Vec3 velocity;
    real area;  // over that of a footprint; 0 but for cloth
    real pressure;
} CoupledSample;

typedef struct {
    BoundaryConstants boundary;
    Vec3 head;
} CouplingConstants;

KERNEL_FUNCTION CoupledParticle coupled_particle(const PassData* in, size_t i) {
    const CoupledParticle particle = {wall_density_begin(in, i), wall_pressure_begin(in, i),
                                      in->tags[i].mass, fluid_of(in, i).viscosity};
    return particle;
}

KERNEL_FUNCTION CoupledSample coupled_sample(const PassData* in, size_t s, real volume) {
    const Vec4 motion = in->sample_motions[s];
    const CoupledSample sample = {wall_record(in->samples[s].wall, volume), xyz(motion), motion.w,
                                  in->samples[s].head.w};
    return sample;
}

// The force of a sheet on a particle. Pressure passes through cloth from fluid to fluid, so it
// needs only a spring that keeps them apart, drag, and the buoyancy of its own thickness.
KERNEL_FUNCTION Vec3 sheet_force(SphConstants sph, CouplingConstants constants, CoupledParticle own,
                                 Vec3 offset, CoupledSample sample) {
    const BoundaryConstants boundary = constants.boundary;
    const Vec3 velocity = scale(own.viscous.velocity, -1);
    const Vec3 normal = sample.wall.normal;
    const real clearance = -dot3(offset, normal);
    const real aside = (dot3(offset, offset) - clearance * clearance) / (sph.spacing * sph.spacing);
    const real footprint =
        sample.area * greater(1 - aside, REAL(0)) * saturate(2 - 2 * clearance / sph.spacing);
    const real spring = 2 * sph.contact * greater(boundary.standoff - clearance, REAL(0));
    const Vec3 force = plus_scaled(scale(velocity, boundary.drag * own.viscosity), normal,
                                   own.mass * (spring + boundary.damping * dot3(velocity, normal)));
    const real displaced = boundary.buoyancy * sample.area * sample.wall.depth * sph.weight *
                           wendland(separation_of(offset).falloff);
    return plus_scaled(scale(force, footprint), constants.head, own.mass * displaced);
}

// The force of a sample on a particle. The offset points at the sample.
KERNEL_FUNCTION Vec3 boundary_force(SphConstants sph, CouplingConstants constants,
                                    CoupledParticle own, Vec3 offset, CoupledSample sample) {
    // A negative depth marks a sample whose normal turns to face the fluid.
    const real side =
        if_less(sample.wall.depth, 0, if_less(0, dot3(offset, sample.wall.normal), -1, 1), 1);
    sample.wall.normal = scale(sample.wall.normal, side);
    sample.wall.depth = magnitude(sample.wall.depth);
    own.viscous.velocity = minus(own.viscous.velocity, sample.velocity);

    DensitySums viscous = {{0, 0, 0}, 0};
    wall_density_pair(&viscous, sph, own.viscous, offset, sample.wall);
    PressureSums sums = {viscous.force};
    const WallPressureNeighbour pressing = {sample.wall.volume, sample.pressure};
    wall_pressure_pair(&sums, sph, own.pressing, offset, pressing);
    if (!is_set(constants.boundary.sheets)) return sums.force;
    return plus(sums.force, sheet_force(sph, constants, own, offset, sample));
}

// The force on the fluid.

typedef PressureSums BoundaryPressureSums;
typedef CoupledSample BoundaryPressureNeighbour;

typedef struct {
    CouplingConstants constants;
    CoupledParticle particle;
} BoundaryPressureOwn;

KERNEL_FUNCTION bool boundary_pressure_wanted(const PassData* in, uint i) {
    return is_near_other(in, i);
}

KERNEL_FUNCTION BoundaryPressureOwn boundary_pressure_begin(const PassData* in, size_t i) {
    const BoundaryPressureOwn own = {{in->boundary, *in->head}, coupled_particle(in, i)};
    return own;
}

KERNEL_FUNCTION CoupledSample boundary_pressure_load(const PassData* in, size_t s, real w) {
    return coupled_sample(in, s, w);
}

KERNEL_FUNCTION void boundary_pressure_pair(PressureSums* sums, SphConstants sph,
                                            BoundaryPressureOwn own, Vec3 offset,
                                            CoupledSample sample) {
    sums->force =
        plus(sums->force, boundary_force(sph, own.constants, own.particle, offset, sample));
}

// A sample's load is kept under its id.
KERNEL_FUNCTION void boundary_pressure_react(const PassData* in, uint s, PressureSums pair) {
    const uint id = in->sample_tags[s].id;
    if (id >= in->options.first_id)
        deposit(in->sink, in->totals, in->sample_loads, id, vec4(scale(pair.force, -1), 0));
}

KERNEL_FUNCTION void boundary_pressure_finish(const PassData* in, uint i, PressureSums sums) {
    set_apart(in, in->boundary_sums, i, PARTS_OF(sums));
}

// The same reaction, gathered from the samples' side.

typedef struct {
    Vec3 force;
} BoundaryLoadSums;

typedef CoupledParticle BoundaryLoadNeighbour;

typedef struct {
    CouplingConstants constants;
    CoupledSample sample;
} BoundaryLoadOwn;

KERNEL_FUNCTION bool boundary_load_wanted(const PassData* in, uint s) {
    return in->sample_tags[s].id >= in->options.first_id;
}

KERNEL_FUNCTION BoundaryLoadOwn boundary_load_begin(const PassData* in, size_t s) {
    const BoundaryLoadOwn own = {{in->boundary, *in->head},
                                 coupled_sample(in, s, in->own_positions[s].w)};
    return own;
}

KERNEL_FUNCTION CoupledParticle boundary_load_load(const PassData* in, size_t j, real w UNUSED) {
    return coupled_particle(in, j);
}

KERNEL_FUNCTION void boundary_load_pair(BoundaryLoadSums* sums, SphConstants sph,
                                        BoundaryLoadOwn own, Vec3 offset,
                                        CoupledParticle particle) {
    sums->force = minus(
        sums->force, boundary_force(sph, own.constants, particle, scale(offset, -1), own.sample));
}

KERNEL_FUNCTION void boundary_load_finish(const PassData* in, uint s, BoundaryLoadSums sums) {
    in->sample_loads[in->sample_tags[s].id] = vec4(sums.force, 0);
}
