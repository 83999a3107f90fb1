// The cells of elastic bodies, which are summed as the elements of elements.h are.

// Corner k is a step along axis a if bit a of k is set. In 2-D, `high` is the centre four times.
typedef struct {
    Corners low, high;
} ElementCell;

typedef struct PACKED_FOR_LOADS {
    TilePlaces low, high;
} CellTilePlaces;

#define CELL_PARAMETERS                                                                         \
    Work work, ElementConstants elements, GLOBAL Clock *clock, GLOBAL const ElementCell *cells, \
        GLOBAL const uint *kind_indices, GLOBAL const CellKind *kinds,                          \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions, GLOBAL Vec4 *forces

#define LOAD_CELLS_PARAMETERS                                                  \
    CELL_PARAMETERS, uint count, GLOBAL const CellTilePlaces *all_tile_places, \
        GLOBAL const uint *run_starts, GLOBAL const CornerRun *corner_runs

KERNEL_FUNCTION FourVectors four_places(real metres_per_unit, Position origin, Corners points,
                                        GLOBAL const Position* positions) {
    const FourVectors places = {scale(offset_to(origin, positions[points.a]), metres_per_unit),
                                scale(offset_to(origin, positions[points.b]), metres_per_unit),
                                scale(offset_to(origin, positions[points.c]), metres_per_unit),
                                scale(offset_to(origin, positions[points.d]), metres_per_unit)};
    return places;
}

KERNEL_FUNCTION FourVectors four_velocities(Corners points, GLOBAL const Vec4* motions) {
    const FourVectors velocities = {xyz(motions[points.a]), xyz(motions[points.b]),
                                    xyz(motions[points.c]), xyz(motions[points.d])};
    return velocities;
}

KERNEL_FUNCTION CellResponse respond_as_cell(ElementConstants elements, ElementCell cell,
                                             CellKind kind, GLOBAL const Position* positions,
                                             GLOBAL const Vec4* motions) {
    const Position origin = positions[cell.low.a];
    const CellVectors places = {
        four_places(elements.metres_per_unit, origin, cell.low, positions),
        four_places(elements.metres_per_unit, origin, cell.high, positions)};
    CellVectors velocities = places;
    if (elements.damped) {
        velocities.low = four_velocities(cell.low, motions);
        velocities.high = four_velocities(cell.high, motions);
    }
    return cell_response(kind, places, velocities, (real)elements.flat,
                         presence_of(cell.low, positions) * presence_of(cell.high, positions),
                         elements.damped);
}

KERNEL_FUNCTION void store_four(IN_GROUP Vec3* tile, TilePlaces tile_places, FourVectors loads) {
    tile[tile_places.ab & 0xffffU] = loads.a;
    tile[tile_places.ab >> 16] = loads.b;
    tile[tile_places.cd & 0xffffU] = loads.c;
    tile[tile_places.cd >> 16] = loads.d;
}

// As load_corners.
KERNEL void load_cells(LOAD_CELLS_PARAMETERS) {
    GROUP_MEMORY Vec3 tile[8 * ELEMENT_GROUP];
    real stiffening = 0;
    FOR_EACH_GROUP(group, ELEMENT_GROUP) {
        FOR_EACH_IN_GROUP(k, ELEMENT_GROUP) {
            const uint c = group * ELEMENT_GROUP + k;
            if (c >= count) continue;
            const CellTilePlaces tile_places = all_tile_places[c];
            const CellResponse cell =
                respond_as_cell(elements, cells[c], kinds[kind_indices[c]], positions, motions);
            store_four(tile, tile_places.low, cell.forces.low);
            store_four(tile, tile_places.high, cell.forces.high);
            stiffening = greater(cell.stiffening, stiffening);
        }
        wait_for_group();
        fill_slots(tile, run_starts + group, corner_runs, forces);
    }
    report_stiffening(clock, stiffening);
}

KERNEL_FUNCTION void deposit_four(SINK_PARAMETERS, Corners points, FourVectors loads,
                                  GLOBAL Vec4* forces) {
    deposit(sink, totals, forces, points.a, vec4(loads.a, 0));
    deposit(sink, totals, forces, points.b, vec4(loads.b, 0));
    deposit(sink, totals, forces, points.c, vec4(loads.c, 0));
    deposit(sink, totals, forces, points.d, vec4(loads.d, 0));
}

KERNEL void scatter_cells(CELL_PARAMETERS, SINK_PARAMETERS) {
    real stiffening = 0;
    FOR_EACH(c) {
        const ElementCell points = cells[c];
        const CellResponse cell =
            respond_as_cell(elements, points, kinds[kind_indices[c]], positions, motions);
        deposit_four(sink, totals, points.low, cell.forces.low, forces);
        deposit_four(sink, totals, points.high, cell.forces.high, forces);
        stiffening = greater(cell.stiffening, stiffening);
    }
    report_stiffening(clock, stiffening);
}
