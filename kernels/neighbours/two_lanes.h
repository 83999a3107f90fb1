// The walk between two layers. Few particles have any neighbour in the other layer, but those take
// long. So they are listed first, and two threads share the 25 rows of each: four waste more on
// uneven shares, and one leaves a small scene waiting. A list's order varies, and changes no
// result.
#ifdef WITH_TILES
#define ROWS_OF_LANE (24 / LANES_PER_PARTICLE + 1)

// Lists the runs of fluid in which any particle is near the other layer or the moving boundary.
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

// How many places there are for particle_at().
KERNEL_FUNCTION uint count_places(const PassData* in) {
    if (in->options.listed) return *in->list_length << in->options.run_bits;
    return in->own_starts[in->grid.cell_count];
}

// The whole work-group takes each turn, since it waits for all of its threads.
#define FOR_EACH_TURN(thread, places)                                                  \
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

// Bit 5 z + y is set for the inner rows.
#define INNER_OF_25 0x739c0U

// What a lane has still to filter.
typedef struct {
    Range inner, outer;  // the cells of such a row, as they lie in the origin's own
    uint rows;           // as bits
    Range pending;
} Walk;

KERNEL_FUNCTION Range cells_of_row(Walk walk, uint row) {
    return (INNER_OF_25 >> row & 1U) != 0 ? walk.inner : walk.outer;
}

// row / 5 for the 25 rows, in fewer instructions.
KERNEL_FUNCTION int fifth_of(uint row) { return (int)(row * 13 / 64); }

// Most rows are empty, and are left out.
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

// False if there was nothing more to filter.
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
