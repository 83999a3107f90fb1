// The nine inner rows around a particle hold four in five of its neighbours, and three in four of
// their candidates within reach along x are neighbours. So they are not sieved. A team copies its
// part of each row to a stage in its memory, as reals about one origin, and each thread meets its
// own run there.

// A team's particles may lie this many radii apart. Further, offsets would lose digits.
#define LONGEST_STAGE 12

// Each two threads, which are partners, meet the same run: NVIDIA's shared memory then serves a
// warp in half as many turns. Even slots fill one half of the stage and odd slots the other, so
// that the runs of a team begin in different banks.
#define SLOT_AT(slot) ((slot) % 2 * HALF_STAGE + (slot) / 2)

// A thread meets this many slots at a time, so it may go past the end of its run. What it finds
// there is out of reach: particles further along the row, and then some that are put far away.
#define STAGE_STRIDE 4
#define FAR_AWAY (64 * RADIUS_TICKS)

// The team's candidates in an inner row. The end of the team's memory lists all nine.
typedef struct PACKED_FOR_LOADS {
    uint first, count;
    uint step;
    uint padding;
} StagedRow;

typedef struct {
    bool shared;  // False if the team's particles are not close together in one row.
    Position origin;
    // What the thread or its partner can reach along a row, from the origin.
    uint first_cell;
    real low, high;
} Stage;

KERNEL_FUNCTION IN_GROUP StagedRow* rows_in(IN_GROUP Vec4* memory) {
    return (IN_GROUP StagedRow*)(memory + 2 * HALF_STAGE);
}

// The threads of a team all find the same `shared`.
KERNEL_FUNCTION Stage set_stage(IN_GROUP Vec4* memory, Grid grid, GLOBAL const uint* starts,
                                GLOBAL const uint* cells, GLOBAL const Position* positions,
                                Seat seat, uint item, uint live) {
    Stage stage = {false, seat.locus.position, 0, 0, 0};
    const uint place = item % TEAM, first = item - place;
    if (live - first < TEAM) return stage;
    const int before = (int)(cells[first] - seat.cell);
    const int after = (int)(cells[first + TEAM - 1] - seat.cell);
    stage.shared = before >= -seat.locus.x && after < grid.x.cells - seat.locus.x &&
                   (real)(after - before) <= LONGEST_STAGE * RADIUS_TICKS * grid.x.inverse_width;
    if (!stage.shared) return stage;

    stage.origin = positions[first + TEAM / 2];
    const Range all = cells_between(grid, seat, before - grid.x.reach, after + grid.x.reach);
    const Position lowest = positions[item & ~1U];
    stage.low = offset_to(stage.origin, lowest).x - RADIUS_TICKS;
    stage.high = offset_to(stage.origin, positions[item | 1U]).x + RADIUS_TICKS;
    const real behind = RADIUS_TICKS + offset_to(lowest, seat.locus.position).x;
    stage.first_cell = cells_within(grid, seat, behind).begin;
    if (stage.first_cell < all.begin) stage.first_cell = all.begin;
    wait_for_team();
    if (place < INNER_ROWS) {
        const int y = (int)(place % 3) - 1, z = (int)(place / 3) - 1;
        const Range candidates = particles_beside(grid, starts, seat, all, y, z);
        const StagedRow row = {candidates.begin, candidates.end - candidates.begin,
                               row_step(grid, y, z), 0};
        rows_in(memory)[place] = row;
    }
    wait_for_team();
    return stage;
}

KERNEL_FUNCTION bool fits_stage(StagedRow row, uint slots) {
    return row.count + STAGE_STRIDE <= slots;
}

// The slots that one thread fills.
#define FOR_EACH_SLOT(slot, row, item) \
    ROLLED for (uint slot = (item) % TEAM; (slot) < (row).count + STAGE_STRIDE; (slot) += TEAM)

KERNEL_FUNCTION uint particle_in(StagedRow row, uint slot) {
    return row.first + (slot < row.count ? slot : 0);
}

KERNEL_FUNCTION Vec3 place_on(Stage stage, StagedRow row, uint slot, Position position) {
    const Vec3 place = offset_to(stage.origin, position);
    return vec3(slot < row.count ? place.x : FAR_AWAY, place.y, place.z);
}

// The slot at which the first cell within reach begins.
KERNEL_FUNCTION uint first_slot(Stage stage, StagedRow row, GLOBAL const uint* starts) {
    return starts[stage.first_cell + row.step] - row.first;
}

// A row is in order of x, so the run can begin more closely than at a cell.
KERNEL_FUNCTION IN_GROUP const Vec4* run_from(IN_GROUP const Vec4* memory, Stage stage, uint slot) {
    IN_GROUP const Vec4* slots = memory + slot / 2;
    ROLLED while (slots[SLOT_AT(1)].x < stage.low)++ slots;
    return slots;
}

// Runs its body for each `slots[SLOT_AT(k)]` of a thread's run.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares variables.
// clang-format off
#define FOR_EACH_STAGED(slots, k, memory, stage, first)                      \
    ROLLED for (IN_GROUP const Vec4* slots = run_from(memory, stage, first); \
                slots->x < (stage).high; slots += STAGE_STRIDE / 2)          \
        UNROLLED for (int k = 0; k < STAGE_STRIDE; ++k)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

// The rows that were not staged, as bits of `left`, are met where they lie.
#define ALL_INNER_ROWS ((1U << INNER_ROWS) - 1)

KERNEL_FUNCTION Range take_inner_row(uint* left, Grid grid, GLOBAL const uint* starts, Seat seat) {
    const uint row = take_bit(left);
    return particles_beside(grid, starts, seat, cells_within(grid, seat, RADIUS_TICKS),
                            (int)(row % 3) - 1, (int)(row / 3) - 1);
}
