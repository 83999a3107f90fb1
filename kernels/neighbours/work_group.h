// A work-group here is the threads that take a run of sorted particles together, which on CUDA is a
// warp. Its shared memory holds first its queues of candidates, and then its tile.
#ifdef WITH_TILES
#if defined(__OPENCL_C_VERSION__) && !NVIDIA
#define GROUP_THREADS 64
#else
#define GROUP_THREADS 32
#endif

#define INNER_ROWS 9
#define OUTER_ROWS 14

// Each half of the tile is 4 vectors more than a multiple of 8, so that a work-group fills both
// without a bank conflict. With the list of its rows, it is just large enough for the queues.
#define HALF_TILE (OUTER_ROWS * GROUP_THREADS / 4 - 4)
#define TILE_VECTORS (2 * HALF_TILE + INNER_ROWS)

#if defined(__OPENCL_C_VERSION__)
#define TILE_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_THREADS, 1, 1)))
#define TILE_MEMORY(name) __local Vec4 name[TILE_VECTORS]
#define THREAD_INDEX ((uint)get_global_id(0))
#define ALL_THREADS ((uint)get_global_size(0))
#define wait_for_tile() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define GROUPS_IN_BLOCK 4
#define TILE_MEMORY(name)                                    \
    __shared__ Vec4 of_block[GROUPS_IN_BLOCK][TILE_VECTORS]; \
    Vec4* const name = of_block[threadIdx.x / GROUP_THREADS]
#define THREAD_INDEX (blockIdx.x * (GROUPS_IN_BLOCK * GROUP_THREADS) + threadIdx.x)
#define ALL_THREADS (gridDim.x * (GROUPS_IN_BLOCK * GROUP_THREADS))
#define wait_for_tile __syncwarp
#endif
#if defined(__OPENCL_C_VERSION__) && !NVIDIA
#define ROLLED  // Mesa's rusticl aborts on this pragma before a do-while.
#else
#define ROLLED _Pragma("unroll 1")
#endif
#define TWO_AT_ONCE _Pragma("unroll 2")

// The centre of a search on a grid that has ends, and cells at least half the radius across.
typedef struct {
    Locus locus;
    uint cell;
} SearchOrigin;

KERNEL_FUNCTION SearchOrigin search_origin(Grid grid, Position position, uint cell) {
    const SearchOrigin origin = {locate(grid, position, cell), cell};
    return origin;
}

// The cells of its own row from `before` to `after` away, as far as the grid has them.
KERNEL_FUNCTION Range cells_between(Grid grid, SearchOrigin origin, int before, int after) {
    const int last = grid.x.cells - 1 - origin.locus.x;
    const Range cells = {origin.cell + (uint)(before > -origin.locus.x ? before : -origin.locus.x),
                         origin.cell + (uint)(after < last ? after : last) + 1};
    return cells;
}

// Those within a half chord, in fixed-point units. What rounding loses at its ends has no weight.
KERNEL_FUNCTION Range cells_within(Grid grid, SearchOrigin origin, real half_chord) {
    const real along = origin.locus.inside.x;
    return cells_between(grid, origin, (int)round_down((along - half_chord) * grid.x.inverse_width),
                         (int)round_down((along + half_chord) * grid.x.inverse_width));
}

// The longest half chord in an outer row, which is a cell away along one axis or along two.
KERNEL_FUNCTION real half_chord_past(Grid grid, real axes) {
    const real narrower = lesser((real)grid.y.width, (real)grid.z.width);
    return square_root(greater(RADIUS_UNITS * RADIUS_UNITS - axes * narrower * narrower, REAL(0)));
}

// What takes a cell to the same place in another row.
KERNEL_FUNCTION uint row_step(Grid grid, int away_y, int away_z) {
    return (uint)((away_z * grid.y.cells + away_y) * grid.x.cells);
}

KERNEL_FUNCTION Range particles_in(GLOBAL const uint* starts, Range cells, uint step) {
    const Range particles = {starts[cells.begin + step], starts[cells.end + step]};
    return particles;
}

// The particles beside some cells, in a row that may be off the grid.
KERNEL_FUNCTION Range particles_beside(Grid grid, GLOBAL const uint* starts, SearchOrigin origin,
                                       Range cells, int away_y, int away_z) {
    const Range none = {0, 0};
    if (!on_axis(grid.y, origin.locus.y + away_y) || !on_axis(grid.z, origin.locus.z + away_z))
        return none;
    return particles_in(starts, cells, row_step(grid, away_y, away_z));
}
#endif
