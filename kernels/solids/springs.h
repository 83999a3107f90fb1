// Damped springs.
//
// A link is a spring as seen from one of its ends. A point's links are stored in rows of bounded
// length, with one thread to a row, so a point of a lattice gets one thread and a hub gets
// hundreds. Rows come in slices of 32 whose links are interleaved, as in the sliced ELLPACK format,
// so a warp reads whole cache lines. A gather has a link at both ends of each spring. A scatter has
// one: its row sums one end in registers, and only the other goes through the sink.

#define SLICE_ROWS 32U

typedef struct __attribute__((aligned(8))) {
    uint point;
    uint links;
} LinkRow;

// A link is stored as a 32-bit key, with the index of its other end in the low bits and that of its
// material above. It may have its own rest length, which is negative once it has broken.
typedef struct PACKED_FOR_LOADS {
    real stiffness;  // N per fixed-point unit
    real damping;    // N s/m
    real breaking;   // length over rest length; 0 if it never breaks
    real rest;       // fixed-point units, for links that have none of their own
} SpringMaterial;

// A point's position and velocity side by side, so that a random access to both costs one memory
// sector and not two.
typedef struct {
    Position position;
    Vec4 motion;
} PointRecord;

// One launch takes the links whose other ends lie in one range of points, which the cache can hold.
typedef struct {
    uint first_end;       // of that range; keys and records count from it
    uint point_bits;      // of a key
    uint split_rows;      // The first rows belong to points that have several.
    uint first_id;        // of point 0
    uint materials;       // how many there are
    int damped;           // 0 spares the reading of velocities
    int interleaved;      // 1: the other ends are PointRecords
    int rest_a_link;      // 0 halves the links of a lattice, which has few rest lengths
    int material_a_link;  // 1: too many for a key's bits, so they lie in the order of the links
    int breakable;        // 1 if any spring can break
    int far;              // 1: springs may be too long for an offset of wrapping fixed-point units
    // 1: a key's index counts from the row's own point, and wraps around within its bits. Slices of
    // a lattice then have the same keys, and share one copy of them.
    int relative;
    int renumbered;  // 1: keys and records number the points as `order` lists them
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

// When the other ends are PointRecords, everything else is read with streaming loads, so that it
// does not evict the records from the cache.
#define READ_BESIDE(records, source) ((records) ? read_once(source) : *(source))

// Where a link's other end lies in its range.
KERNEL_FUNCTION uint end_in_range(SpringConstants springs, uint key, uint point) {
    return (key + (springs.relative ? point : 0)) & ((1U << springs.point_bits) - 1);
}

// The point that lies there.
KERNEL_FUNCTION uint point_in_range(SpringConstants springs, GLOBAL const uint* order, uint place) {
    return springs.renumbered ? order[springs.first_end + place] : springs.first_end + place;
}

KERNEL void interleave_points(Work work, SpringConstants springs, GLOBAL const uint* order,
                              GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                              GLOBAL PointRecord* records) {
    FOR_EACH(i) {
        const uint point = point_in_range(springs, order, i);
        const PointRecord record = {READ_BESIDE(!springs.renumbered, positions + point),
                                    READ_BESIDE(!springs.renumbered, motions + point)};
        records[i] = record;
    }
}

#define SPRING_PARAMETERS                                                                         \
    Grid grid, SpringConstants springs, GLOBAL Clock *clock, GLOBAL const uint *slice_starts,     \
        GLOBAL const LinkRow *rows, GLOBAL const uint *keys, GLOBAL real *rests,                  \
        GLOBAL const SpringMaterial *materials, GLOBAL const uint *order,                         \
        GLOBAL const Home *homes, GLOBAL const Position *positions, GLOBAL const Vec4 *motions,   \
        GLOBAL const PointRecord *records, GLOBAL Vec4 *partials, GLOBAL Vec4 *forces, Sink sink, \
        GLOBAL int64 *totals

#define SPRING_ARGUMENTS                                                                       \
    grid, springs, clock, slice_starts, rows, keys, rests, materials, order, homes, positions, \
        motions, records, partials, forces, sink, totals

// Beyond this an offset of wrapping fixed-point units is about to go wrong.
#define LONGEST_NEAR_SPRING (48 * RADIUS_UNITS)

KERNEL_FUNCTION void check_longest(SpringConstants springs, GLOBAL Clock* clock, uint point,
                                   real longest) {
    if (longest > LONGEST_NEAR_SPRING && !springs.far)
        raise_fault(clock, springs.first_id + point, FAULT_DEFORMED);
}

KERNEL_FUNCTION bool plain_springs(SpringConstants springs) {
    return !(springs.breakable | springs.far | springs.material_a_link);
}

// Sums the forces of one row's links. Callers pass the flags as constants where they can, so that
// inlining removes those branches from the loop.
KERNEL_FUNCTION void sum_row(SPRING_PARAMETERS, uint row, bool scatter, bool plain, bool damped,
                             bool interleaved, bool rest_a_link) {
    const LinkRow own_row = READ_BESIDE(interleaved, rows + row);
    const uint point = own_row.point;
    const Position own = READ_BESIDE(interleaved, positions + point);
    const Vec3 velocity = damped ? xyz(READ_BESIDE(interleaved, motions + point)) : vec3(0, 0, 0);
    // The point's existing force is loaded first, so that its latency overlaps the other loads.
    const bool whole_point = !scatter && row >= springs.split_rows;
    Vec3 sum = whole_point ? xyz(READ_BESIDE(interleaved, forces + point)) : vec3(0, 0, 0);
    real longest = 0;

    const uint first = slice_starts[row / SLICE_ROWS] + row % SLICE_ROWS;
    UNROLL_BY_FOUR for (uint k = 0; k < own_row.links; ++k) {
        const uint at = first + k * SLICE_ROWS;
        const uint key = READ_BESIDE(interleaved, keys + at);
        const uint in_range = end_in_range(springs, key, point);
        const uint other =
            interleaved ? point_in_range(springs, order, in_range) : springs.first_end + in_range;
        const SpringMaterial material =
            materials[!plain && springs.material_a_link ? at : key >> springs.point_bits];
        const real rest = rest_a_link ? READ_BESIDE(interleaved, rests + at) : material.rest;
        const Position end = interleaved ? records[in_range].position : positions[other];
        Vec3 receding = vec3(0, 0, 0);
        if (damped)
            receding =
                minus(xyz(interleaved ? records[in_range].motion : motions[other]), velocity);
        Vec3 offset = offset_to(own, end);
        if (!plain && springs.far)
            offset = plus(offset, laps_in(grid, homes[point], homes[other], offset));
        const Vec4 pull = spring_force(offset, receding, rest, material);

        const real present = own.w * end.w;
        const real intact = plain ? present : present * holding(material, rest, pull.w);
        if (!plain && intact < present && clock->time_step > 0) rests[at] = -1;
        sum = plus_scaled(sum, xyz(pull), intact);
        longest = greater(intact * pull.w, longest);
        if (scatter) deposit(sink, totals, forces, other, vec4(scale(xyz(pull), -intact), 0));
    }
    check_longest(springs, clock, point, longest);
    if (scatter) {
        deposit(sink, totals, forces, point, vec4(sum, 0));
    } else if (interleaved) {
        write_once(whole_point ? forces + point : partials + row, vec4(sum, 0));
    } else {
        *(whole_point ? forces + point : partials + row) = vec4(sum, 0);
    }
}

KERNEL void gather_springs(Work work, SPRING_PARAMETERS) {
    const bool plain = plain_springs(springs);
    FOR_EACH(row) {
        if (plain && !springs.interleaved && !springs.rest_a_link && springs.damped) {
            sum_row(SPRING_ARGUMENTS, row, false, true, true, false, false);
        } else if (plain) {
            sum_row(SPRING_ARGUMENTS, row, false, true, springs.damped, springs.interleaved,
                    springs.rest_a_link);
        } else {
            sum_row(SPRING_ARGUMENTS, row, false, false, springs.damped, springs.interleaved,
                    springs.rest_a_link);
        }
    }
}

#define MOST_LATTICE_MATERIALS 256U

KERNEL_FUNCTION bool suits_lattices(SpringConstants springs) {
    return plain_springs(springs) && springs.damped && springs.relative &&
           springs.materials <= MOST_LATTICE_MATERIALS;
}

// The gather for a large lattice, for which suits_lattices() must hold.
KERNEL void gather_lattice(Work work, SPRING_PARAMETERS) {
    springs.relative = 1;  // As constants, these two take no instructions in the loop.
    springs.first_end = 0;
    FOR_EACH(row) {
        sum_row(SPRING_ARGUMENTS, row, false, true, true, false, false);
    }
}

KERNEL_FUNCTION bool suits_records(SpringConstants springs) {
    return plain_springs(springs) && springs.damped && springs.interleaved && springs.rest_a_link;
}

// The gather for the common large graph, for which suits_records() must hold. It is a separate
// kernel so that its registers do not add to those of gather_springs, which lattices use.
KERNEL void gather_records(Work work, SPRING_PARAMETERS) {
    FOR_EACH(row) {
        sum_row(SPRING_ARGUMENTS, row, false, true, true, true, true);
    }
}

KERNEL void scatter_springs(Work work, SPRING_PARAMETERS) {
    FOR_EACH(row) {
        sum_row(SPRING_ARGUMENTS, row, true, plain_springs(springs), springs.damped,
                springs.interleaved, springs.rest_a_link);
    }
}

// One node of the reduction for points that have several rows. It sums a range of `partials`, and
// adds that to point `target`'s force if `last` is set, or else stores it as partial sum `target`.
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
