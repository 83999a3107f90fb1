// The two passes between the fluid and the walls that stand still.
//
// A force probe runs them with a copy of the wall positions in which the other walls have no
// volume, and with flags of nearness for its wall alone.

// Ends a wall's part of a pass, whose sums must begin with the force.
KERNEL_FUNCTION void finish_at_walls(const PassData* in, uint i, const real* parts, int count) {
    if (in->options.probing) {
        in->forces[i] = plus4(in->forces[i], vec4(vec3(parts[0], parts[1], parts[2]), 0));
    } else {
        set_apart(in, in->wall_sums, i, parts, count);
    }
}

typedef DensitySums WallDensitySums;

typedef struct {
    Vec3 velocity;
    real laminar;
    real damping;
    real inverse_size;
    real contact;  // N per tick of overlap
    real half_step;
} WallDensityOwn;

typedef struct {
    real volume;  // over the mean fluid particle's
    Vec3 normal;  // These four are as in WallSample.
    real depth;
    Vec3 velocity;
    real no_slip;
} WallDensityNeighbour;

KERNEL_FUNCTION WallDensityNeighbour wall_record(WallSample wall, real volume) {
    const WallDensityNeighbour record = {volume, xyz(wall.surface), wall.surface.w,
                                         xyz(wall.motion), wall.motion.w};
    return record;
}

KERNEL_FUNCTION bool wall_density_wanted(const PassData* in, uint i) {
    return is_near_other(in, i);
}

KERNEL_FUNCTION WallDensityOwn wall_density_begin(const PassData* in, size_t i) {
    const Tag tag = in->tags[i];
    const Fluid fluid = in->fluids[tag.object];
    const WallDensityOwn own = {xyz(in->motions[i]),
                                in->sph.laminar * fluid.viscosity,
                                in->sph.wall_damping * fluid.density,
                                1 / size_of(fluid, tag),
                                in->sph.contact * tag.mass,
                                half_step_of(in)};
    return own;
}

KERNEL_FUNCTION WallDensityNeighbour wall_density_load(const PassData* in, size_t j, real w) {
    return wall_record(in->wall_samples[j], w);
}

// A sample stands for `volume / size` fluid particles.
KERNEL_FUNCTION void wall_density_pair(DensitySums* sums, SphConstants sph, WallDensityOwn own,
                                       Vec3 offset, WallDensityNeighbour wall) {
    const Separation apart = separation_of(offset);
    const real count = wall.volume * own.inverse_size;
    const real slope = count * cube(apart.falloff);
    const Vec3 normal = wall.normal;
    const real clearance = -dot3(offset, normal) - wall.depth;

    const Vec3 velocity = scale(own.velocity, -1);
    sums->density_rate +=
        count * add_continuity(0, apart, velocity, dot3(velocity, offset), own.half_step, 0);

    // No slip: the velocity profile goes on in a straight line through the surface.
    const real lever = 1 + wall.depth / greater(clearance, sph.spacing / 2);
    sums->force = plus_scaled(sums->force, minus(wall.velocity, own.velocity),
                              slope * own.laminar * lever * wall.no_slip);

    // Damping along the normal stops the first layer from rattling, and adds no drag.
    const real damping = slope * own.damping * dot3(velocity, normal);

    // Pressure alone lets a particle at the free surface creep into a wall. This spring starts at
    // half of the rest clearance, so fluid that is where it belongs never feels it.
    const real overlap = lesser(greater(sph.spacing / 4 - clearance, REAL(0)), sph.spacing);
    const real footprint = greater(1 - apart.squared * (1 / (sph.spacing * sph.spacing)), REAL(0));
    sums->force =
        plus_scaled(sums->force, normal, damping + own.contact * count * overlap * footprint);
}

KERNEL_FUNCTION void wall_density_finish(const PassData* in, uint i, DensitySums sums) {
    finish_at_walls(in, i, PARTS_OF(sums));
}

typedef PressureSums WallPressureSums;

typedef struct {
    real volume;  // over the mean fluid particle's
    real pressure;
} WallPressureNeighbour;

// Its volume is multiplied by SphConstants.push.
typedef WallPressureNeighbour WallPressureOwn;

KERNEL_FUNCTION bool wall_pressure_wanted(const PassData* in, uint i) {
    return is_near_other(in, i);
}

KERNEL_FUNCTION WallPressureOwn wall_pressure_begin(const PassData* in, size_t i) {
    const WallPressureOwn own = {
        in->sph.push * volume_of(fluid_of(in, i), in->tags[i], in->compressions[i]),
        in->states[i].pressure};
    return own;
}

KERNEL_FUNCTION WallPressureNeighbour wall_pressure_load(const PassData* in, size_t j, real w) {
    const WallPressureNeighbour wall = {w, in->wall_pressures[j]};
    return wall;
}

KERNEL_FUNCTION void wall_pressure_pair(PressureSums* sums, SphConstants sph UNUSED,
                                        WallPressureOwn own, Vec3 offset,
                                        WallPressureNeighbour wall) {
    sums->force = add_pressure_force(sums->force, offset,
                                     own.volume * wall.volume * (own.pressure + wall.pressure));
}

KERNEL_FUNCTION void wall_pressure_finish(const PassData* in, uint i, PressureSums sums) {
    finish_at_walls(in, i, PARTS_OF(sums));
}
