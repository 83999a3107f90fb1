// Elastic elements. A scatter sends each corner's force through the sink. A gather writes it to a
// slot of its own, and each point then sums its slots; that spares working an element out four
// times.

// An element with three corners repeats the first as its last.
typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} Corners;

typedef struct {
    real metres_per_tick;
    uint count;  // of elements; corner k of element e has slot k × count + e
    int damped;
    int flat;  // 1 in 2-D
} ElementConstants;

#define ELEMENT_PARAMETERS                                                                        \
    Work work, ElementConstants elements, GLOBAL Clock *clock, GLOBAL const Corners *all_corners, \
        GLOBAL const uint *kind_indices, GLOBAL const ElementKind *kinds,                         \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions, GLOBAL Vec4 *forces

KERNEL_FUNCTION ElementResponse respond(ElementConstants elements, Corners corners,
                                        ElementKind kind, GLOBAL const Position* positions,
                                        GLOBAL const Vec4* motions) {
    const Position a = positions[corners.a];
    const Position b = positions[corners.b];
    const Position c = positions[corners.c];
    const Position d = positions[corners.d];
    Triple edges = {scale(offset_to(a, b), elements.metres_per_tick),
                    scale(offset_to(a, c), elements.metres_per_tick),
                    scale(offset_to(a, d), elements.metres_per_tick)};
    if (elements.flat) edges.c.y = 1;
    const Triple nothing = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    Triple rates = nothing;
    if (elements.damped) {
        const Vec3 velocity = xyz(motions[corners.a]);
        rates.a = minus(xyz(motions[corners.b]), velocity);
        rates.b = minus(xyz(motions[corners.c]), velocity);
        rates.c = minus(xyz(motions[corners.d]), velocity);
    }
    ElementResponse response = element_response(kind, edges, rates);
    if (corners.d == corners.a) response.forces.c = nothing.c;
    if (a.w * b.w * c.w * d.w == 0) {
        response.forces = nothing;
        response.stiffening = 1;
    }
    return response;
}

KERNEL_FUNCTION Vec4 balance_of(Triple forces) {
    return vec4(scale(plus(plus(forces.a, forces.b), forces.c), -1), 0);
}

KERNEL_FUNCTION void report_stiffening(GLOBAL Clock* clock, real stiffening) {
    if (stiffening > HARMLESS_STIFFENING)
        raise_to(&clock->peak_stiffening, float_bits((float)stiffening));
}

// Here `forces` are the slots.
KERNEL void load_corners(ELEMENT_PARAMETERS) {
    real stiffening = 0;
    FOR_EACH(e) {
        const Corners corners = all_corners[e];
        const ElementResponse response =
            respond(elements, corners, kinds[kind_indices[e]], positions, motions);
        forces[e] = balance_of(response.forces);
        forces[elements.count + e] = vec4(response.forces.a, 0);
        forces[2 * elements.count + e] = vec4(response.forces.b, 0);
        if (corners.d != corners.a) forces[3 * elements.count + e] = vec4(response.forces.c, 0);
        stiffening = greater(response.stiffening, stiffening);
    }
    report_stiffening(clock, stiffening);
}

// The slots of a point are a row, laid out in slices as the links of springs are.
KERNEL void gather_corners(Work work, GLOBAL const uint* slice_starts, GLOBAL const LinkRow* rows,
                           GLOBAL const uint* slots, GLOBAL const Vec4* loads,
                           GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        const LinkRow row = rows[i];
        const uint first = slice_starts[i / SLICE_ROWS] + i % SLICE_ROWS;
        Vec4 sum = forces[row.point];
        UNROLL_BY_FOUR for (uint k = 0; k < row.links; ++k) {
            sum = plus4(sum, loads[slots[first + k * SLICE_ROWS]]);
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
        deposit(sink, totals, forces, corners.a, balance_of(response.forces));
        deposit(sink, totals, forces, corners.b, vec4(response.forces.a, 0));
        deposit(sink, totals, forces, corners.c, vec4(response.forces.b, 0));
        if (corners.d != corners.a)
            deposit(sink, totals, forces, corners.d, vec4(response.forces.c, 0));
        stiffening = greater(response.stiffening, stiffening);
    }
    report_stiffening(clock, stiffening);
}
