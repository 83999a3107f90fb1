// Force-directed graph drawing: nodes slide down the forces of their springs and of far_field.h.

// How the nodes move in one step.
typedef struct {
    real rate;      // The move is this times the force over the stiffness of the node's springs,
    real momentum;  // plus this share of the last move,
    real limit;     // and no longer than this.
} Descent;

// Nodes stop this far from the origin along each axis, so no spring exceeds LONGEST_NEAR_SPRING.
#define DRAWING_UNITS (13 * RADIUS_UNITS)

KERNEL_FUNCTION fixed_point move_in_drawing(fixed_point coordinate, real units) {
    const real at = (real)(fixed_offset)coordinate;
    const real bounded = lesser(greater(units, -DRAWING_UNITS - at), DRAWING_UNITS - at);
    return coordinate + (fixed_point)(fixed_offset)round_nearest(bounded);
}

// A move's w is 1 over the stiffness of the node's springs, so one rate is stable for hubs and
// leaves alike. The springs' pulls are left empty for the next step.
KERNEL void layout_move(Work work, Descent descent, real units_per_length,
                        GLOBAL const Vec4* pushes, GLOBAL Vec4* pulls, GLOBAL Vec4* moves,
                        GLOBAL Position* positions) {
    FOR_EACH(node) {
        const Vec4 last = moves[node];
        const Vec3 force = plus(xyz(pulls[node]), xyz(pushes[node]));
        pulls[node] = zero4();
        Vec3 move = plus_scaled(scale(xyz(last), descent.momentum), force, descent.rate * last.w);
        const real squared = dot3(move, move);
        if (squared > descent.limit * descent.limit)
            move = scale(move, descent.limit * inverse_root(squared));
        moves[node] = vec4(move, last.w);

        Position position = positions[node];
        position.x = move_in_drawing(position.x, move.x * units_per_length);
        position.y = move_in_drawing(position.y, move.y * units_per_length);
        position.z = move_in_drawing(position.z, move.z * units_per_length);
        positions[node] = position;
    }
}

// clang-format off
#define SPRINGTIDE_LAYOUT_KERNELS(X) \
    X(far_field_locate) X(far_field_split) X(far_field_assign) \
    X(far_field_bundle) X(far_field_merge) X(far_field_repel) \
    X(layout_move)
// clang-format on
