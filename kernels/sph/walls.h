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

// The same for a pass that serves both still walls and the moving boundary. Only a pass whose sums
// begin with a force may serve a probe.
KERNEL_FUNCTION void finish_at_solid(const PassData* in, uint i, const real* parts, int count) {
    if (in->options.meets_moving) {
        set_apart(in, in->boundary_sums, i, parts, count);
    } else {
        finish_at_walls(in, i, parts, count);
    }
}

// How far a sample is one of the walls that a particle faces, from 0 to 1. The far side of a thin
// wall is not: it belongs to the fluid there. The offset points at the sample.
KERNEL_FUNCTION real facing_share(SphConstants sph, Vec3 offset, Vec3 normal) {
    return saturate(1 - dot3(offset, normal) * (1 / sph.spacing));
}

typedef DensitySums WallDensitySums;

// What a wall's part in the compression needs of a particle.
typedef struct {
    Vec3 velocity;
    Vec3 hydrostatic;
    real inverse_volume;
    real half_step;
} WallContinuityOwn;

// And what its forces need, other than pressure.
typedef struct {
    real viscous;            // over the particle's volume
    real settling;           // the same, for the damping across the wall
    real contact;            // N per fixed-point unit of overlap, over the particle's volume
    real contact_damping;    // the share of that which each m/s of approach adds
    real contact_clearance;  // fixed-point units, at which that starts
    real contact_softness;
} WallFrictionOwn;

typedef struct {
    WallContinuityOwn continuity;
    WallFrictionOwn friction;
} WallDensityOwn;

typedef struct {
    real volume;  // over the mean fluid particle's
    Vec3 normal;  // These four are as in WallSample.
    real depth;
    Vec3 velocity;
    real surface;
} WallDensityNeighbour;

KERNEL_FUNCTION WallDensityNeighbour wall_record(WallSample wall, real volume) {
    const WallDensityNeighbour record = {volume, xyz(wall.surface), wall.surface.w,
                                         xyz(wall.motion), wall.motion.w};
    return record;
}

KERNEL_FUNCTION WallContinuityOwn wall_continuity_begin(const PassData* in, size_t i) {
    const Vec4 motion = in->motions[i];
    const Fluid fluid = fluid_of(in, i);
    const WallContinuityOwn own = {xyz(motion), hydrostatic_gradient(in, fluid),
                                   1 / volume_of(fluid, in->tags[i], motion.w), half_step_of(in)};
    return own;
}

// A sample that the particle does not face is its mirror image, which closes twice as fast. Nothing
// diffuses into a wall, so the hydrostatic part that comes with the gradient is put back.
KERNEL_FUNCTION void add_wall_continuity(DensitySums* sums, WallContinuityOwn own, Vec3 offset,
                                         real volume, Vec3 velocity, real facing) {
    const Separation apart = separation_of(offset);
    const real count = volume * own.inverse_volume;
    sums->solid += count * wendland(apart.falloff);
    sums->diffusion +=
        add_concentration(sums, count, apart, offset) * dot3(own.hydrostatic, offset);
    sums->continuity = add_continuity(sums->continuity, count * (2 - facing), apart, velocity,
                                      dot3(velocity, offset), own.half_step);
}

KERNEL_FUNCTION WallFrictionOwn wall_friction_begin(const PassData* in, size_t i) {
    const Tag tag = in->tags[i];
    const Fluid fluid = fluid_of(in, i);
    const real inverse_size = 1 / size_of(fluid, tag);
    const real rate = fluid.crossing_rate;
    const real squeezed =
        saturate((in->motions[i].w - in->laws.settled_compression) * in->laws.settling_slope);
    const real settling = in->laws.wall_settling * fluid.density * rate * squeezed;
    // Only pressure can stand in for the contact spring, so that is whole in air and under suction.
    const real unsupported =
        saturate(in->airs[i] + greater(-in->motions[i].w * in->laws.contact_stiffening, REAL(0)));
    const real softness = in->laws.contact_softness;
    const WallFrictionOwn own = {in->sph.viscous * fluid.viscosity * inverse_size,
                                 in->sph.viscous * settling * inverse_size,
                                 in->laws.contact * rate * rate * tag.mass * inverse_size,
                                 REAL(0.8) / (in->laws.contact * rate * in->sph.spacing),
                                 in->laws.contact_clearance,
                                 softness + (1 - softness) * unsupported};
    return own;
}

// No slip: the velocity profile goes on in a straight line through the surface. This is how many
// times the difference in velocity it reaches at the sample.
KERNEL_FUNCTION real no_slip_lever(SphConstants sph, Vec3 offset, WallDensityNeighbour wall) {
    const real clearance = -dot3(offset, wall.normal) - wall.depth;
    return saturate(wall.surface) + saturate(wall.surface - SURFACE_IS_FLUID) * wall.depth /
                                        greater(clearance, sph.spacing / 2);
}

// `velocity` is the sample's, as the particle sees it. Only the boundary that `moves` has bodies.
KERNEL_FUNCTION Vec3 add_wall_friction(Vec3 sum, SphConstants sph, WallFrictionOwn own, Vec3 offset,
                                       WallDensityNeighbour wall, Vec3 velocity, bool moves) {
    const Separation apart = separation_of(offset);
    const real height = -dot3(offset, wall.normal);
    const real lever = no_slip_lever(sph, offset, wall);
    sum = plus_scaled(sum, offset,
                      own.viscous * wall.volume * cube(apart.falloff) * lever *
                          dot3(plus(velocity, wall.velocity), offset));

    // Under pressure, the layer of particles along a wall can shake against it at no change of
    // density, and would feed any ringing of the same frequency. This is the part of a viscous
    // force that lies along the normal, so it brakes neither a rigid rotation nor sliding.
    const real settling = -own.settling * cube(apart.falloff) * dot3(velocity, offset) * height;
    sum = plus_scaled(sum, wall.normal, wall.volume * settling);
    if (!any_less(apart.squared, sph.spacing * sph.spacing)) return sum;

    // Pressure alone lets a particle at the free surface creep into a wall. This damped spring
    // starts within the rest clearance, so fluid that is where it belongs never feels it. Nor does
    // a particle that passes beside the sample, on the other face of a corner, or behind it. Where
    // two walls join, a deep sample that faces away can be within reach.
    const real overlap = lesser(
        greater(own.contact_clearance + lesser(wall.depth, REAL(0.75) * sph.spacing) - height,
                REAL(0)),
        sph.spacing);
    const real per_area = 1 / (sph.spacing * sph.spacing);
    const real aside = (apart.squared - height * height) * per_area;
    const real footprint = greater(1 - apart.squared * per_area, REAL(0)) *
                           saturate(REAL(4.5) - 7 * aside) * saturate(2 + 4 * height / sph.spacing);
    // Where the spring starts outside the wall, it is whole before the surface.
    const real soft_part = sph.spacing / 4 - own.contact_clearance / 3;
    const real spring = overlap - (1 - own.contact_softness) * lesser(overlap, soft_part);
    const real approach = own.contact_damping * dot3(velocity, wall.normal);
    real push = spring * greater(1 + approach, REAL(0));
    if (moves) {
        // The cell at a body's corner has a slanting normal, so its spring would fling a particle
        // that slides along either face. This is what brings a particle's speed away from the body
        // to 2% of the sound speed, in the time that sound takes to cross h.
        const real most =
            greater(REAL(0.02) * RADIUS_UNITS + REAL(1.25) * sph.spacing * approach, REAL(0));
        push = if_less(SURFACE_STICKS, wall.surface, lesser(push, most), push);
    }
    return plus_scaled(sum, wall.normal, wall.volume * (own.contact * footprint * push));
}

KERNEL_FUNCTION bool wall_density_wanted(const PassData* in, uint i) {
    return is_near_other(in, i);
}

KERNEL_FUNCTION WallDensityOwn wall_density_begin(const PassData* in, size_t i) {
    const WallDensityOwn own = {wall_continuity_begin(in, i), wall_friction_begin(in, i)};
    return own;
}

KERNEL_FUNCTION WallDensityNeighbour wall_density_load(const PassData* in, size_t j, real w) {
    return wall_record(in->wall_samples[j], w);
}

KERNEL_FUNCTION void wall_density_pair(DensitySums* sums, SphConstants sph, WallDensityOwn own,
                                       Vec3 offset, WallDensityNeighbour wall) {
    const Vec3 velocity = scale(own.continuity.velocity, -1);
    add_wall_continuity(sums, own.continuity, offset, wall.volume, velocity,
                        facing_share(sph, offset, wall.normal));
    sums->force = add_wall_friction(sums->force, sph, own.friction, offset, wall, velocity, false);
}

KERNEL_FUNCTION void wall_density_finish(const PassData* in, uint i, DensitySums sums) {
    finish_at_walls(in, i, PARTS_OF(sums));
}

typedef PressureSums WallPressureSums;

typedef struct {
    real volume;  // over the mean fluid particle's
    Vec3 normal;
    real depth;
    real pressure, density;  // of the fluid, extrapolated
} WallPressureNeighbour;

typedef struct {
    real volume;  // times SphConstants.push
    real pressure, density, air;
    real cohesion;
} PressingParticle;

typedef struct {
    PressingParticle particle;
    Vec3 hydrostatic;
} WallPressureOwn;

KERNEL_FUNCTION PressingParticle pressing_particle(const PassData* in, size_t i) {
    const Fluid fluid = fluid_of(in, i);
    const FluidState state = in->states[i];
    const PressingParticle particle = {
        in->sph.push * volume_of(fluid, in->tags[i], in->compressions[i]), state.pressure,
        state.density, state.air, cohesion_of(in, i, fluid, state.strain_rate)};
    return particle;
}

// A sample that the particle faces is like a particle of fluid, and any other is its mirror image.
// Once air has reached the particle the wall lets go: the pressure at the wall's surface is then no
// lower than the fluid's cohesion, and what gravity adds around that is limited, so that it is gone
// where fluid bears no weight.
KERNEL_FUNCTION Vec3 add_wall_pressure(Vec3 sum, PressingParticle own, Vec3 hydrostatic,
                                       Vec3 offset, WallPressureNeighbour wall, real facing) {
    const real rise = own.density * dot3(hydrostatic, offset);
    const real mirrored = 2 * own.pressure + rise;
    const real faced =
        twice_interface_pressure(own.pressure, own.density, wall.pressure, wall.density);
    const real sealed = mirrored + facing * (faced - mirrored);

    const real at_particle = sealed - rise;  // These are all twice a pressure.
    const real clearance = -dot3(offset, wall.normal) - wall.depth;
    const real at_surface =
        at_particle - 2 * own.density * clearance * dot3(hydrostatic, wall.normal);
    const real limit = greater(at_particle, REAL(0));
    const real vented =
        greater(at_surface, 2 * own.cohesion) + lesser(greater(sealed - at_surface, -limit), limit);
    return add_pressure_force(sum, offset,
                              own.volume * wall.volume * (sealed + own.air * (vented - sealed)));
}

KERNEL_FUNCTION bool wall_pressure_wanted(const PassData* in, uint i) {
    return is_near_other(in, i);
}

KERNEL_FUNCTION WallPressureOwn wall_pressure_begin(const PassData* in, size_t i) {
    const WallPressureOwn own = {pressing_particle(in, i), *in->hydrostatic};
    return own;
}

KERNEL_FUNCTION WallPressureNeighbour wall_pressure_load(const PassData* in, size_t j, real w) {
    const Vec4 surface = in->wall_samples[j].surface;
    const SampleState state = in->wall_states[j];
    const WallPressureNeighbour wall = {w, xyz(surface), surface.w, state.pressure, state.density};
    return wall;
}

KERNEL_FUNCTION void wall_pressure_pair(PressureSums* sums, SphConstants sph, WallPressureOwn own,
                                        Vec3 offset, WallPressureNeighbour wall) {
    sums->force = add_wall_pressure(sums->force, own.particle, own.hydrostatic, offset, wall,
                                    facing_share(sph, offset, wall.normal));
}

KERNEL_FUNCTION void wall_pressure_finish(const PassData* in, uint i, PressureSums sums) {
    finish_at_walls(in, i, PARTS_OF(sums));
}
