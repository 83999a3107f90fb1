// What a probe sees of the fluid and the walls.

typedef struct {
    Vec3 velocity;
    real pressure;
    real fluid;  // the share of the point's surroundings that fluid fills
    real wall;   // and that walls fill
} PointSample;

KERNEL void sph_sample(Work work, Grid grid, SphConstants sph, GLOBAL const Vec3* gravity,
                       GLOBAL const Fluid* fluids, GLOBAL const uint* starts,
                       GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                       GLOBAL const Tag* tags, GLOBAL const FluidState* states,
                       GLOBAL const uint* wall_starts, GLOBAL const Position* wall_positions,
                       GLOBAL const uint* point_cells, GLOBAL const Position* points,
                       GLOBAL PointSample* samples) {
    FOR_EACH(i) {
        PointSample sample = {{0, 0, 0}, 0, 0, 0};
        if (point_cells[i] != NO_CELL) {
            const Locus locus = locate(grid, points[i], point_cells[i]);
            Vec3 sum = vec3(0, 0, 0);
            FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
                const uint j = span.begin;
                const Vec3 offset = offset_to(span.centre, positions[j]);
                const real weight = wendland(separation_of(offset).falloff);
                if (weight == 0) continue;
                sum = add_extrapolation(sum, *gravity, offset, states[j]);
                sample.velocity = plus_scaled(sample.velocity, xyz(motions[j]), weight);
                sample.fluid +=
                    sph.weight * weight * volume_of(fluids[tags[j].object], tags[j], motions[j].w);
            }
            FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, wall_starts, locus)) {
                const Position wall = wall_positions[span.begin];
                sample.wall += sph.weight * wall.w *
                               wendland(separation_of(offset_to(span.centre, wall)).falloff);
            }
            sample.pressure = extrapolated_pressure(sum);
            sample.velocity = scale(sample.velocity, 1 / greater(sum.y, REAL(1e-30)));
        }
        samples[i] = sample;
    }
}
