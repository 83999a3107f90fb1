// The tuned neighbour search between two layers, such as the fluid and a wall.
//
// Few particles have any neighbour in the other layer, but those few take long, so with a thread
// for every particle most lanes would be idle. The particles that may have neighbours are therefore
// listed first. Two lanes then share the 25 rows of cells around each, taking alternate rows, and
// add their sums at the end. Four lanes would lose more to uneven shares, and one would give a
// small scene too little parallelism. Lists are built with atomics, so their order varies, but no
// result depends on it.
#ifdef WITH_TILES
#define ROWS_OF_LANE (24 / LANES_PER_PARTICLE + 1)

// Lists each run of 2^FLUID_RUN_BITS consecutive fluid particles in which any is near the other
// layer or the moving boundary.
KERNEL_FUNCTION void list_near(Work work, const PassData* in) {
    const uint live = in->own_starts[in->grid.cell_count];
    FOR_EACH(run) {
        if (run << FLUID_RUN_BITS >= live) continue;
        uint any_near = 0;
        UNROLLED for (uint k = 0; k < 1U << FLUID_RUN_BITS; ++k) {
            const uint i = run << FLUID_RUN_BITS | k;
            const uint cell = in->own_cells[i < live ? i : live - 1];
            any_near |= in->near_other[cell] | in->near_boundary[cell];
        }
        if (any_near != 0) in->list[fetch_increment(in->list_length)] = run;
    }
}

// Lists the samples that have any fluid in the cells around them.
KERNEL_FUNCTION void list_wet(Work work, const PassData* in) {
    FOR_EACH(i) {
        const SearchOrigin origin = search_origin(in->grid, in->own_positions[i], in->own_cells[i]);
        uint wet = 0;
        ROLLED for (uint images = images_of(in->grid, origin); images != 0;) {
            const SearchOrigin image = image_of_origin(in->grid, origin, take_bit(&images));
            const Range cells = cells_in_reach(in->grid, image, RADIUS_UNITS);
            UNROLLED for (int row = 0; row < 25; ++row) {
                const Range fluid = particles_beside(in->grid, in->other_starts, image, cells,
                                                     row % 5 - 2, row / 5 - 2);
                wet |= fluid.begin ^ fluid.end;
            }
        }
        if (wet != 0) in->list[fetch_increment(in->list_length)] = i;
    }
}

// The number of items that particle_at() can map to particles.
KERNEL_FUNCTION uint count_places(const PassData* in) {
    if (in->options.listed) return *in->list_length << in->options.run_bits;
    return in->own_starts[in->grid.cell_count];
}

// A grid-stride loop. Its body contains barriers, so the condition tests the work-group's first
// thread, and all its threads run the same number of iterations.
#define FOR_EACH_ITERATION(thread, places)                                             \
    ROLLED for (uint thread = THREAD_INDEX;                                            \
                ((thread) - (thread) % GROUP_THREADS) / LANES_PER_PARTICLE < (places); \
                (thread) += ALL_THREADS)

// Adds the other lanes' sums to those of a particle's first lane, in a fixed order.
KERNEL_FUNCTION void join_lanes(IN_GROUP Chunk* memory, uint thread, real* parts, int count) {
    IN_GROUP Vec4* const sums = (IN_GROUP Vec4*)memory + thread % GROUP_THREADS;
    UNROLLED for (int first = 0; first < count; first += 4) {
        wait_for_tile();
        *sums = four_parts(parts, count, first);
        wait_for_tile();
        if (thread % LANES_PER_PARTICLE == 0) {
            UNROLLED for (int k = 1; k < LANES_PER_PARTICLE; ++k)
                add_four_parts(parts, count, first, sums[k]);
        }
    }
    wait_for_tile();
}

// Starts a walk over those of this lane's rows that have any candidates. Most have none, and are
// never filtered.
KERNEL_FUNCTION RowWalk start_lane(Grid grid, GLOBAL const uint* starts, SearchOrigin origin,
                                   uint lane) {
    RowWalk walk = start_walk(grid, origin, 0);
    UNROLLED for (uint k = 0; k < ROWS_OF_LANE; ++k) {
        const uint row = lane + LANES_PER_PARTICLE * k;
        if (row >= 25) continue;
        const Range found = candidates_in(grid, starts, origin, walk, row);
        if (found.begin < found.end) walk.rows |= 1U << row;
    }
    return walk;
}
#endif
