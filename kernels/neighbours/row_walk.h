// A thread's walk over the 5 x 5 rows of cells around a particle, through its queue of queues.h. It
// serves the searches between two layers, and the neighbours that lie across a periodic face.
//
// A search stops at the ends of the grid. To reach across a periodic face, it is run once more from
// the particle's image, which lies just outside the opposite face. So particles away from the faces
// pay nothing for them.
#ifdef WITH_TILES

// A set of rows has bit 5 z + y for row (y, z), where each is from 0 to 4.
#define ALL_ROWS 0x1ffffffU
#define INNER_OF_25 0x739c0U

// A set of images has bit x + 3 y + 9 z for each. Along an axis, 0 stands for the particle's own
// place, 1 for a period below that, and 2 for a period above. So bit 0 is the particle itself.
KERNEL_FUNCTION uint with_images_on(Axis axis, int cell, uint images, int stride) {
    if (!axis.periodic) return images;
    return images | (cell >= axis.cells - axis.reach ? images << stride : 0) |
           (cell < axis.reach ? images << 2 * stride : 0);
}

// The images that are within reach of the grid.
KERNEL_FUNCTION uint images_of(Grid grid, SearchOrigin origin) {
    const uint along_x = with_images_on(grid.x, origin.locus.x, 1, 1);
    return with_images_on(grid.z, origin.locus.z,
                          with_images_on(grid.y, origin.locus.y, along_x, 3), 9);
}

// Gives how many cells it has moved.
KERNEL_FUNCTION int move_to_image(Axis axis, uint image, int* cell, fixed_point* coordinate) {
    const int periods = image == 2 ? 1 : -(int)image;
    *cell += periods * axis.cells;
    *coordinate += (fixed_point)periods * period_of(axis);
    return periods * axis.cells;
}

KERNEL_FUNCTION SearchOrigin image_of_origin(Grid grid, SearchOrigin origin, uint image) {
    if (image == 0) return origin;
    Locus locus = origin.locus;
    const int x = move_to_image(grid.x, image % 3, &locus.x, &locus.position.x);
    const int y = move_to_image(grid.y, image / 3 % 3, &locus.y, &locus.position.y);
    const int z = move_to_image(grid.z, image / 9, &locus.z, &locus.position.z);
    // The index wraps around, and is right again once a step into the grid has been added.
    const uint rows = (uint)z * (uint)grid.y.cells + (uint)y;
    const SearchOrigin moved = {locus, origin.cell + rows * (uint)grid.x.cells + (uint)x};
    return moved;
}

// As cells_within(), for an origin that may lie beyond an end of its row.
KERNEL_FUNCTION Range cells_in_reach(Grid grid, SearchOrigin origin, real half_chord) {
    Range cells = cells_within(grid, origin, half_chord);
    if ((int)(cells.end - cells.begin) <= 0)
        cells.begin = cells.end = origin.cell - (uint)origin.locus.x;
    return cells;
}

// What a thread has still to filter.
typedef struct {
    Range inner, outer;  // The cells in reach in each kind of row, before row_step() is added.
    uint rows;           // those that have not been started
    Range pending;       // The rest of the current row.
} RowWalk;

KERNEL_FUNCTION RowWalk start_walk(Grid grid, SearchOrigin origin, uint rows) {
    const RowWalk walk = {cells_in_reach(grid, origin, RADIUS_UNITS),
                          cells_in_reach(grid, origin, half_chord_past(grid, 1)),
                          rows,
                          {0, 0}};
    return walk;
}

// The candidates of the row that has bit number `row`.
KERNEL_FUNCTION Range candidates_in(Grid grid, GLOBAL const uint* starts, SearchOrigin origin,
                                    RowWalk walk, uint row) {
    const int z = (int)(row * 13 / 64);  // row / 5, in fewer instructions
    return particles_beside(grid, starts, origin,
                            (INNER_OF_25 >> row & 1U) != 0 ? walk.inner : walk.outer,
                            (int)row - 5 * z - 2, z - 2);
}

KERNEL_FUNCTION bool walk_goes_on(RowWalk walk) {
    return walk.rows != 0 || walk.pending.begin < walk.pending.end;
}

// Filters until the queue is full or the rows run out. Returns false if nothing was left to filter.
KERNEL_FUNCTION bool refill_from(RowWalk* walk, Queue* queue, Grid grid, GLOBAL const uint* starts,
                                 GLOBAL const uint* keys, SearchOrigin origin) {
    if (!walk_goes_on(*walk)) return false;
    const uint centre = key_of(origin.locus.position);
    ROLLED
    do {
        if (walk->pending.begin >= walk->pending.end)
            walk->pending = candidates_in(grid, starts, origin, *walk, take_bit(&walk->rows));
        enqueue(queue, filtered(walk->pending, keys, centre));
        walk->pending.begin = first_of(walk->pending) + 32;
    } while (walk_goes_on(*walk) && queue->next < queue->first + OUTER_ROWS * GROUP_THREADS);
    return true;
}

// Runs its body for each survivor `j` of a walk that has been started.
#define FOR_EACH_ON_WALK(j, walk, queue, in, origin)                                               \
    ROLLED while (refill_from(&(walk), &(queue), (in)->grid, (in)->other_starts, (in)->other_keys, \
                              origin)) FOR_EACH_QUEUED(j, queue, TWO_AT_ONCE)
#endif
