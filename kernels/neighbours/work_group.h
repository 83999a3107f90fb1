// The work-group of the tiled traversals (tiled.h), and their arithmetic on rows of cells.
//
// A work-group takes GROUP_THREADS consecutive sorted particles. On CUDA it is one warp, so its
// barrier is only __syncwarp(), and a block holds several. Its shared memory is used first for the
// queues of filtered candidates (queues.h), and then for the tile (tile.h).
#ifdef WITH_TILES
#if defined(__OPENCL_C_VERSION__) && !NVIDIA
#define GROUP_THREADS 64
#else
#define GROUP_THREADS 32
#endif

// Of the 5 x 5 rows of cells around a particle, the middle 3 x 3 are inner rows. At most 14 of the
// other 16 can be in reach: see outer_row() in queues.h.
#define INNER_ROWS 9
#define OUTER_ROWS 14

// Shared memory is counted in chunks of 16 bytes, which is what a thread reads at once.
#define CHUNK_REALS (16 / (int)sizeof(real))
#define CHUNKS_IN(record) ((REALS_IN(record) + CHUNK_REALS - 1) / CHUNK_REALS)

typedef struct PACKED_FOR_LOADS {
    real parts[CHUNK_REALS];
} Chunk;

// Half a tile is 4 chunks more than a multiple of 8, so the two halves start in different banks and
// a work-group fills both without a conflict. The least tile and its table of rows together are
// just large enough to hold the queues. A tile of larger slots grows, so that it has as many.
#define LEAST_HALF_TILE (OUTER_ROWS * GROUP_THREADS / 4 - 4)
#define HALF_TILE(slot_chunks) \
    ((((slot_chunks) > 2 ? (slot_chunks) : 2) * LEAST_HALF_TILE / 2 + 3) / 8 * 8 + 4)
#define TILE_CHUNKS(slot_chunks) (INNER_ROWS + 2 * HALF_TILE(slot_chunks))

#if defined(__OPENCL_C_VERSION__)
#define TILE_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_THREADS, 1, 1)))
#define TILE_MEMORY(name, chunks) __local Chunk name[chunks]
#define THREAD_INDEX ((uint)get_global_id(0))
#define ALL_THREADS ((uint)get_global_size(0))
#define THREAD_FROM_LAST_GROUP (ALL_THREADS - (GROUP_INDEX + 1) * GROUP_THREADS + GROUP_THREAD)
#define wait_for_tile() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define GROUPS_IN_BLOCK 4
#define TILE_MEMORY(name, chunks)                       \
    __shared__ Chunk of_block[GROUPS_IN_BLOCK][chunks]; \
    Chunk* const name = of_block[threadIdx.x / GROUP_THREADS]
#define THREAD_INDEX (blockIdx.x * (GROUPS_IN_BLOCK * GROUP_THREADS) + threadIdx.x)
#define ALL_THREADS (gridDim.x * (GROUPS_IN_BLOCK * GROUP_THREADS))
#define THREAD_FROM_LAST_GROUP \
    ((gridDim.x - 1 - blockIdx.x) * (GROUPS_IN_BLOCK * GROUP_THREADS) + threadIdx.x)
#define wait_for_tile __syncwarp
#endif
#if defined(__OPENCL_C_VERSION__) && !NVIDIA
#define ROLLED  // Mesa's rusticl aborts on this pragma before a do-while.
#else
#define ROLLED _Pragma("unroll 1")
#endif
#define TWO_AT_ONCE _Pragma("unroll 2")

// Whether a condition holds for any thread of the work-group. They must all call this.
KERNEL_FUNCTION bool any_in_group(IN_GROUP Chunk* memory UNUSED, bool condition) {
#if defined(__OPENCL_C_VERSION__)
    IN_GROUP uint* const found = (IN_GROUP uint*)memory;
    if (GROUP_THREAD == 0) *found = 0;
    wait_for_tile();
    if (condition) group_increment(found);
    wait_for_tile();
    condition = *found != 0;
    wait_for_tile();
    return condition;
#else
    return __any_sync(0xffffffffU, condition);
#endif
}

// The centre of a search. The functions below assume that cells are at least half the search radius
// across. They stop at the ends of the grid, and row_walk.h reaches across periodic faces.
typedef struct {
    Locus locus;
    uint cell;
} SearchOrigin;

KERNEL_FUNCTION SearchOrigin search_origin(Grid grid, Position position, uint cell) {
    const SearchOrigin origin = {locate(grid, position, cell), cell};
    return origin;
}

// The cells of the origin's row at offsets `before` to `after` inclusive, clipped to the grid.
KERNEL_FUNCTION Range cells_between(Grid grid, SearchOrigin origin, int before, int after) {
    const int last = grid.x.cells - 1 - origin.locus.x;
    const Range cells = {origin.cell + (uint)(before > -origin.locus.x ? before : -origin.locus.x),
                         origin.cell + (uint)(after < last ? after : last) + 1};
    return cells;
}

// The cells of the origin's row within `half_chord` of it along x, in fixed-point units. Rounding
// can lose only a neighbour at the very edge of the support, whose weight is negligible.
KERNEL_FUNCTION Range cells_within(Grid grid, SearchOrigin origin, real half_chord) {
    const real along = origin.locus.inside.x;
    return cells_between(grid, origin, (int)round_down((along - half_chord) * grid.x.inverse_width),
                         (int)round_down((along + half_chord) * grid.x.inverse_width));
}

// How far the search sphere can reach along x in an outer row. A whole cell lies between the origin
// and such a row, along one axis for a side (`axes` is 1) or along both for a corner (2).
KERNEL_FUNCTION real half_chord_past(Grid grid, real axes) {
    const real narrower = lesser((real)grid.y.width, (real)grid.z.width);
    return square_root(greater(RADIUS_UNITS * RADIUS_UNITS - axes * narrower * narrower, REAL(0)));
}

// What to add to a cell's index to get the cell with the same x in another row.
KERNEL_FUNCTION uint row_step(Grid grid, int away_y, int away_z) {
    return (uint)((away_z * grid.y.cells + away_y) * grid.x.cells);
}

KERNEL_FUNCTION Range particles_in(GLOBAL const uint* starts, Range cells, uint step) {
    const Range particles = {starts[cells.begin + step], starts[cells.end + step]};
    return particles;
}

// The particles in the same range of x as `cells`, in the row (away_y, away_z) from the origin's.
// The result is empty if that row is outside the grid.
KERNEL_FUNCTION Range particles_beside(Grid grid, GLOBAL const uint* starts, SearchOrigin origin,
                                       Range cells, int away_y, int away_z) {
    const Range none = {0, 0};
    if (!on_axis(grid.y, origin.locus.y + away_y) || !on_axis(grid.z, origin.locus.z + away_z))
        return none;
    return particles_in(starts, cells, row_step(grid, away_y, away_z));
}
#endif
