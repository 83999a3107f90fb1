// The five tetrahedra of a cell as one item. They share eight points, so a GPU reads and sums 8
// corners for them and not 20.

// The first tetrahedron is the core. Each of the others joins a tip to three of its corners: to
// (a, b, c), (b, a, d), (c, d, a) and (d, c, b).
typedef struct {
    Corners core, tips;
} ElementCell;

#define CELL_ELEMENTS 5U

typedef struct PACKED_FOR_LOADS {
    Seats core, tips;
} CellSeats;

typedef struct {
    Vec3 place;  // m from the cell's first corner
    Vec3 velocity;
    Vec3 force;
    real present;
} CellCorner;

typedef struct {
    CellCorner a, b, c, d;
} FourCorners;

// A cell's index is that of the first of its five kinds.
#define CELL_PARAMETERS                                                                         \
    Work work, ElementConstants elements, GLOBAL Clock *clock, GLOBAL const ElementCell *cells, \
        GLOBAL const uint *kind_indices, GLOBAL const ElementKind *kinds,                       \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions, GLOBAL Vec4 *forces

KERNEL_FUNCTION CellCorner cell_corner(ElementConstants elements, Position origin, uint point,
                                       GLOBAL const Position* positions,
                                       GLOBAL const Vec4* motions) {
    const Position position = positions[point];
    const CellCorner corner = {scale(offset_to(origin, position), elements.metres_per_tick),
                               elements.damped ? xyz(motions[point]) : vec3(0, 0, 0),
                               {0, 0, 0},
                               position.w};
    return corner;
}

KERNEL_FUNCTION FourCorners four_corners_of(ElementConstants elements, Position origin,
                                            Corners points, GLOBAL const Position* positions,
                                            GLOBAL const Vec4* motions) {
    const FourCorners corners = {cell_corner(elements, origin, points.a, positions, motions),
                                 cell_corner(elements, origin, points.b, positions, motions),
                                 cell_corner(elements, origin, points.c, positions, motions),
                                 cell_corner(elements, origin, points.d, positions, motions)};
    return corners;
}

// Adds to the corners' forces, and gives the stiffening.
KERNEL_FUNCTION real load_tetrahedron(ElementConstants elements, ElementKind kind, CellCorner* a,
                                      CellCorner* b, CellCorner* c, CellCorner* d) {
    const Triple edges = {minus(b->place, a->place), minus(c->place, a->place),
                          minus(d->place, a->place)};
    const Triple rates = {minus(b->velocity, a->velocity), minus(c->velocity, a->velocity),
                          minus(d->velocity, a->velocity)};
    const real presence = a->present * b->present * c->present * d->present;
    kind.shear *= presence;
    kind.lame *= presence;
    const ElementResponse response = volume_response(kind, edges, rates, elements.damped);
    a->force = plus(a->force, xyz(balance_of(response.forces)));
    b->force = plus(b->force, response.forces.a);
    c->force = plus(c->force, response.forces.b);
    d->force = plus(d->force, response.forces.c);
    return response.stiffening * presence;
}

typedef struct {
    FourCorners core, tips;
    real stiffening;
} LoadedCell;

KERNEL_FUNCTION LoadedCell loaded_cell(ElementConstants elements, ElementCell cell,
                                       GLOBAL const ElementKind* kinds,
                                       GLOBAL const Position* positions,
                                       GLOBAL const Vec4* motions) {
    const Position origin = positions[cell.core.a];
    FourCorners core = four_corners_of(elements, origin, cell.core, positions, motions);
    FourCorners tips = four_corners_of(elements, origin, cell.tips, positions, motions);
    real most = load_tetrahedron(elements, kinds[0], &core.a, &core.b, &core.c, &core.d);
    most = greater(load_tetrahedron(elements, kinds[1], &tips.a, &core.a, &core.b, &core.c), most);
    most = greater(load_tetrahedron(elements, kinds[2], &tips.b, &core.b, &core.a, &core.d), most);
    most = greater(load_tetrahedron(elements, kinds[3], &tips.c, &core.c, &core.d, &core.a), most);
    most = greater(load_tetrahedron(elements, kinds[4], &tips.d, &core.d, &core.c, &core.b), most);
    const LoadedCell loaded = {core, tips, most};
    return loaded;
}

KERNEL_FUNCTION void seat_four(IN_GROUP Vec3* seated, Seats seats, FourCorners corners) {
    seated[seats.ab & 0xffffU] = corners.a.force;
    seated[seats.ab >> 16] = corners.b.force;
    seated[seats.cd & 0xffffU] = corners.c.force;
    seated[seats.cd >> 16] = corners.d.force;
}

// As load_corners.
KERNEL void load_cells(CELL_PARAMETERS, uint count, GLOBAL const CellSeats* all_seats,
                       GLOBAL const uint* huddle_starts, GLOBAL const Huddle* huddles) {
    GROUP_MEMORY Vec3 seated[8 * ELEMENT_GROUP];
    real stiffening = 0;
    FOR_EACH_GROUP(group, ELEMENT_GROUP) {
        FOR_EACH_IN_GROUP(k, ELEMENT_GROUP) {
            const uint c = group * ELEMENT_GROUP + k;
            if (c >= count) continue;
            const CellSeats seats = all_seats[c];
            const LoadedCell cell =
                loaded_cell(elements, cells[c], kinds + kind_indices[c], positions, motions);
            seat_four(seated, seats.core, cell.core);
            seat_four(seated, seats.tips, cell.tips);
            stiffening = greater(cell.stiffening, stiffening);
        }
        wait_for_group();
        fill_slots(seated, huddle_starts + group, huddles, forces);
    }
    report_stiffening(clock, stiffening);
}

KERNEL_FUNCTION void deposit_four(SINK_PARAMETERS, Corners points, FourCorners corners,
                                  GLOBAL Vec4* forces) {
    deposit(sink, totals, forces, points.a, vec4(corners.a.force, 0));
    deposit(sink, totals, forces, points.b, vec4(corners.b.force, 0));
    deposit(sink, totals, forces, points.c, vec4(corners.c.force, 0));
    deposit(sink, totals, forces, points.d, vec4(corners.d.force, 0));
}

KERNEL void scatter_cells(CELL_PARAMETERS, SINK_PARAMETERS) {
    real stiffening = 0;
    FOR_EACH(c) {
        const ElementCell points = cells[c];
        const LoadedCell cell =
            loaded_cell(elements, points, kinds + kind_indices[c], positions, motions);
        deposit_four(sink, totals, points.core, cell.core, forces);
        deposit_four(sink, totals, points.tips, cell.tips, forces);
        stiffening = greater(cell.stiffening, stiffening);
    }
    report_stiffening(clock, stiffening);
}
