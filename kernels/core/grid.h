// The uniform grid and the walk over a particle's neighbours.
//
// Cells are numbered with x fastest, so a row of cells is one run of sorted particles. A search
// visits the rows around a particle and trims each to the chord of the search sphere.
// `starts[c]` is the first particle of cell c, and `starts[cell_count]` the number in the grid.

// The search radius in fixed-point units: a fixed-point unit is the radius times the rounding unit
// of `real`.
#define RADIUS_UNITS REAL((fixed_point)1 << (sizeof(real) == 4 ? 25 : 53))

// The cell of a particle that has left the grid.
#define NO_CELL 0xffffffffU

typedef struct {
    fixed_offset width;  // of a cell
    real inverse_width;  // cells per fixed-point unit
    int cells;
    int reach;     // cells that a search covers on either side
    int periodic;  // 0 or 1
    int first;     // Where the grid is a window on a larger one, that one's number for cell 0.
} Axis;

typedef struct {
    Axis x, y, z;
    real units_per_metre;
    uint cell_count;
} Grid;

// The cells that one rank acts on, in a run that several share: see engine/step/slabs.hpp.
// Cells' numbers repeat their place along the slabs' axis with this period, and the rest count
// within it. All zeros stand for the whole grid.
typedef struct {
    uint period;
    uint first, width;
    uint hole_first, hole_width;  // of a part that is left out, counted from `first`
} Slab;

KERNEL_FUNCTION bool in_slab(Slab slab, uint cell) {
    if (slab.period == 0) return true;
    uint at = cell % slab.period - slab.first;
    if (at >= slab.period) at += slab.period;  // It has wrapped around a periodic axis.
    return at < slab.width && at - slab.hole_first >= slab.hole_width;
}

// The same for particle i of a layer. With the whole grid it reads nothing.
KERNEL_FUNCTION bool lies_in(Slab slab, GLOBAL const uint* cells, uint i) {
    return slab.period == 0 || in_slab(slab, cells[i]);
}

// The centre of a search.
typedef struct {
    Position position;
    int x, y, z;  // its cell
    Vec3 inside;  // fixed-point units from that cell's corner
} Locus;

// A run of candidates, and the centre's image as seen from them across periodic faces.
typedef struct {
    uint begin, end;
    Position centre;
} Span;

// Fixed-point units from the start of a cell to a coordinate near it.
KERNEL_FUNCTION fixed_offset units_into(Axis axis, int cell, fixed_point coordinate) {
    return (fixed_offset)(coordinate - (fixed_point)cell * (fixed_point)axis.width);
}

KERNEL_FUNCTION fixed_point period_of(Axis axis) {
    return (fixed_point)axis.cells * (fixed_point)axis.width;
}

KERNEL_FUNCTION uint cell_at(Grid grid, int x, int y, int z) {
    return (uint)((z * grid.y.cells + y) * grid.x.cells + x);
}

KERNEL_FUNCTION Locus locate(Grid grid, Position position, uint cell) {
    const uint row = cell / (uint)grid.x.cells;
    Locus locus;
    locus.position = position;
    locus.x = (int)(cell - row * (uint)grid.x.cells);
    locus.z = (int)(row / (uint)grid.y.cells);
    locus.y = (int)row - locus.z * grid.y.cells;
    locus.inside = vec3((real)units_into(grid.x, grid.x.first + locus.x, position.x),
                        (real)units_into(grid.y, grid.y.first + locus.y, position.y),
                        (real)units_into(grid.z, grid.z.first + locus.z, position.z));
    return locus;
}

// From a particle to its neighbour, in fixed-point units.
KERNEL_FUNCTION Vec3 offset_to(Position from, Position to) {
    return vec3((real)(fixed_offset)(to.x - from.x), (real)(fixed_offset)(to.y - from.y),
                (real)(fixed_offset)(to.z - from.z));
}

// A position in 96ths of the radius, one byte an axis, wrapping around. The difference of two keys,
// read as three signed bytes, is their offset to within 1 along x and 2 along y and z, which
// borrow. So all neighbours' keys are less than KEY_REACH apart, and a search can filter by them
// cheaply.
#define KEY_REACH 99

KERNEL_FUNCTION uint key_byte(fixed_point coordinate) {
    return (uint)(3 * coordinate / ((fixed_point)RADIUS_UNITS / 32)) & 0xffU;
}

KERNEL_FUNCTION uint key_of(Position position) {
    return key_byte(position.x) << 8 | key_byte(position.y) << 16 | key_byte(position.z) << 24;
}

// Which periodic image a cell index falls in: -1, 0 or 1. Always 0 on an axis with ends.
KERNEL_FUNCTION int image_of(Axis axis, int cell) {
    if (!axis.periodic) return 0;
    return cell < 0 ? -1 : (int)(cell >= axis.cells);
}

KERNEL_FUNCTION bool on_axis(Axis axis, int cell) { return (uint)cell < (uint)axis.cells; }

// Fixed-point units from a point inside a cell to the cell that lies `away` cells along the axis.
KERNEL_FUNCTION real gap_to(Axis axis, real inside, int away) {
    const real near_face = (real)away * (real)axis.width - inside;
    return greater(greater(near_face, -near_face - (real)axis.width), REAL(0));
}

// The candidates in one row of cells, and in one periodic image of that row along x.
KERNEL_FUNCTION Span span_of(Grid grid, GLOBAL const uint* starts, Locus locus, int away_y,
                             int away_z, int image_x) {
    const int image_y = image_of(grid.y, locus.y + away_y);
    const int image_z = image_of(grid.z, locus.z + away_z);
    const int y = locus.y + away_y - image_y * grid.y.cells;
    const int z = locus.z + away_z - image_z * grid.z.cells;

    Span span = {0, 0, locus.position};
    span.centre.x -= (fixed_point)image_x * period_of(grid.x);
    span.centre.y -= (fixed_point)image_y * period_of(grid.y);
    span.centre.z -= (fixed_point)image_z * period_of(grid.z);

    const real gap_y = gap_to(grid.y, locus.inside.y, away_y);
    const real gap_z = gap_to(grid.z, locus.inside.z, away_z);
    // The sphere is a little too large, so that rounding never loses a neighbour.
    const real room = REAL(1.0001) * RADIUS_UNITS * RADIUS_UNITS - gap_y * gap_y - gap_z * gap_z;
    if (room <= 0 || !on_axis(grid.y, y) || !on_axis(grid.z, z)) return span;

    const real half_chord = room * inverse_root(room);
    const int x = locus.x - image_x * grid.x.cells;
    int first = x + (int)round_down((locus.inside.x - half_chord) * grid.x.inverse_width);
    int last = x + (int)round_down((locus.inside.x + half_chord) * grid.x.inverse_width);
    first = first < 0 ? 0 : first;
    last = last < grid.x.cells ? last : grid.x.cells - 1;
    if (first > last) return span;

    span.begin = starts[cell_at(grid, first, y, z)];
    span.end = starts[cell_at(grid, last, y, z) + 1];
    return span;
}

// The rows of cells around a search are numbered from 0, with y fastest.
KERNEL_FUNCTION int rows_around(Grid grid) {
    return (2 * grid.y.reach + 1) * (2 * grid.z.reach + 1);
}

KERNEL_FUNCTION Span span_of_row(Grid grid, GLOBAL const uint* starts, Locus locus, int row,
                                 int image_x) {
    const int z = row / (2 * grid.y.reach + 1);
    return span_of(grid, starts, locus, row - z * (2 * grid.y.reach + 1) - grid.y.reach,
                   z - grid.z.reach, image_x);
}

// Keeps the part of a span that comes after a particle, so that each pair is met once.
KERNEL_FUNCTION Span span_after(Span span, uint particle) {
    span.begin = span.begin > particle ? span.begin : particle + 1;
    return span;
}

#define FOR_EACH_SPAN(grid)                                                    \
    for (int away_z = -(grid).z.reach; away_z <= (grid).z.reach; ++away_z)     \
        for (int away_y = -(grid).y.reach; away_y <= (grid).y.reach; ++away_y) \
            for (int image_x = -(grid).x.periodic; image_x <= (grid).x.periodic; ++image_x)

#define THIS_SPAN(grid, starts, locus) span_of(grid, starts, locus, away_y, away_z, image_x)

// Runs its body for every candidate `span.begin`. Candidates include all neighbours, the particle
// itself, and some particles beyond the radius.
#define FOR_EACH_NEIGHBOUR(span, grid, first_span) \
    FOR_EACH_SPAN(grid)                            \
        for (Span span = first_span; (span).begin < (span).end; ++(span).begin)

// The same for a gather, which may be spared candidates beyond the radius.
#define FOR_EACH_NEAR(span, grid, starts, keys, locus) \
    FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus))

// And for a scatter, which meets only the particles that come after its own.
#define FOR_EACH_LATER(span, grid, starts, keys, locus, particle) \
    FOR_EACH_NEIGHBOUR(span, grid, span_after(THIS_SPAN(grid, starts, locus), particle))

// Writes the ids of up to `capacity` neighbours of each particle, and how many it has in all.
KERNEL void list_neighbours(Work work, Grid grid, GLOBAL const uint* starts,
                            GLOBAL const uint* keys FOR_SPECIALISATIONS, GLOBAL const uint* cells,
                            GLOBAL const Position* positions, GLOBAL const Tag* tags, uint capacity,
                            GLOBAL uint* counts, GLOBAL uint* lists) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        uint count = 0;
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const Vec3 offset = offset_to(span.centre, positions[span.begin]);
            if (span.begin == i || dot3(offset, offset) >= RADIUS_UNITS * RADIUS_UNITS) continue;
            if (count < capacity) lists[tags[i].id * capacity + count] = tags[span.begin].id;
            ++count;
        }
        counts[tags[i].id] = count;
    }
}

// Flags the cells from which a search could meet a particle of this layer.
KERNEL void mark_near_cells(Work work, Grid grid, GLOBAL const uint* starts, GLOBAL uchar* near) {
    FOR_EACH(cell) {
        const Position nowhere = {0, 0, 0, 0};
        const Locus locus = locate(grid, nowhere, cell);
        bool found = false;
        FOR_EACH_SPAN(grid) {
            const int y = locus.y + away_y - image_of(grid.y, locus.y + away_y) * grid.y.cells;
            const int z = locus.z + away_z - image_of(grid.z, locus.z + away_z) * grid.z.cells;
            const int x = locus.x - image_x * grid.x.cells;
            const int first = x < grid.x.reach ? 0 : x - grid.x.reach;
            const int last = x + grid.x.reach < grid.x.cells ? x + grid.x.reach : grid.x.cells - 1;
            if (first > last || !on_axis(grid.y, y) || !on_axis(grid.z, z)) continue;
            found |= starts[cell_at(grid, first, y, z)] < starts[cell_at(grid, last, y, z) + 1];
        }
        near[cell] = found;
    }
}
