// The shared-memory tile of tiled.h, which serves the inner 3 x 3 rows of cells around a particle.
//
// Those rows hold four in five of its neighbours, and three in four of their candidates within
// reach along x are neighbours, so they are not filtered. Instead the work-group copies its
// candidates into shared memory, one row at a time, with positions as floats relative to a common
// origin. Each thread then loops over its run: the consecutive slots that are within its reach
// along x.
#ifdef WITH_TILES

// The most that a work-group's particles may span along x, in search radii, if they are to use a
// tile. Beyond that, positions relative to the common origin would lose too much precision.
#define LONGEST_TILE 12

// Where a slot lies in the tile. Threads 2k and 2k + 1 are partners, and loop over the same run.
// They read the same addresses, so NVIDIA's shared memory serves a warp in half as many
// transactions. Even slots fill one half of the tile and odd slots the other, so that the runs of a
// work-group begin in different banks.
#define SLOT_AT(slot, chunks) ((slot) % 2 * HALF_TILE(chunks) + (slot) / 2)

// The loop over a run is unrolled by this many slots, so it may overshoot the run's end. The extra
// slots add nothing, since they are out of reach: they hold particles further along the row, and
// after those, padding whose x is FAR_AWAY.
#define TILE_STRIDE 4
#define FAR_AWAY (64 * RADIUS_UNITS)

// The work-group's candidates in one inner row. `step` is the row's row_step(). A table of all nine
// rows comes before the tile in shared memory.
typedef struct PACKED_FOR_LOADS {
    uint first, count;
    uint step;
    uint padding;
} TileRow;

typedef struct {
    bool shared;  // False unless the particles are all owned, and close together in one row.
    Position origin;
    // The reach along x of the thread and its partner together: the first cell, as numbered in
    // their own row, and the limits relative to `origin`.
    uint first_cell;
    real low, high;
} Tile;

KERNEL_FUNCTION IN_GROUP TileRow* rows_in(IN_GROUP Chunk* memory) {
    return (IN_GROUP TileRow*)memory;
}
KERNEL_FUNCTION IN_GROUP Chunk* slots_in(IN_GROUP Chunk* memory) { return memory + INNER_ROWS; }

// Decides whether the work-group can use a tile, and if so fills the table of rows. All its threads
// come to the same decision, so either all of them reach the barriers or none does.
KERNEL_FUNCTION Tile set_tile(IN_GROUP Chunk* memory, Grid grid, GLOBAL const uint* starts,
                              GLOBAL const uint* cells, GLOBAL const Position* positions,
                              SearchOrigin origin, uint item, Work owned) {
    Tile tile = {false, origin.locus.position, 0, 0, 0};
    const uint place = item % GROUP_THREADS, first = item - place;
    if (first < owned.begin || owned.end - first < GROUP_THREADS) return tile;
    const int before = (int)(cells[first] - origin.cell);
    const int after = (int)(cells[first + GROUP_THREADS - 1] - origin.cell);
    tile.shared = before >= -origin.locus.x && after < grid.x.cells - origin.locus.x &&
                  (real)(after - before) <= LONGEST_TILE * RADIUS_UNITS * grid.x.inverse_width;
    if (!tile.shared) return tile;

    tile.origin = positions[first + GROUP_THREADS / 2];
    const Range all = cells_between(grid, origin, before - grid.x.reach, after + grid.x.reach);
    const Position lowest = positions[item & ~1U];
    tile.low = offset_to(tile.origin, lowest).x - RADIUS_UNITS;
    tile.high = offset_to(tile.origin, positions[item | 1U]).x + RADIUS_UNITS;
    const real behind = RADIUS_UNITS + offset_to(lowest, origin.locus.position).x;
    tile.first_cell = cells_within(grid, origin, behind).begin;
    if (tile.first_cell < all.begin) tile.first_cell = all.begin;
    wait_for_tile();
    if (place < INNER_ROWS) {
        const int y = (int)(place % 3) - 1, z = (int)(place / 3) - 1;
        const Range candidates = particles_beside(grid, starts, origin, all, y, z);
        const TileRow row = {candidates.begin, candidates.end - candidates.begin,
                             row_step(grid, y, z), 0};
        rows_in(memory)[place] = row;
    }
    wait_for_tile();
    return tile;
}

// A slot holds a candidate's position and its Neighbour record, in a whole number of chunks. Each
// half of the tile is a structure of arrays, with one plane for each of those chunks. This is the
// length of a plane.
#define PLANE_FOR(chunks) (HALF_TILE(chunks) / (chunks))

KERNEL_FUNCTION bool fits_tile(TileRow row, uint plane) {
    return row.count + TILE_STRIDE <= 2 * plane;
}

KERNEL_FUNCTION void write_slot(IN_GROUP Chunk* slot, int chunks, const real* parts, int count) {
    UNROLLED for (int first = 0; first < count; first += CHUNK_REALS) {
        Chunk chunk;
        UNROLLED for (int k = 0; k < CHUNK_REALS; ++k) chunk.parts[k] =
            first + k < count ? parts[first + k] : 0;
        slot[first / CHUNK_REALS * PLANE_FOR(chunks)] = chunk;
    }
}

KERNEL_FUNCTION void read_slot(IN_GROUP const Chunk* slot, int chunks, real* parts, int count) {
    UNROLLED for (int first = 0; first < count; first += CHUNK_REALS) {
        const Chunk chunk = slot[first / CHUNK_REALS * PLANE_FOR(chunks)];
        UNROLLED for (int k = 0; k < CHUNK_REALS; ++k) {
            if (first + k < count) parts[first + k] = chunk.parts[k];
        }
    }
}

// Loops over the slots that one thread fills in the cooperative copy, including the padding.
#define FOR_EACH_SLOT(slot, row, item)                                                  \
    ROLLED for (uint slot = (item) % GROUP_THREADS; (slot) < (row).count + TILE_STRIDE; \
                (slot) += GROUP_THREADS)

KERNEL_FUNCTION uint particle_in(TileRow row, uint slot) {
    return row.first + (slot < row.count ? slot : 0);
}

KERNEL_FUNCTION Vec3 place_on(Tile tile, TileRow row, uint slot, Position position) {
    const Vec3 place = offset_to(tile.origin, position);
    return vec3(slot < row.count ? place.x : FAR_AWAY, place.y, place.z);
}

// The slot at which the first cell within reach begins.
KERNEL_FUNCTION uint first_slot(Tile tile, TileRow row, GLOBAL const uint* starts) {
    return starts[tile.first_cell + row.step] - row.first;
}

// Returns the start of a thread's run. A row is sorted by x, so this can skip the slots of the
// first cell that are out of reach. It skips two at a time, so a run starts at an even slot.
KERNEL_FUNCTION IN_GROUP const Chunk* run_from(IN_GROUP Chunk* memory, int chunks, Tile tile,
                                               uint slot) {
    IN_GROUP const Chunk* slots = slots_in(memory) + slot / 2;
    ROLLED while (slots[SLOT_AT(1, chunks)].parts[0] < tile.low)++ slots;
    return slots;
}

// Runs its body for each `slots[SLOT_AT(k, chunks)]` of a thread's run.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares variables.
// clang-format off
#define FOR_EACH_IN_TILE(slots, k, memory, chunks, tile, first)                                    \
    ROLLED for (IN_GROUP const Chunk* slots = run_from(memory, chunks, tile, first);               \
                slots->parts[0] < (tile).high; slots += TILE_STRIDE / 2)                           \
        UNROLLED for (int k = 0; k < TILE_STRIDE; ++k)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

// The inner rows that could not be tiled are read from global memory. `left` has a bit for each.
#define ALL_INNER_ROWS ((1U << INNER_ROWS) - 1)

KERNEL_FUNCTION Range take_inner_row(uint* left, Grid grid, GLOBAL const uint* starts,
                                     SearchOrigin origin) {
    const uint row = take_bit(left);
    return particles_beside(grid, starts, origin, cells_within(grid, origin, RADIUS_UNITS),
                            (int)(row % 3) - 1, (int)(row / 3) - 1);
}
#endif
