// Damped springs.
//
// A point's springs are links, stored in rows of bounded length with one thread to a row. So a
// point of a lattice gets one thread and a hub gets hundreds. Rows come in slices of 32 whose links
// are interleaved, so a warp reads whole cache lines. A gather has a link at both ends of each
// spring. A scatter has one: its row sums one end in registers, and only the other goes through the
// sink.

#define SLICE_ROWS 32U

typedef struct __attribute__((aligned(8))) {
    uint point;
    uint links;
} LinkRow;

typedef struct __attribute__((aligned(2 * sizeof(real)))) {
    uint key;   // the other end, and in the bits above it the material
    real rest;  // ticks; negative once the spring has broken
} Link;

typedef struct PACKED_FOR_LOADS {
    real stiffness;  // N per tick
    real damping;    // N s/m
    real breaking;   // length over rest length; 0 if it never breaks
    real padding;
} SpringMaterial;

// A point as one record. Ends that lie at random then cost one memory sector each, and not two.
typedef struct {
    Position position;
    Vec4 motion;
} PointRecord;

typedef struct {
    uint point_bits;      // of a key
    uint split_rows;      // The first rows belong to points that have several.
    uint first_id;        // of point 0
    int damped;           // 0 spares the reading of velocities
    int interleaved;      // 1: read PointRecords
    int breakable;        // 1 if any spring can break
    int far;              // 1: springs may be too long for an offset of wrapping ticks
    int material_a_link;  // 1: too many for a key's bits, so they lie in the order of the links
} SpringConstants;

// The force on the end that `offset` leads from; the other end gets the opposite. Damping acts
// along the spring only, so that a spinning body keeps its angular momentum. In w is the length.
KERNEL_FUNCTION Vec4 spring_force(Vec3 offset, Vec3 relative_velocity, real rest,
                                  SpringMaterial material) {
    const real squared = dot3(offset, offset);
    const real inverse = inverse_root(greater(squared, REAL(1)));  // Coincident ends feel nothing.
    const real distance = squared * inverse;
    const real tension = material.stiffness * (distance - rest) +
                         material.damping * (dot3(relative_velocity, offset) * inverse);
    return vec4(scale(offset, tension * inverse), distance);
}

// 0 for a spring that has broken or is too long, and else 1.
KERNEL_FUNCTION real holding(SpringMaterial material, real rest, real distance) {
    const real longest = material.breaking > 0 ? material.breaking * rest : distance;
    return distance > longest ? 0 : 1;
}

KERNEL void interleave_points(Work work, GLOBAL const Position* positions,
                              GLOBAL const Vec4* motions, GLOBAL PointRecord* records) {
    FOR_EACH(i) {
        const PointRecord record = {positions[i], motions[i]};
        records[i] = record;
    }
}

#define SPRING_PARAMETERS                                                                         \
    Grid grid, SpringConstants springs, GLOBAL Clock *clock, GLOBAL const uint *slice_starts,     \
        GLOBAL const LinkRow *rows, GLOBAL Link *links, GLOBAL const SpringMaterial *materials,   \
        GLOBAL const Home *homes, GLOBAL const Position *positions, GLOBAL const Vec4 *motions,   \
        GLOBAL const PointRecord *records, GLOBAL Vec4 *partials, GLOBAL Vec4 *forces, Sink sink, \
        GLOBAL whole *totals

#define SPRING_ARGUMENTS                                                                   \
    grid, springs, clock, slice_starts, rows, links, materials, homes, positions, motions, \
        records, partials, forces, sink, totals

// Beyond this an offset of wrapping ticks is about to go wrong.
#define LONGEST_NEAR_SPRING (48 * RADIUS_TICKS)

// Puts a row's sum where it belongs. In w is its longest spring.
KERNEL_FUNCTION void finish_row(SpringConstants springs, GLOBAL Clock* clock, GLOBAL Vec4* partials,
                                GLOBAL Vec4* forces, SINK_PARAMETERS, uint row, uint point,
                                Vec4 sum, bool scatter) {
    if (sum.w > LONGEST_NEAR_SPRING && !springs.far)
        raise_fault(clock, springs.first_id + point, FAULT_DEFORMED);
    sum.w = 0;
    if (scatter) {
        deposit(sink, totals, forces, point, sum);
    } else if (row < springs.split_rows) {
        partials[row] = sum;
    } else {
        forces[point] = plus4(forces[point], sum);
    }
}

// The flags are constants at each call, so the common cases get loops with no branch in them.
KERNEL_FUNCTION void sum_row(SPRING_PARAMETERS, uint row, bool scatter, bool damped, bool plain) {
    const uint stride = springs.interleaved ? 2 : 1;
    GLOBAL const Position* const places = springs.interleaved ? &records->position : positions;
    GLOBAL const Vec4* const speeds = springs.interleaved ? &records->motion : motions;
    const uint point = rows[row].point;
    const Position own = places[stride * point];
    const Vec3 velocity = damped ? xyz(speeds[stride * point]) : vec3(0, 0, 0);

    const uint first = slice_starts[row / SLICE_ROWS] + row % SLICE_ROWS;
    const uint count = rows[row].links;
    Vec4 sum = zero4();
    UNROLL_BY_FOUR for (uint k = 0; k < count; ++k) {
        const uint at = first + k * SLICE_ROWS;
        const Link link = links[at];
        const uint other = link.key & ((1U << springs.point_bits) - 1);
        const SpringMaterial material =
            materials[!plain && springs.material_a_link ? at : link.key >> springs.point_bits];
        const Position end = places[stride * other];
        Vec3 offset = offset_to(own, end);
        if (!plain && springs.far)
            offset = plus(offset, laps_in(grid, homes[point], homes[other], offset));
        const Vec4 pull =
            spring_force(offset, damped ? minus(xyz(speeds[stride * other]), velocity) : velocity,
                         link.rest, material);

        const real present = own.w * end.w;
        const real intact = plain ? present : present * holding(material, link.rest, pull.w);
        if (!plain && intact < present && clock->time_step > 0) links[at].rest = -1;
        sum = vec4(plus_scaled(xyz(sum), xyz(pull), intact), greater(intact * pull.w, sum.w));
        if (scatter) deposit(sink, totals, forces, other, vec4(scale(xyz(pull), -intact), 0));
    }
    finish_row(springs, clock, partials, forces, sink, totals, row, point, sum, scatter);
}

KERNEL_FUNCTION bool plain_springs(SpringConstants springs) {
    return !(springs.breakable | springs.far | springs.material_a_link);
}

KERNEL void gather_springs(Work work, SPRING_PARAMETERS) {
    FOR_EACH(row) {
        if (!plain_springs(springs)) {
            sum_row(SPRING_ARGUMENTS, row, false, true, false);
        } else if (springs.damped) {
            sum_row(SPRING_ARGUMENTS, row, false, true, true);
        } else {
            sum_row(SPRING_ARGUMENTS, row, false, false, true);
        }
    }
}

KERNEL void scatter_springs(Work work, SPRING_PARAMETERS) {
    FOR_EACH(row) {
        sum_row(SPRING_ARGUMENTS, row, true, springs.damped, plain_springs(springs));
    }
}

// A run of partial sums that is added to a point's force, or else makes a partial sum itself.
typedef struct PACKED_FOR_LOADS {
    uint begin, end;
    uint target;
    int last;
} Fold;

KERNEL void fold_partials(Work work, GLOBAL const Fold* folds, GLOBAL Vec4* partials,
                          GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        const Fold fold = folds[i];
        Vec4 sum = fold.last ? forces[fold.target] : zero4();
        UNROLL_BY_FOUR for (uint k = fold.begin; k < fold.end; ++k) sum = plus4(sum, partials[k]);
        (fold.last ? forces : partials)[fold.target] = sum;
    }
}
