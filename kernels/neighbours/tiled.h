// The GPUs' fastest traversals, which macros instantiate for each SPH pass (see pass.h).
//
// Within the fluid, each thread sums over one particle's neighbours, and a work-group takes
// consecutive sorted particles, whose candidates largely overlap. These lie in 5 x 5 rows of cells
// along x, which are handled in two ways:
// - The outer rows hold few neighbours. Each thread filters them into a queue (queues.h), and reads
//   the survivors from global memory.
// - The nine inner rows hold most of the neighbours. The work-group copies each row into a
//   shared-memory tile (tile.h), which its threads read without filtering.
//
// On an H100 this halves the time of a step, since most neighbours come from shared memory and need
// no filtering. Passes between two layers use the search in two_lanes.h instead.
#ifdef WITH_TILES

// How far the loops over neighbours in global memory are unrolled. The suffix is DEFINE_TILED's
// argument `first`: 1 for the density and viscosity pass, and 0 for the pressure pass.
#define PAIRS_AT_ONCE_1 TWO_AT_ONCE
#define PAIRS_AT_ONCE_0 UNROLL_BY_FOUR

// Fills the queue with the first round of the outer rows. A step's first pass filters them and
// saves the masks, and its later passes reuse those if they are complete.
KERNEL_FUNCTION Queue queue_outer_rows(IN_GROUP Chunk* memory, const PassData* in,
                                       SearchOrigin origin, uint i, bool first_pass) {
    Queue queue = queue_in(memory, i);
    if (first_pass && !in->options.searched) {
        filter_outer_rows(&queue, in->grid, in->other_starts, in->other_keys, origin, in, i);
    } else if (!recall_outer_rows(&queue, in->grid, in->other_starts, origin, in, i)) {
        queue = queue_in(memory, i);
        filter_outer_rows_further(&queue, in->grid, in->other_starts, in->other_keys, origin, 0);
    }
    return queue;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// clang-format off

// name_meet_row() copies one inner row into the tile, and sums the pair law over the thread's run
// of it. It contains barriers, so every thread of the work-group must call it.
#define DEFINE_TILED_ROW(name, Name)                                                               \
    typedef struct {                                                                               \
        Vec3 place;                                                                                \
        Name##Neighbour record;                                                                    \
    } Name##Slot;                                                                                  \
    enum {                                                                                         \
        name##_slot_chunks = CHUNKS_IN(Name##Slot),                                                \
        name##_tile_chunks = TILE_CHUNKS(name##_slot_chunks)                                       \
    };                                                                                             \
    KERNEL_FUNCTION void name##_meet_row(Name##Sums* sums, const PassData* in, Name##Own own,      \
                                         Vec3 place, IN_GROUP Chunk* memory, Tile tile,            \
                                         TileRow row, uint i) {                                    \
        const int chunks = name##_slot_chunks;                                                     \
        const uint first = first_slot(tile, row, in->other_starts);                                \
        FOR_EACH_SLOT(slot, row, i) {                                                              \
            const uint j = particle_in(row, slot);                                                 \
            const Position position = in->other_positions[j];                                      \
            Name##Slot other = {place_on(tile, row, slot, position),                               \
                                name##_load(in, j, position.w)};                                   \
            write_slot(slots_in(memory) + SLOT_AT(slot, chunks), chunks, PARTS_OF(other));         \
        }                                                                                          \
        wait_for_tile();                                                                           \
        FOR_EACH_IN_TILE(slots, k, memory, chunks, tile, first) {                                  \
            Name##Slot other;                                                                      \
            read_slot(slots + SLOT_AT(k, chunks), chunks, PARTS_OF(other));                        \
            name##_pair(sums, in->sph, own, minus(other.place, place), other.record);              \
        }                                                                                          \
        wait_for_tile();                                                                           \
    }

// The traversal of the fluid. The queues and the tile occupy the same shared memory, so the outer
// rows are finished first. An inner row is read from global memory if it is too long for the tile,
// or if the work-group cannot use a tile at all. Last come the rows across periodic faces. A
// work-group with no particle that the pass wants leaves at once.
//
// Spray, whose work-groups are the slowest, sorts last. The groups are therefore taken from the last
// to the first, so that the launch does not end by waiting for it.
#define DEFINE_TILED(name, Name, first)                                                            \
    DEFINE_TILED_ROW(name, Name)                                                                   \
    KERNEL_FUNCTION void name##_tiled(Work work, const PassData* in, IN_GROUP Chunk* memory) {     \
        const Work owned = owned_part(work, in);                                                   \
        const uint i = THREAD_FROM_LAST_GROUP;                                                     \
        const bool wanted = i >= owned.begin && i < owned.end && name##_acts(in, i);               \
        if (!any_in_group(memory, wanted)) return;                                                 \
        if (i < owned.begin || i >= owned.end) return;                                             \
        const Position position = in->other_positions[i];                                          \
        const SearchOrigin origin = search_origin(in->grid, position, in->own_cells[i]);           \
        const Name##Own own = name##_begin(in, i);                                                 \
        Name##Sums sums;                                                                           \
        clear_parts(PARTS_OF(sums));                                                               \
                                                                                                   \
        Queue queue = queue_outer_rows(memory, in, origin, i, first);                              \
        ROLLED for (uint round = 1;; ++round) {                                                    \
            FOR_EACH_QUEUED(j, queue, PAIRS_AT_ONCE_##first)                                       \
                name##_meet(&sums, in, own, position, j);                                          \
            if (!goes_on(queue)) break;                                                            \
            filter_outer_rows_further(&queue, in->grid, in->other_starts, in->other_keys, origin,  \
                                      round);                                                      \
        }                                                                                          \
                                                                                                   \
        const Tile tile = set_tile(memory, in->grid, in->other_starts, in->own_cells,              \
                                   in->other_positions, origin, i, owned);                         \
        uint left = ALL_INNER_ROWS;                                                                \
        if (tile.shared) {                                                                         \
            const Vec3 place = offset_to(tile.origin, position);                                   \
            left = 0;                                                                              \
            ROLLED for (uint index = 0; index < INNER_ROWS; ++index) {                             \
                const TileRow row = rows_in(memory)[index];                                        \
                if (row.count == 0) continue;                                                      \
                if (!fits_tile(row, PLANE_FOR(name##_slot_chunks))) {                              \
                    left |= 1U << index;                                                           \
                    continue;                                                                      \
                }                                                                                  \
                name##_meet_row(&sums, in, own, place, memory, tile, row, i);                      \
            }                                                                                      \
            wait_for_tile();                                                                       \
        }                                                                                          \
                                                                                                   \
        while (left != 0) {                                                                        \
            const Range row = take_inner_row(&left, in->grid, in->other_starts, origin);           \
            PAIRS_AT_ONCE_##first for (uint j = row.begin; j < row.end; ++j)                       \
                name##_meet(&sums, in, own, position, j);                                          \
        }                                                                                          \
                                                                                                   \
        ROLLED for (uint images = images_of(in->grid, origin) & ~1U; images != 0;) {               \
            const SearchOrigin image = image_of_origin(in->grid, origin, take_bit(&images));       \
            RowWalk walk = start_walk(in->grid, image, ALL_ROWS);                                  \
            queue = queue_in(memory, i);                                                           \
            FOR_EACH_ON_WALK(j, walk, queue, in, image)                                            \
                name##_meet(&sums, in, own, image.locus.position, j);                              \
        }                                                                                          \
        if (wanted) name##_end(in, i, sums);                                                       \
    }

#define DEFINE_TILED_WITHIN(name, Name) DEFINE_TILED(name, Name, 0)

// The traversal between two layers, with two lanes to a particle: see two_lanes.h. It ignores
// `work`, and covers the particles with a grid-stride loop, whatever the size of the launch.
#define DEFINE_TWO_LANES(name, Name)                                                               \
    enum { name##_tile_chunks = TILE_CHUNKS(1) };                                                  \
    KERNEL_FUNCTION void name##_tiled(Work work UNUSED, const PassData* in,                        \
                                      IN_GROUP Chunk* memory) {                                    \
        const uint places = count_places(in);                                                      \
        FOR_EACH_ITERATION(thread, places) {                                                       \
            const uint i = particle_at(in, thread / LANES_PER_PARTICLE);                           \
            const uint lane = thread % LANES_PER_PARTICLE;                                         \
            const bool wanted = i != NO_CELL && name##_wanted(in, i);                              \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            if (wanted) {                                                                          \
                const SearchOrigin origin =                                                        \
                    search_origin(in->grid, in->own_positions[i], in->own_cells[i]);               \
                const Name##Own own = name##_begin(in, i);                                         \
                Queue queue = queue_in(memory, thread);                                            \
                ROLLED for (uint images = images_of(in->grid, origin); images != 0;) {             \
                    const SearchOrigin image = image_of_origin(in->grid, origin, take_bit(&images));\
                    RowWalk walk = start_lane(in->grid, in->other_starts, image, lane);            \
                    FOR_EACH_ON_WALK(j, walk, queue, in, image)                                    \
                        name##_meet(&sums, in, own, image.locus.position, j);                      \
                }                                                                                  \
            }                                                                                      \
            join_lanes(memory, thread, PARTS_OF(sums));                                            \
            if (wanted && lane == 0) name##_finish(in, i, sums);                                   \
        }                                                                                          \
    }

#define NOT_TILED(name, Name)

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

SPH_PASSES(DEFINE_TILED, DEFINE_TILED_WITHIN, DEFINE_TWO_LANES, DEFINE_TWO_LANES, NOT_TILED)
#endif
