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
        const Range cells = cells_within(in->grid, origin, RADIUS_UNITS);
        uint wet = 0;
        UNROLLED for (int row = 0; row < 25; ++row) {
            const Range fluid = particles_beside(in->grid, in->other_starts, origin, cells,
                                                 row % 5 - 2, row / 5 - 2);
            wet |= fluid.begin ^ fluid.end;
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
KERNEL_FUNCTION void join_lanes(IN_GROUP Vec4* memory, uint thread, real* parts, int count) {
    IN_GROUP Vec4* const sums = memory + thread % GROUP_THREADS;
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

// A mask of the inner 3 x 3 rows. Row (y, z), each from 0 to 4, has bit 5 z + y.
#define INNER_OF_25 0x739c0U

// What a lane has still to filter.
typedef struct {
    Range inner, outer;  // The cells in reach in each kind of row, before row_step() is added.
    uint rows;           // A bit for each row that has not been started.
    Range pending;       // The rest of the current row.
} Walk;

KERNEL_FUNCTION Range cells_of_row(Walk walk, uint row) {
    return (INNER_OF_25 >> row & 1U) != 0 ? walk.inner : walk.outer;
}

// row / 5 for the 25 rows, in fewer instructions.
KERNEL_FUNCTION int fifth_of(uint row) { return (int)(row * 13 / 64); }

// Finds which of this lane's rows have any candidates. Most have none, and are never filtered.
KERNEL_FUNCTION Walk start_walk(Grid grid, GLOBAL const uint* starts, SearchOrigin origin,
                                uint lane) {
    Walk walk = {cells_within(grid, origin, RADIUS_UNITS),
                 cells_within(grid, origin, half_chord_past(grid, 1)),
                 0,
                 {0, 0}};
    UNROLLED for (uint k = 0; k < ROWS_OF_LANE; ++k) {
        const uint row = lane + LANES_PER_PARTICLE * k;
        const int z = fifth_of(row);
        const Range found = particles_beside(grid, starts, origin, cells_of_row(walk, row),
                                             (int)row - 5 * z - 2, row < 25 ? z - 2 : grid.z.cells);
        if (found.begin < found.end) walk.rows |= 1U << row;
    }
    return walk;
}

KERNEL_FUNCTION bool walk_goes_on(Walk walk) {
    return walk.rows != 0 || walk.pending.begin < walk.pending.end;
}

// Filters until the queue is full or the rows run out. Returns false if nothing was left to filter.
KERNEL_FUNCTION bool refill_from(Walk* walk, Queue* queue, Grid grid, GLOBAL const uint* starts,
                                 GLOBAL const uint* keys, uint centre) {
    if (!walk_goes_on(*walk)) return false;
    ROLLED
    do {
        if (walk->pending.begin >= walk->pending.end) {
            const uint row = take_bit(&walk->rows);
            const int z = fifth_of(row);
            walk->pending = particles_in(starts, cells_of_row(*walk, row),
                                         row_step(grid, (int)row - 5 * z - 2, z - 2));
        }
        enqueue(queue, filtered(walk->pending, keys, centre));
        walk->pending.begin = first_of(walk->pending) + 32;
    } while (walk_goes_on(*walk) && queue->next < queue->first + OUTER_ROWS * GROUP_THREADS);
    return true;
}

// Runs the block that follows whenever the queue has been filled.
#define FOR_EACH_FILLING(queue, grid, starts, keys, origin, lane)                \
    ROLLED for (Walk walk = start_walk(grid, starts, origin, lane); refill_from( \
                    &walk, &(queue), grid, starts, keys, key_of((origin).locus.position));)
#endif
