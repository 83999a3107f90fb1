// SPH between the fluid and the boundary that moves. The laws are those of a wall, seen from the
// sample. Each pair's force acts on both: through the sink, or by a second gather from the sample's
// side. A sample's load is kept under its id.

// A fluid particle as the boundary meets it.
typedef struct {
    Vec4 motion;  // w: its pressure
    real volume;  // over the mean particle's
    real mass;
    real density;    // at rest
    real viscosity;  // dynamic
    real inverse_size;
} Bather;

KERNEL_FUNCTION Bather bather_of(Fluid fluid, Tag tag, Vec4 motion, FluidState state) {
    const Bather bather = {vec4(xyz(motion), state.pressure),
                           volume_of(fluid, tag, motion.w),
                           tag.mass,
                           fluid.density,
                           fluid.viscosity,
                           1 / size_of(fluid, tag)};
    return bather;
}

KERNEL_FUNCTION real add_boundary_squeeze(real sum, Vec3 offset, real volume, Vec3 velocity,
                                          real half_step) {
    return sum + volume * add_squeeze(0, separation_of(offset), velocity, dot3(velocity, offset),
                                      half_step);
}

// The force of a sheet on a particle. Pressure passes through cloth from fluid to fluid, so it
// needs only a spring that keeps them apart, drag, and the buoyancy of its own thickness.
KERNEL_FUNCTION Vec3 sheet_force(SphConstants sph, Vec3 head, BoundaryConstants boundary,
                                 Bather own, Vec3 offset, Vec3 velocity, Vec4 surface, real area) {
    const Vec3 normal = xyz(surface);
    const real clearance = -dot3(offset, normal);
    const real aside = (dot3(offset, offset) - clearance * clearance) / (sph.spacing * sph.spacing);
    const real footprint =
        area * greater(1 - aside, REAL(0)) * saturate(2 - 2 * clearance / sph.spacing);
    const real spring = 2 * sph.contact * greater(boundary.standoff - clearance, REAL(0));
    const Vec3 force = plus_scaled(scale(velocity, boundary.drag * own.viscosity), normal,
                                   own.mass * (spring + boundary.damping * dot3(velocity, normal)));
    const real displaced =
        boundary.buoyancy * area * surface.w * sph.weight * wendland(separation_of(offset).falloff);
    return plus_scaled(scale(force, footprint), head, own.mass * displaced);
}

// The force of a sample on a particle. The offset points at the sample.
KERNEL_FUNCTION Vec3 boundary_force(SphConstants sph, Vec3 head, BoundaryConstants boundary,
                                    Bather own, Vec3 offset, real volume, Vec4 motion,
                                    WallSample wall, real pressure) {
    const real side = wall.surface.w < 0 && dot3(offset, xyz(wall.surface)) > 0 ? -1 : 1;
    wall.surface = vec4(scale(xyz(wall.surface), side), magnitude(wall.surface.w));
    const WallVisitor visitor = {minus(xyz(own.motion), xyz(motion)),
                                 sph.laminar * own.viscosity,
                                 sph.wall_damping * own.density,
                                 own.inverse_size,
                                 sph.contact * own.mass,
                                 0};
    Exchange sum = no_exchange();
    add_wall_exchange(&sum, sph, visitor, offset, volume, wall);
    const Vec3 force =
        add_wall_push(sum.force, offset, own.motion.w, sph.push * own.volume * volume, pressure);
    if (!boundary.sheets) return force;
    return plus(force, sheet_force(sph, head, boundary, own, offset, scale(visitor.velocity, -1),
                                   wall.surface, motion.w));
}

#define SPH_COUPLING_PARAMETERS                                                             \
    Work work, Grid grid, SphConstants sph FOR_TWINS, GLOBAL const Vec3 *gravity FOR_TWINS, \
        GLOBAL const Fluid *fluids FOR_TWINS, GLOBAL const uint *starts,                    \
        GLOBAL const uint *keys FOR_TWINS, GLOBAL const uint *cells FOR_TWINS,              \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions FOR_TWINS,             \
        GLOBAL const Tag *tags FOR_TWINS, GLOBAL const FluidState *states FOR_TWINS,        \
        GLOBAL const uint *layer_starts, GLOBAL const uint *layer_keys FOR_TWINS,           \
        GLOBAL const uint *layer_cells FOR_TWINS, GLOBAL const Position *layer_positions,   \
        GLOBAL const Vec4 *layer_motions FOR_TWINS, GLOBAL const Tag *layer_tags FOR_TWINS

#define SPH_BOUNDARY_SQUEEZE_PARAMETERS                                           \
    SPH_COUPLING_PARAMETERS, GLOBAL const uchar *near, GLOBAL const Clock *clock, \
        GLOBAL Vec4 *forces

#define SPH_BOUNDARY_PRESSURE_PARAMETERS \
    SPH_COUPLING_PARAMETERS, GLOBAL BoundarySample *samples, GLOBAL real *pressures

#define SPH_BOUNDARY_PUSH_PARAMETERS                                                           \
    SPH_COUPLING_PARAMETERS, BoundaryConstants boundary, GLOBAL const BoundarySample *samples, \
        GLOBAL const uchar *near, GLOBAL Vec4 *forces

#define SPH_BOUNDARY_LOAD_PARAMETERS                                                           \
    SPH_COUPLING_PARAMETERS, BoundaryConstants boundary, GLOBAL const BoundarySample *samples, \
        uint first_id, GLOBAL Vec4 *loads

KERNEL void sph_boundary_squeeze(SPH_BOUNDARY_SQUEEZE_PARAMETERS) {
    const real half_step = sph.half_step * clock->time_step;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || !near[cells[i]]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec3 velocity = xyz(motions[i]);
        real sum = 0;
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const Position other = layer_positions[span.begin];
            sum = add_boundary_squeeze(sum, offset_to(span.centre, other), other.w,
                                       minus(xyz(layer_motions[span.begin]), velocity), half_step);
        }
        forces[i].w += sum / size_of(fluids[tags[i].object], tags[i]);
    }
}

// Also keeps each pressure under its sample's id, for inlets.
KERNEL void sph_boundary_pressure(SPH_BOUNDARY_PRESSURE_PARAMETERS) {
    FOR_EACH(s) {
        if (s >= layer_starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, layer_positions[s], layer_cells[s]);
        const Vec3 felt = plus(*gravity, xyz(samples[s].head));
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            sum = add_extrapolation(sum, felt, offset_to(span.centre, positions[span.begin]),
                                    states[span.begin]);
        }
        pressures[layer_tags[s].id] = samples[s].head.w = wall_pressure_of(sum);
    }
}

// Samples with ids from `first_id` get the reaction through the sink.
KERNEL_FUNCTION void push_off_boundary(SPH_BOUNDARY_PUSH_PARAMETERS, uint first_id,
                                       GLOBAL Vec4* loads, SINK_PARAMETERS, bool scatter) {
    const Vec3 head = *gravity;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || !near[cells[i]]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Bather own = bather_of(fluids[tags[i].object], tags[i], motions[i], states[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const uint s = span.begin;
            const Vec3 offset = offset_to(span.centre, layer_positions[s]);
            if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
            const Vec3 pair = boundary_force(sph, head, boundary, own, offset, layer_positions[s].w,
                                             layer_motions[s], samples[s].wall, samples[s].head.w);
            sum = plus(sum, pair);
            if (scatter && layer_tags[s].id >= first_id)
                deposit(sink, totals, loads, layer_tags[s].id, vec4(scale(pair, -1), 0));
        }
        forces[i] = plus4(forces[i], vec4(sum, 0));
    }
}

#define SPH_BOUNDARY_PUSH_ARGUMENTS                                                          \
    work, grid, sph, gravity, fluids, starts, keys, cells, positions, motions, tags, states, \
        layer_starts, layer_keys, layer_cells, layer_positions, layer_motions, layer_tags,   \
        boundary, samples, near, forces

KERNEL void sph_boundary_push(SPH_BOUNDARY_PUSH_PARAMETERS) {
    const Sink none = {0, 0, 0, 0, 0};
    push_off_boundary(SPH_BOUNDARY_PUSH_ARGUMENTS, 0, forces, none, (GLOBAL whole*)forces, false);
}

KERNEL void sph_boundary_scatter(SPH_BOUNDARY_PUSH_PARAMETERS, uint first_id, GLOBAL Vec4* loads,
                                 SINK_PARAMETERS) {
    push_off_boundary(SPH_BOUNDARY_PUSH_ARGUMENTS, first_id, loads, sink, totals, true);
}

// The reaction on the samples with ids from `first_id`, gathered.
KERNEL void sph_boundary_load(SPH_BOUNDARY_LOAD_PARAMETERS) {
    const Vec3 head = *gravity;
    FOR_EACH(s) {
        if (s >= layer_starts[grid.cell_count] || layer_tags[s].id < first_id) continue;
        const Locus locus = locate(grid, layer_positions[s], layer_cells[s]);
        const BoundarySample sample = samples[s];
        const Vec4 motion = layer_motions[s];
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const uint j = span.begin;
            const Vec3 offset = offset_to(positions[j], span.centre);
            if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
            sum = minus(sum, boundary_force(
                                 sph, head, boundary,
                                 bather_of(fluids[tags[j].object], tags[j], motions[j], states[j]),
                                 offset, locus.position.w, motion, sample.wall, sample.head.w));
        }
        loads[layer_tags[s].id] = vec4(sum, 0);
    }
}
