// What the kernels of expressions are given, and the inputs that they make of it.

// The slots of engine/scene/formula.hpp.
#define INPUT_TIME 0
#define INPUT_POSITION 1
#define INPUT_VELOCITY 4
#define INPUT_TIME_STEP 7
#define INPUT_MASS 8
#define INPUT_OTHERS 9
#define INPUT_OBJECT 12
#define INPUT_FREE 13
#define INPUT_LENGTH 8
#define INPUT_REST_LENGTH 9
#define INPUT_RATE 10
#define INPUT_STIFFNESS 11
#define INPUT_DAMPING 12
#define INPUT_LIGHTNESS 13
#define INPUT_COUNT 14

// Positions count from the cell that is nearest to the scene's origin, to keep their digits there.
typedef struct {
    Vec3 corner;  // of that cell, m
    real metres_per_unit;
    Vec3 gravity;
    real longest;     // m; a longer spring is a fault, unless they are `far`
    int x, y, z;      // that cell
    int sorted;       // 1 for fluid
    uint first;       // of the points that a force acts on
    uint split_rows;  // as in kernels/solids/springs.h
    int one_material;
    int far;  // as in kernels/solids/springs.h
    uint first_id;
    int padding;
} Frame;

// The rest length is in metres, and negative once the spring has broken.
typedef struct __attribute__((aligned(8))) {
    real rest;
    uint other;
} LawLink;

typedef struct PACKED_FOR_LOADS {
    real stiffness, damping, lightness;
    real breaking;  // length over rest length; 0 if it never breaks
} LawMaterial;

// The first of the uniforms is the time at which the batch began.
#define EXPRESSION_PARAMETERS                                                                    \
    Grid grid, Frame frame, Routine routine, GLOBAL const Instruction *code FOR_SPECIALISATIONS, \
        GLOBAL const real *uniforms, GLOBAL Clock *clock, GLOBAL const Home *homes,              \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions, GLOBAL Vec4 *forces

#define PUSH_POINTS_PARAMETERS                                                  \
    EXPRESSION_PARAMETERS, GLOBAL const uint *starts, GLOBAL const uint *cells, \
        GLOBAL const Tag *tags

// Links lie in rows and slices, as in kernels/solids/springs.h.
#define PULL_LINKS_PARAMETERS                                                                 \
    EXPRESSION_PARAMETERS, GLOBAL const uint *slice_starts, GLOBAL const LinkRow *rows,       \
        GLOBAL LawLink *links, GLOBAL const uint *kinds, GLOBAL const LawMaterial *materials, \
        GLOBAL Vec4 *partials, int scatter, Sink sink, GLOBAL int64 *totals

#define EXPRESSION_ARGUMENTS \
    grid, frame, routine, code, uniforms, clock, homes, positions, motions, forces
#define PUSH_POINTS_ARGUMENTS EXPRESSION_ARGUMENTS, starts, cells, tags
#define PULL_LINKS_ARGUMENTS                                                                    \
    EXPRESSION_ARGUMENTS, slice_starts, rows, links, kinds, materials, partials, scatter, sink, \
        totals

KERNEL_FUNCTION Vec3 metres_at(Grid grid, Frame frame, Home home, Position position) {
    const Home origin = {frame.x, frame.y, frame.z, 0};
    return plus_scaled(frame.corner, units_from(grid, origin, home, position),
                       frame.metres_per_unit);
}

// The same from either end, but for the sign of the axis.
typedef struct {
    Vec3 axis;    // towards the other end; zero if the ends coincide
    real length;  // m
    real rate;    // m/s
} Stretching;

KERNEL_FUNCTION Stretching stretching_of(Frame frame, Vec3 offset, Vec3 receding) {
    const real squared = dot3(offset, offset);
    const real inverse = inverse_root(greater(squared, REAL(1)));
    const Vec3 axis = scale(offset, inverse);
    const Stretching found = {axis, squared * inverse * frame.metres_per_unit,
                              dot3(receding, axis)};
    return found;
}

KERNEL_FUNCTION void check_law_length(Frame frame, GLOBAL Clock* clock, uint point, real longest) {
    if (longest > frame.longest && !frame.far)
        raise_fault(clock, frame.first_id + point, FAULT_DEFORMED);
}

KERNEL_FUNCTION bool still_holds(real breaking, real rest, real distance) {
    return (rest >= 0) & !((breaking > 0) & (distance > breaking * rest));
}
