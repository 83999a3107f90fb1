// Operations on any struct of reals, which is treated as an array whose elements are its "parts".
// The count is a constant once these are inlined, so the loops unroll and the parts stay in
// registers.

#define REALS_IN(record) ((int)(sizeof(record) / sizeof(real)))
// Expands to two arguments: a pointer to the parts, and their count.
#define PARTS_OF(record) (real*)&(record), REALS_IN(record)

KERNEL_FUNCTION void clear_parts(real* parts, int count) {
    UNROLLED for (int k = 0; k < count; ++k) parts[k] = 0;
}

KERNEL_FUNCTION void invert_parts(real* parts, int count) {
    UNROLLED for (int k = 0; k < count; ++k) parts[k] = 1 / parts[k];
}

// Four parts from `first` on, with zeros past the end.
KERNEL_FUNCTION Vec4 four_parts(const real* parts, int count, int first) {
    return vec4(vec3(parts[first], first + 1 < count ? parts[first + 1] : 0,
                     first + 2 < count ? parts[first + 2] : 0),
                first + 3 < count ? parts[first + 3] : 0);
}

KERNEL_FUNCTION void set_four_parts(real* parts, int count, int first, Vec4 value) {
    parts[first] = value.x;
    if (first + 1 < count) parts[first + 1] = value.y;
    if (first + 2 < count) parts[first + 2] = value.z;
    if (first + 3 < count) parts[first + 3] = value.w;
}

KERNEL_FUNCTION void add_four_parts(real* parts, int count, int first, Vec4 value) {
    set_four_parts(parts, count, first, plus4(four_parts(parts, count, first), value));
}

KERNEL_FUNCTION Vec4 product4(Vec4 a, Vec4 b) {
    return vec4(vec3(a.x * b.x, a.y * b.y, a.z * b.z), a.w * b.w);
}

// A buffer of sums is a structure of arrays, with one array of `capacity` Vec4s for each four
// parts.
KERNEL_FUNCTION uint place_of_parts(const PassData* in, uint i, int first) {
    return (uint)(first / 4) * in->options.capacity + i;
}

// Stores a particle's partial sums, for the join kernel of portable.h to add up.
KERNEL_FUNCTION void set_apart(const PassData* in, GLOBAL Vec4* planes, uint i, const real* parts,
                               int count) {
    UNROLLED for (int k = 0; k < count; k += 4) planes[place_of_parts(in, i, k)] =
        four_parts(parts, count, k);
}

KERNEL_FUNCTION void add_what_is_apart(const PassData* in, GLOBAL const Vec4* planes, uint i,
                                       real* parts, int count) {
    UNROLLED for (int k = 0; k < count; k += 4)
        add_four_parts(parts, count, k, planes[place_of_parts(in, i, k)]);
}

// Adds the sums that the still walls and the moving boundary have set apart for a fluid particle.
KERNEL_FUNCTION void add_solids(const PassData* in, uint i, real* parts, int count) {
    const uint cell = in->own_cells[i];
    if (in->near_walls[cell]) add_what_is_apart(in, in->wall_sums, i, parts, count);
    if (in->options.moving && in->near_boundary[cell])
        add_what_is_apart(in, in->boundary_sums, i, parts, count);
}

// Adds to a fluid particle's sums through the sink, which is a scatter's way of accumulating. The
// weights are the inverses of the pass's bounds, so that one fixed-point scale suits every part.
KERNEL_FUNCTION void deposit_parts(const PassData* in, uint i, const real* weights,
                                   const real* parts, int count) {
    UNROLLED for (int k = 0; k < count; k += 4) {
        deposit(in->sink, in->totals, in->fluid_sums, place_of_parts(in, i, k),
                product4(four_parts(parts, count, k), four_parts(weights, count, k)));
    }
}

// Reads a particle's scattered sums, undoes their weights, and clears them for the next scatter.
KERNEL_FUNCTION void take_deposits(const PassData* in, uint i, const real* bounds, real* parts,
                                   int count) {
    UNROLLED for (int k = 0; k < count; k += 4) {
        const uint place = place_of_parts(in, i, k);
        Vec4 total;
        if (in->sink.kind == SINK_FIXED) {
            total = take_total(in->sink, in->totals, in->clock, in->tags + i, place);
        } else {
            total = in->fluid_sums[place];
            in->fluid_sums[place] = zero4();
        }
        set_four_parts(parts, count, k, product4(total, four_parts(bounds, count, k)));
    }
}
