// Frames that move, and places in them. Lengths are in metres.

#define NO_INDEX 0xffffffffU

typedef struct {
    Spot origin;
    Triple axes;
    Vec3 velocity;
    Vec3 spin;  // rad/s
    Vec3 acceleration;
    Vec3 spin_rate;
} FramePose;

KERNEL_FUNCTION Vec3 velocity_at(FramePose pose, Vec3 arm) {
    return plus(pose.velocity, cross3(pose.spin, arm));
}

KERNEL_FUNCTION Vec3 acceleration_at(FramePose pose, Vec3 arm) {
    return plus(plus(pose.acceleration, cross3(pose.spin_rate, arm)),
                cross3(pose.spin, cross3(pose.spin, arm)));
}

// A vector's components along three axes.
KERNEL_FUNCTION Vec3 along_axes(Triple axes, Vec3 vector) {
    return vec3(dot3(axes.a, vector), dot3(axes.b, vector), dot3(axes.c, vector));
}

// A turn is a quaternion, whose w is the real part.
KERNEL_FUNCTION Vec4 unit_turn(Vec4 turn) {
    const real inverse = 1 / square_root(dot3(xyz(turn), xyz(turn)) + turn.w * turn.w);
    return vec4(scale(xyz(turn), inverse), turn.w * inverse);
}

KERNEL_FUNCTION Vec3 turned(Vec4 turn, Vec3 vector) {
    const Vec3 twice = scale(cross3(xyz(turn), vector), 2);
    return plus(plus_scaled(vector, twice, turn.w), cross3(xyz(turn), twice));
}

KERNEL_FUNCTION Triple axes_of(Vec4 turn) {
    const Triple axes = {turned(turn, vec3(1, 0, 0)), turned(turn, vec3(0, 1, 0)),
                         turned(turn, vec3(0, 0, 1))};
    return axes;
}

// A place as solids keep it.
typedef struct {
    Home home;
    Position position;
} Place;

KERNEL_FUNCTION int place_along(Axis axis, real width, real units_per_metre, int cell, real inside,
                                fixed_point* coordinate) {
    const real cells = lesser(greater(round_down(inside / width), REAL(-1e9)), REAL(1e9));
    cell += (int)cells;
    *coordinate = (fixed_point)cell * (fixed_point)axis.width;
    return move_along(without_ends(axis), cell, coordinate,
                      (inside - cells * width) * units_per_metre);
}

KERNEL_FUNCTION Place place_at(Grid grid, ContactConstants contact, Spot origin, Vec3 offset) {
    const Vec3 inside = plus(xyz(origin.inside), offset);
    const real units = grid.units_per_metre;
    Place place = {{0, 0, 0, 0}, {0, 0, 0, 0}};
    place.home.x =
        place_along(grid.x, contact.widths.x, units, origin.cell.x, inside.x, &place.position.x);
    place.home.y =
        place_along(grid.y, contact.widths.y, units, origin.cell.y, inside.y, &place.position.y);
    place.home.z =
        place_along(grid.z, contact.widths.z, units, origin.cell.z, inside.z, &place.position.z);
    return place;
}

KERNEL_FUNCTION int wrapped_along(Axis axis, int cell, fixed_point* coordinate) {
    if (!axis.periodic) return cell - axis.first;
    const int within = folded(axis, cell);
    *coordinate -= (fixed_point)(cell - within) * (fixed_point)axis.width;
    return within;
}

// Brings a place into the grid across periodic faces, and gives its cell or NO_CELL.
KERNEL_FUNCTION uint enter_grid(Grid grid, Place* place) {
    const int x = wrapped_along(grid.x, place->home.x, &place->position.x);
    const int y = wrapped_along(grid.y, place->home.y, &place->position.y);
    const int z = wrapped_along(grid.z, place->home.z, &place->position.z);
    return on_axis(grid.x, x) && on_axis(grid.y, y) && on_axis(grid.z, z) ? cell_at(grid, x, y, z)
                                                                          : NO_CELL;
}
