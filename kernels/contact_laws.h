// What the two kinds of contact share: the law, and places in the grid. All lengths are in metres.

typedef struct {
    Vec3 widths;     // of a cell
    Vec3 key_steps;  // whole steps of a key in a cell: at most 96 in the reach, and 0 along a
                     // periodic axis
    real metres_per_tick;
    real frequency;  // rad/s of a point on a contact spring
    real damping;    // 1/s
    real reach;      // from a point to the centre of a face that it may touch
    real deepest;    // A point that is further behind a face does not touch it.
    real sheet_gap;  // between two layers of cloth, at least
    real kinship;    // A point ignores faces of its own body that were nearer than this at rest.
    real easing;  // how much of an overlap that it came in with a point starts to feel, each step
    int flat;     // 1 in 2-D
} ContactConstants;

// An object's surface.
typedef struct {
    real friction;
    real margin;  // half the thickness of cloth
    real heft;    // how many times its own mass a point has in contact
    int sheet;    // 1 for cloth, whose faces have two sides
    int touches_itself;
} Surface;

// A point that can touch things.
typedef struct {
    Vec4 rest;  // from its body's first point
    uint point;
    uint object;
    uint first_face, end_face;  // in the list of the faces around each point
} SurfacePoint;

// A place as a cell and an offset from its corner, which keeps its digits far from the origin.
typedef struct {
    Home cell;
    Vec4 inside;  // w is free for the record that holds it
} Spot;

KERNEL_FUNCTION Spot spot_of(Grid grid, ContactConstants contact, Home home, Position position) {
    const Spot spot = {
        home, vec4(scale(ticks_from(grid, home, home, position), contact.metres_per_tick), 0)};
    return spot;
}

KERNEL_FUNCTION Vec3 spot_to(ContactConstants contact, Spot from, Spot to) {
    return plus(vec3((real)(to.cell.x - from.cell.x) * contact.widths.x,
                     (real)(to.cell.y - from.cell.y) * contact.widths.y,
                     (real)(to.cell.z - from.cell.z) * contact.widths.z),
                minus(xyz(to.inside), xyz(from.inside)));
}

// The cell of the grid that stands for one beyond its ends.
KERNEL_FUNCTION int folded(Axis axis, int cell) {
    if (on_axis(axis, cell)) return cell;
    const int remainder = cell % axis.cells;
    return remainder < 0 ? remainder + axis.cells : remainder;
}

// The push along the normal for each kilogram in contact. It never pulls.
KERNEL_FUNCTION real contact_push(ContactConstants contact, real overlap, real receding) {
    return greater(contact.frequency * contact.frequency * overlap - contact.damping * receding,
                   REAL(0));
}

// Coulomb friction for each kilogram in contact: a spring along the surface, stretched by `slip`,
// that slides once its force passes `limit` (Cundall and Strack 1979). So what sticks does not
// creep.
KERNEL_FUNCTION Vec3 contact_friction(ContactConstants contact, Vec3 normal, Vec3 velocity,
                                      real limit, real time_step, Vec3* slip) {
    const real stiffness = contact.frequency * contact.frequency;
    *slip = across(plus_scaled(*slip, velocity, time_step), normal);
    Vec3 force = plus_scaled(scale(*slip, -stiffness), across(velocity, normal), -contact.damping);
    const real squared = dot3(force, force);
    if (squared > limit * limit) {
        force = scale(force, limit * inverse_root(squared));
        *slip = scale(force, -1 / stiffness);
    }
    return force;
}
