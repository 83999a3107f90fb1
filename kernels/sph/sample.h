// What a probe sees of the fluid and the walls.

// The host's SamplePoint, apart from its position.
typedef struct {
    // Fluid more than w fixed-point units behind the point, against this normal, counts as wall.
    // With a normal of zero, none is.
    Vec4 screen;
    Vec4 hydrostatic;  // what the point's acceleration adds to the hydrostatic gradient
} SampleSite;

typedef struct {
    Vec3 velocity;
    real pressure;
    real fluid;  // the share of the point's surroundings that fluid fills
    real wall;   // and that walls fill
} PointSample;

// The kernel's sum over one layer of wall samples, in mean particle volumes.
KERNEL_FUNCTION real sum_over_walls(Grid grid, Locus locus, GLOBAL const uint* starts,
                                    GLOBAL const Position* positions) {
    real sum = 0;
    FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
        const Position wall = positions[span.begin];
        sum += wall.w * wendland(separation_of(offset_to(span.centre, wall)).falloff);
    }
    return sum;
}

// The layer of the moving boundary is read only if `moves`.
KERNEL void sph_sample(Work work, Grid grid, SphConstants sph, GLOBAL const Vec3* gravity,
                       GLOBAL const Fluid* fluids, GLOBAL const uint* starts,
                       GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                       GLOBAL const Tag* tags, GLOBAL const FluidState* states,
                       GLOBAL const uint* wall_starts, GLOBAL const Position* wall_positions,
                       int moves, GLOBAL const uint* moving_starts,
                       GLOBAL const Position* moving_positions, GLOBAL const uint* point_cells,
                       GLOBAL const Position* points, GLOBAL const SampleSite* sites,
                       GLOBAL PointSample* samples) {
    FOR_EACH(i) {
        PointSample sample = {{0, 0, 0}, 0, 0, 0};
        if (point_cells[i] != NO_CELL) {
            const Locus locus = locate(grid, points[i], point_cells[i]);
            const SampleSite site = sites[i];
            const Vec3 hydrostatic = plus(*gravity, xyz(site.hydrostatic));
            Vec3 sum = vec3(0, 0, 0);
            FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
                const uint j = span.begin;
                const Vec3 offset = offset_to(span.centre, positions[j]);
                const real weight = wendland(separation_of(offset).falloff);
                if (weight == 0) continue;
                const real share =
                    sph.weight * weight * volume_of(fluids[tags[j].object], tags[j], motions[j].w);
                if (dot3(offset, xyz(site.screen)) < -site.screen.w) {
                    sample.wall += share;
                    continue;
                }
                const SampleState fluid = {states[j].pressure, states[j].density};
                sum = add_extrapolation(sum, hydrostatic, offset, weight, fluid);
                sample.velocity = plus_scaled(sample.velocity, xyz(motions[j]), weight);
                sample.fluid += share;
            }
            sample.wall += sph.weight * sum_over_walls(grid, locus, wall_starts, wall_positions);
            if (moves)
                sample.wall +=
                    sph.weight * sum_over_walls(grid, locus, moving_starts, moving_positions);
            sample.pressure = extrapolated_pressure(sum);
            sample.velocity = scale(sample.velocity, 1 / greater(sum.y, REAL(1e-30)));
        }
        samples[i] = sample;
    }
}
