// Elastic elements. A scatter sends each corner's force through the sink. A gather has two kernels,
// so that an element is evaluated once and not once for each corner. In load_corners, a work-group
// stores its elements' corner forces in a shared-memory tile, sums them by point, and writes each
// sum to a slot in global memory. In gather_corners, each point sums its slots.

// An element with three corners repeats the first as its last.
typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} Corners;

typedef struct {
    real metres_per_unit;

    int damped;
    int flat;  // 1 in 2-D
} ElementConstants;

#define ELEMENT_PARAMETERS                                                                        \
    Work work, ElementConstants elements, GLOBAL Clock *clock, GLOBAL const Corners *all_corners, \
        GLOBAL const uint *kind_indices, GLOBAL const ElementKind *kinds,                         \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions, GLOBAL Vec4 *forces

KERNEL_FUNCTION Triple edges_of(ElementConstants elements, Corners corners,
                                GLOBAL const Position* positions) {
    const Position a = positions[corners.a];
    Triple edges = {scale(offset_to(a, positions[corners.b]), elements.metres_per_unit),
                    scale(offset_to(a, positions[corners.c]), elements.metres_per_unit),
                    scale(offset_to(a, positions[corners.d]), elements.metres_per_unit)};
    edges.c.y += (real)elements.flat;
    return edges;
}

KERNEL_FUNCTION Triple rates_of(Corners corners, GLOBAL const Vec4* motions) {
    const Vec3 a = xyz(motions[corners.a]);
    const Triple rates = {minus(xyz(motions[corners.b]), a), minus(xyz(motions[corners.c]), a),
                          minus(xyz(motions[corners.d]), a)};
    return rates;
}

KERNEL_FUNCTION real presence_of(Corners corners, GLOBAL const Position* positions) {
    return positions[corners.a].w * positions[corners.b].w * positions[corners.c].w *
           positions[corners.d].w;
}

// An element that has lost a point gives no force, and a corner that is not there takes none. Both
// numbers are 0 or 1.
KERNEL_FUNCTION ElementResponse as_felt(ElementResponse response, real presence,
                                        real fourth_corner) {
    const ElementResponse felt = {
        {scale(response.forces.a, presence), scale(response.forces.b, presence),
         scale(response.forces.c, presence * fourth_corner)},
        response.stiffening * presence};
    return felt;
}

KERNEL_FUNCTION ElementResponse respond(ElementConstants elements, Corners corners,
                                        ElementKind kind, GLOBAL const Position* positions,
                                        GLOBAL const Vec4* motions) {
    Triple rates = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    if (elements.damped) rates = rates_of(corners, motions);
    return as_felt(element_response(kind, edges_of(elements, corners, positions), rates),
                   presence_of(corners, positions), (real)(corners.d != corners.a));
}

KERNEL_FUNCTION Vec4 balance_of(Triple forces) {
    return vec4(scale(plus(plus(forces.a, forces.b), forces.c), -1), 0);
}

KERNEL_FUNCTION void deposit_corners(SINK_PARAMETERS, Corners corners, Triple loads,
                                     GLOBAL Vec4* forces) {
    deposit(sink, totals, forces, corners.a, balance_of(loads));
    deposit(sink, totals, forces, corners.b, vec4(loads.a, 0));
    deposit(sink, totals, forces, corners.c, vec4(loads.b, 0));
    if (corners.d != corners.a) deposit(sink, totals, forces, corners.d, vec4(loads.c, 0));
}

KERNEL_FUNCTION void report_stiffening(GLOBAL Clock* clock, real stiffening) {
    if (stiffening > HARMLESS_STIFFENING)
        raise_to(&clock->peak_stiffening, float_bits((float)stiffening));
}

#define ELEMENT_GROUP 128U

// The indices in the tile of an element's four corners, 16 bits each. The tile is sorted by point.
typedef struct __attribute__((aligned(8))) {
    uint ab, cd;
} TilePlaces;

// The tile's entries for one point, and the slot that takes their sum. `tile_places` has the first
// index in its low 16 bits, and the end in its high 16 bits.
typedef struct __attribute__((aligned(8))) {
    uint slot, tile_places;
} CornerRun;

KERNEL_FUNCTION void store_corners(IN_GROUP Vec3* tile, TilePlaces tile_places, Triple loads) {
    tile[tile_places.ab & 0xffffU] = xyz(balance_of(loads));
    tile[tile_places.ab >> 16] = loads.a;
    tile[tile_places.cd & 0xffffU] = loads.b;
    tile[tile_places.cd >> 16] = loads.c;
}

KERNEL_FUNCTION void fill_slots(IN_GROUP const Vec3* tile, GLOBAL const uint* start,
                                GLOBAL const CornerRun* corner_runs, GLOBAL Vec4* slots) {
    const uint first = start[0];
    const uint count = start[1] - first;
    FOR_EACH_IN_GROUP(k, count) {
        const CornerRun corner_run = corner_runs[first + k];
        Vec3 sum = vec3(0, 0, 0);
        for (uint tile_place = corner_run.tile_places & 0xffffU;
             tile_place < corner_run.tile_places >> 16; ++tile_place)
            sum = plus(sum, tile[tile_place]);
        slots[corner_run.slot] = vec4(sum, 0);
    }
}

// Here `forces` are the slots.
#define LOAD_CORNERS_PARAMETERS                                               \
    ELEMENT_PARAMETERS, uint count, GLOBAL const TilePlaces *all_tile_places, \
        GLOBAL const uint *run_starts, GLOBAL const CornerRun *corner_runs

KERNEL void load_corners(LOAD_CORNERS_PARAMETERS) {
    GROUP_MEMORY Vec3 tile[4 * ELEMENT_GROUP];
    real stiffening = 0;
    FOR_EACH_GROUP(group, ELEMENT_GROUP) {
        FOR_EACH_IN_GROUP(k, ELEMENT_GROUP) {
            const uint e = group * ELEMENT_GROUP + k;
            if (e >= count) continue;
            const TilePlaces tile_places = all_tile_places[e];
            const ElementResponse response =
                respond(elements, all_corners[e], kinds[kind_indices[e]], positions, motions);
            store_corners(tile, tile_places, response.forces);
            stiffening = greater(response.stiffening, stiffening);
        }
        wait_for_group();
        fill_slots(tile, run_starts + group, corner_runs, forces);
    }
    report_stiffening(clock, stiffening);
}

// The slots of a point are a row, laid out in slices as the links of springs are.
KERNEL void gather_corners(Work work, GLOBAL const uint* slice_starts, GLOBAL const LinkRow* rows,
                           GLOBAL const Vec4* loads, GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        const LinkRow row = rows[i];
        const uint first = slice_starts[i / SLICE_ROWS] + i % SLICE_ROWS;
        Vec4 sum = forces[row.point];
        UNROLL_BY_FOUR for (uint k = 0; k < row.links; ++k) {
            sum = plus4(sum, loads[first + k * SLICE_ROWS]);
        }
        forces[row.point] = sum;
    }
}

KERNEL void scatter_elements(ELEMENT_PARAMETERS, SINK_PARAMETERS) {
    real stiffening = 0;
    FOR_EACH(e) {
        const Corners corners = all_corners[e];
        const ElementResponse response =
            respond(elements, corners, kinds[kind_indices[e]], positions, motions);
        deposit_corners(sink, totals, corners, response.forces, forces);
        stiffening = greater(response.stiffening, stiffening);
    }
    report_stiffening(clock, stiffening);
}
