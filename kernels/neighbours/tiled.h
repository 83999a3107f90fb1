// The GPUs' fastest traversals, instantiated over each description. On an H100 they halve the step,
// since most neighbours are read from shared memory and are not filtered.
#ifdef WITH_TILES

// How far the loops over neighbours in global memory are unrolled, in the first pass and the
// second.
#define PAIRS_AT_ONCE_1 TWO_AT_ONCE
#define PAIRS_AT_ONCE_0 UNROLL_BY_FOUR

// Fills the queue with the first round of the outer rows.
KERNEL_FUNCTION Queue queue_outer_rows(IN_GROUP Vec4* memory, const PassData* in,
                                       SearchOrigin origin, uint i, bool first_pass) {
    Queue queue = queue_in(memory, i);
    if (first_pass) {
        filter_outer_rows(&queue, in->grid, in->other_starts, in->other_keys, origin, in, i);
    } else if (!recall_outer_rows(&queue, in->grid, in->other_starts, origin, in, i)) {
        queue = queue_in(memory, i);
        filter_outer_rows_further(&queue, in->grid, in->other_starts, in->other_keys, origin, 0);
    }
    return queue;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// clang-format off

// Copies an inner row to the tile, and meets the thread's run of it.
#define DEFINE_TILED_ROW(name, Name)                                                               \
    typedef struct {                                                                               \
        Vec3 place;                                                                                \
        Name##Neighbour record;                                                                    \
    } Name##Slot;                                                                                  \
    KERNEL_FUNCTION void name##_meet_row(Name##Sums* sums, const PassData* in, Name##Own own,      \
                                         Vec3 place, IN_GROUP Vec4* memory, Tile tile,             \
                                         TileRow row, uint i) {                                    \
        const uint first = first_slot(tile, row, in->other_starts);                                \
        FOR_EACH_SLOT(slot, row, i) {                                                              \
            const uint j = particle_in(row, slot);                                                 \
            const Position position = in->other_positions[j];                                      \
            Name##Slot other = {place_on(tile, row, slot, position),                               \
                                name##_load(in, j, position.w)};                                   \
            write_slot(memory + SLOT_AT(slot), PLANE_FOR(other), PARTS_OF(other));                 \
        }                                                                                          \
        wait_for_tile();                                                                           \
        FOR_EACH_IN_TILE(slots, k, memory, tile, first) {                                          \
            Name##Slot other;                                                                      \
            read_slot(slots + SLOT_AT(k), PLANE_FOR(other), PARTS_OF(other));                      \
            name##_pair(sums, in->sph, own, minus(other.place, place), other.record);              \
        }                                                                                          \
        wait_for_tile();                                                                           \
    }

// A fluid particle meets the outer rows from its queue, and the inner rows from the tile. An inner
// row that the tile cannot take is met in global memory.
#define DEFINE_TILED(name, Name, first)                                                            \
    DEFINE_TILED_ROW(name, Name)                                                                   \
    KERNEL_FUNCTION void name##_tiled(Work work, const PassData* in, IN_GROUP Vec4* memory) {      \
        const Work owned = owned_part(work, in);                                                   \
        const uint i = THREAD_INDEX;                                                               \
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
                if (!fits_tile(row, PLANE_FOR(Name##Slot))) {                                      \
                    left |= 1U << index;                                                           \
                    continue;                                                                      \
                }                                                                                  \
                name##_meet_row(&sums, in, own, place, memory, tile, row, i);                      \
            }                                                                                      \
            wait_for_tile();                                                                       \
        }                                                                                          \
        while (left != 0) {                                                                        \
            const Range row = take_inner_row(&left, in->grid, in->other_starts, origin);           \
            PAIRS_AT_ONCE_##first for (uint j = row.begin; j < row.end; ++j)                       \
                name##_meet(&sums, in, own, position, j);                                          \
        }                                                                                          \
        name##_end(in, i, sums);                                                                   \
    }

// The two-lane walk of two_lanes.h. Its launch sets only how many threads share the places.
#define DEFINE_TWO_LANES(name, Name)                                                               \
    KERNEL_FUNCTION void name##_tiled(Work work UNUSED, const PassData* in,                        \
                                      IN_GROUP Vec4* memory) {                                     \
        const uint places = count_places(in);                                                      \
        FOR_EACH_TURN(thread, places) {                                                            \
            const uint i = particle_at(in, thread / LANES_PER_PARTICLE);                           \
            const uint lane = thread % LANES_PER_PARTICLE;                                         \
            const bool wanted = i != NO_CELL && name##_wanted(in, i);                              \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            if (wanted) {                                                                          \
                const Position position = in->own_positions[i];                                    \
                const SearchOrigin origin = search_origin(in->grid, position, in->own_cells[i]);   \
                const Name##Own own = name##_begin(in, i);                                         \
                Queue queue = queue_in(memory, thread);                                            \
                FOR_EACH_FILLING(queue, in->grid, in->other_starts, in->other_keys, origin,        \
                                 lane) {                                                           \
                    FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE)                                         \
                        name##_meet(&sums, in, own, position, j);                                  \
                }                                                                                  \
            }                                                                                      \
            join_lanes(memory, thread, PARTS_OF(sums));                                            \
            if (wanted && lane == 0) name##_finish(in, i, sums);                                   \
        }                                                                                          \
    }

#define NOT_TILED(name, Name)

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

SPH_PASSES(DEFINE_TILED, DEFINE_TWO_LANES, DEFINE_TWO_LANES, NOT_TILED)
#endif
