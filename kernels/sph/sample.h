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

// Probes have few points, and the run waits for them. So each point's candidates are shared out
// among so many items of a launch, and a work-group takes a few points.
#define ITEMS_OF_SAMPLE 32U
#define SAMPLE_GROUP 128U

// Runs its body for one item's share `span.begin` of the candidates. Each row goes to as many items
// as there are enough of.
#define FOR_EACH_IN_SHARE(span, grid, starts, locus, item)                                 \
    for (int rows = rows_around(grid), parts = (int)ITEMS_OF_SAMPLE / rows,                \
             image = -(grid).x.periodic;                                                   \
         image <= (grid).x.periodic && (item) < rows * parts; ++image)                     \
        for (Span span = span_less(span_of_row(grid, starts, locus, (item) % rows, image), \
                                   (uint)((item) / rows));                                 \
             (span).begin < (span).end; (span).begin += (uint)parts)

KERNEL_FUNCTION Span span_less(Span span, uint skipped) {
    span.begin += skipped;
    return span;
}

// One item's part of a PointSample.
typedef struct {
    Vec3 velocity;      // weighted
    Vec3 extrapolated;  // as in add_extrapolation
    real fluid, wall;
} SampleSums;

// The kernel's sum over one layer of wall samples, in mean particle volumes.
KERNEL_FUNCTION real sum_over_walls(Grid grid, Locus locus, int item, GLOBAL const uint* starts,
                                    GLOBAL const Position* positions) {
    real sum = 0;
    FOR_EACH_IN_SHARE(span, grid, starts, locus, item) {
        const Position wall = positions[span.begin];
        sum += wall.w * wendland(separation_of(offset_to(span.centre, wall)).falloff);
    }
    return sum;
}

KERNEL_FUNCTION PointSample sample_from(IN_GROUP const SampleSums* parts) {
    SampleSums sums = parts[0];
    for (uint k = 1; k < ITEMS_OF_SAMPLE; ++k) {
        sums.velocity = plus(sums.velocity, parts[k].velocity);
        sums.extrapolated = plus(sums.extrapolated, parts[k].extrapolated);
        sums.fluid += parts[k].fluid;
        sums.wall += parts[k].wall;
    }
    const PointSample sample = {scale(sums.velocity, 1 / greater(sums.extrapolated.y, REAL(1e-30))),
                                extrapolated_pressure(sums.extrapolated), sums.fluid, sums.wall};
    return sample;
}

// The launch has ITEMS_OF_SAMPLE items for each point. The layer of the moving boundary is read
// only if `moves`.
KERNEL void sph_sample(Work work, Grid grid, SphConstants sph, GLOBAL const Vec3* gravity,
                       GLOBAL const Fluid* fluids, GLOBAL const uint* starts,
                       GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                       GLOBAL const Tag* tags, GLOBAL const FluidState* states,
                       GLOBAL const uint* wall_starts, GLOBAL const Position* wall_positions,
                       int moves, GLOBAL const uint* moving_starts,
                       GLOBAL const Position* moving_positions, GLOBAL const uint* point_cells,
                       GLOBAL const Position* points, GLOBAL const SampleSite* sites,
                       GLOBAL PointSample* samples) {
    GROUP_MEMORY SampleSums of_items[SAMPLE_GROUP];
    FOR_EACH_GROUP(group, SAMPLE_GROUP) {
        const uint first = group * (SAMPLE_GROUP / ITEMS_OF_SAMPLE);
        FOR_EACH_IN_GROUP(thread, SAMPLE_GROUP) {
            const uint i = first + thread / ITEMS_OF_SAMPLE;
            const int item = (int)(thread % ITEMS_OF_SAMPLE);
            SampleSums sums = {{0, 0, 0}, {0, 0, 0}, 0, 0};
            if (i * ITEMS_OF_SAMPLE < work.end && point_cells[i] != NO_CELL) {
                const Locus locus = locate(grid, points[i], point_cells[i]);
                const SampleSite site = sites[i];
                const Vec3 hydrostatic = plus(*gravity, xyz(site.hydrostatic));
                FOR_EACH_IN_SHARE(span, grid, starts, locus, item) {
                    const uint j = span.begin;
                    const Vec3 offset = offset_to(span.centre, positions[j]);
                    const real weight = wendland(separation_of(offset).falloff);
                    if (weight == 0) continue;
                    const real share =
                        sph.weight * weight *
                        volume_of(fluids[fluid_index(tags[j])], tags[j], motions[j].w);
                    if (dot3(offset, xyz(site.screen)) < -site.screen.w) {
                        sums.wall += share;
                        continue;
                    }
                    const SampleState fluid = {states[j].pressure, states[j].density};
                    sums.extrapolated =
                        add_extrapolation(sums.extrapolated, hydrostatic, offset, weight, fluid);
                    sums.velocity = plus_scaled(sums.velocity, xyz(motions[j]), weight);
                    sums.fluid += share;
                }
                real walls = sum_over_walls(grid, locus, item, wall_starts, wall_positions);
                if (moves)
                    walls += sum_over_walls(grid, locus, item, moving_starts, moving_positions);
                sums.wall += sph.weight * walls;
            }
            of_items[thread] = sums;
        }
        wait_for_group();
        FOR_EACH_IN_GROUP(point, SAMPLE_GROUP / ITEMS_OF_SAMPLE) {
            if ((first + point) * ITEMS_OF_SAMPLE < work.end)
                samples[first + point] = sample_from(of_items + point * ITEMS_OF_SAMPLE);
        }
    }
}
