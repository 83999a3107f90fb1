// A team is the threads that take a run of sorted particles together: a warp on CUDA, and a work
// group on OpenCL. It has a little memory, which holds first its queues and then its stage.
#if defined(__OPENCL_C_VERSION__) && !NVIDIA
#define TEAM 64
#else
#define TEAM 32
#endif

#define INNER_ROWS 9
#define OUTER_ROWS 14

// Each half of the stage is 4 vectors more than a multiple of 8, so that a team fills both without
// a bank conflict. With the list of its rows, it is just large enough for the queues.
#define HALF_STAGE (OUTER_ROWS * TEAM / 4 - 4)
#define TEAM_VECTORS (2 * HALF_STAGE + INNER_ROWS)

#if defined(__OPENCL_C_VERSION__)
#define TEAM_KERNEL __kernel __attribute__((reqd_work_group_size(TEAM, 1, 1)))
#define TEAM_MEMORY(name) __local Vec4 name[TEAM_VECTORS]
#define TEAM_ITEM ((uint)get_global_id(0))
#define ALL_THREADS ((uint)get_global_size(0))
#define wait_for_team() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define TWO_AT_ONCE _Pragma("unroll 2")
#elif defined(__CUDACC__)
#define TEAMS_IN_BLOCK 4
#define TEAM_KERNEL KERNEL
#define TEAM_MEMORY(name)                                   \
    __shared__ Vec4 of_block[TEAMS_IN_BLOCK][TEAM_VECTORS]; \
    Vec4* const name = of_block[threadIdx.x / TEAM]
#define TEAM_ITEM (blockIdx.x * (TEAMS_IN_BLOCK * TEAM) + threadIdx.x)
#define ALL_THREADS (gridDim.x * (TEAMS_IN_BLOCK * TEAM))
#define wait_for_team __syncwarp
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define TWO_AT_ONCE _Pragma("unroll 2")
#else
// The host reads these kernels for their signatures, and never runs them.
#define TEAM_KERNEL KERNEL
#define TEAM_MEMORY(name) Vec4 name[TEAM_VECTORS] = {}
#define TEAM_ITEM work.begin
#define ALL_THREADS work.end
#define wait_for_team() (void)0
#define UNROLLED
#define ROLLED
#define TWO_AT_ONCE
#endif

// Some cells along a row, or some sorted particles. `end` is not among them.
typedef struct __attribute__((aligned(8))) {
    uint begin, end;
} Range;

// The centre of a search on a grid that has ends, and cells at least half the radius across.
typedef struct {
    Locus locus;
    uint cell;
} Seat;

KERNEL_FUNCTION Seat seat_of(Grid grid, Position position, uint cell) {
    const Seat seat = {locate(grid, position, cell), cell};
    return seat;
}

// The cells of its own row from `before` to `after` away, as far as the grid has them.
KERNEL_FUNCTION Range cells_between(Grid grid, Seat seat, int before, int after) {
    const int last = grid.x.cells - 1 - seat.locus.x;
    const Range cells = {seat.cell + (uint)(before > -seat.locus.x ? before : -seat.locus.x),
                         seat.cell + (uint)(after < last ? after : last) + 1};
    return cells;
}

// Those within a half chord, in ticks. What rounding loses at its ends has no weight.
KERNEL_FUNCTION Range cells_within(Grid grid, Seat seat, real half_chord) {
    const real along = seat.locus.inside.x;
    return cells_between(grid, seat, (int)round_down((along - half_chord) * grid.x.inverse_width),
                         (int)round_down((along + half_chord) * grid.x.inverse_width));
}

// The longest half chord in an outer row, which is a cell away along one axis or along two.
KERNEL_FUNCTION real half_chord_past(Grid grid, real axes) {
    const real narrower = lesser((real)grid.y.width, (real)grid.z.width);
    return square_root(greater(RADIUS_TICKS * RADIUS_TICKS - axes * narrower * narrower, REAL(0)));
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
KERNEL_FUNCTION Range particles_beside(Grid grid, GLOBAL const uint* starts, Seat seat, Range cells,
                                       int away_y, int away_z) {
    const Range none = {0, 0};
    if (!on_axis(grid.y, seat.locus.y + away_y) || !on_axis(grid.z, seat.locus.z + away_z))
        return none;
    return particles_in(starts, cells, row_step(grid, away_y, away_z));
}
