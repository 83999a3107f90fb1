// SPH between the fluid and the walls that stand still, which always gathers.
//
// `near` flags the cells within reach of a wall. A force probe runs the same kernels with a copy of
// the wall positions in which the other walls have no volume, and with flags for its wall alone.

#define SPH_WALL_PARAMETERS                                                                        \
    Work work, Grid grid, SphConstants sph, GLOBAL const Fluid *fluids, GLOBAL const uint *starts, \
        GLOBAL const uint *cells, GLOBAL const Position *positions, GLOBAL const Vec4 *motions,    \
        GLOBAL const Tag *tags, GLOBAL const uchar *near, GLOBAL const uint *wall_starts,          \
        GLOBAL const uint *wall_keys FOR_TWINS, GLOBAL const uint *wall_cells FOR_TWINS,           \
        GLOBAL const Position *wall_positions, GLOBAL Vec4 *forces

#define SPH_WALL_EXCHANGE_PARAMETERS \
    SPH_WALL_PARAMETERS, GLOBAL const Clock *clock, GLOBAL const WallSample *walls

#define SPH_WALL_PUSH_PARAMETERS SPH_WALL_PARAMETERS, GLOBAL const real* wall_pressures

#define SPH_WALL_PRESSURE_PARAMETERS                                             \
    Work work, Grid grid, GLOBAL const Vec3 *gravity, GLOBAL const uint *starts, \
        GLOBAL const uint *keys FOR_TWINS, GLOBAL const uint *cells FOR_TWINS,   \
        GLOBAL const Position *positions, GLOBAL const FluidState *states,       \
        GLOBAL const uint *wall_cells, GLOBAL const Position *wall_positions,    \
        GLOBAL real *wall_pressures

KERNEL_FUNCTION WallVisitor visitor_of(SphConstants sph, Fluid fluid, Tag tag, Vec4 motion,
                                       real time_step) {
    const WallVisitor visitor = {xyz(motion),
                                 sph.laminar * fluid.viscosity,
                                 sph.wall_damping * fluid.density,
                                 1 / size_of(fluid, tag),
                                 sph.contact * tag.mass,
                                 sph.half_step * time_step};
    return visitor;
}

KERNEL void sph_wall_exchange(SPH_WALL_EXCHANGE_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || !near[cells[i]]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const WallVisitor own =
            visitor_of(sph, fluids[tags[i].object], tags[i], motions[i], clock->time_step);
        Exchange sum = no_exchange();
        FOR_EACH_NEAR(span, grid, wall_starts, wall_keys, locus) {
            const Position wall = wall_positions[span.begin];
            add_wall_exchange(&sum, sph, own, offset_to(span.centre, wall), wall.w,
                              walls[span.begin]);
        }
        forces[i] = plus4(forces[i], exchange_on(sph, sum, 1));
    }
}

KERNEL void sph_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS) {
    const Vec3 head = *gravity;
    FOR_EACH(i) {
        const Locus locus = locate(grid, wall_positions[i], wall_cells[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            sum = add_extrapolation(sum, head, offset_to(span.centre, positions[span.begin]),
                                    states[span.begin]);
        }
        wall_pressures[i] = wall_pressure_of(sum);
    }
}

KERNEL void sph_wall_push(SPH_WALL_PUSH_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || !near[cells[i]]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const real volume = volume_of(fluids[tags[i].object], tags[i], motions[i].w);
        const real pressure = positions[i].w / (volume * volume);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, wall_starts, wall_keys, locus) {
            const Position wall = wall_positions[span.begin];
            sum = add_wall_push(sum, offset_to(span.centre, wall), pressure, wall.w,
                                wall_pressures[span.begin]);
        }
        forces[i] = plus4(forces[i], vec4(scale(sum, sph.push * volume), 0));
    }
}

// The walls' forces are summed apart, so that their kernels can run beside the fluid's.
KERNEL void sph_add_wall_forces(Work work, uint cell_count, GLOBAL const uint* starts,
                                GLOBAL const uint* cells, GLOBAL const uchar* near,
                                GLOBAL const Vec4* wall_forces, GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        if (i >= starts[cell_count] || !near[cells[i]]) continue;
        forces[i] = plus4(forces[i], vec4(xyz(wall_forces[i]), 0));
    }
}
