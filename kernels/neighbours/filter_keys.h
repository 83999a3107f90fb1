// The candidate filter, from which the GPUs' tuned neighbour searches are built.
//
// The portable search applies the pair law to every candidate, and two in three of those are out of
// range. Here each thread first tests its candidates' 32-bit keys (see key_of() in
// kernels/core/grid.h), and queues the survivors as bit masks. It then applies the law to them in
// one flat loop, so the lanes of a warp stay busy although their rows of cells differ in length.
// candidate_filter.cuh does this for CUDA, and filtered_walk.h for OpenCL.

// Up to 32 consecutive candidates. Bit b of `mask` is set if particle `last - b` passed the filter.
typedef struct __attribute__((aligned(8))) {
    uint last, mask;
} Survivors;

typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} FourKeys;

// An iterator over the rows of cells around a particle. The current row is `side * y` and
// `side * z` cells away, in the periodic image `image` along x. It starts at the particle's own
// row, and follows each other row with the opposite one. A particle with few neighbours on one side
// has more on the other, so the lanes' queues are about equally long whenever they are drained.
typedef struct {
    int y, z, side, image;
} Rows;

KERNEL_FUNCTION Rows first_row(void) {
    const Rows rows = {0, 0, -1, 0};
    return rows;
}

KERNEL_FUNCTION bool rows_left(Grid grid, Rows rows) { return rows.z <= grid.z.reach; }

KERNEL_FUNCTION Rows next_row(Grid grid, Rows rows) {
    if (grid.x.periodic) {
        rows.image = rows.image == 0 ? 1 : -(int)(rows.image > 0);
        if (rows.image != 0) return rows;
    }
    rows.side = -rows.side;
    if (rows.side < 0 || ++rows.y <= grid.y.reach) return rows;
    rows.y = -grid.y.reach;
    ++rows.z;
    return rows;
}

KERNEL_FUNCTION Span span_in(Grid grid, GLOBAL const uint* starts, Locus locus, Rows rows) {
    return span_of(grid, starts, locus, rows.side * rows.y, rows.side * rows.z, rows.image);
}

// The candidates of a row whose index is at least `first`. A gather passes 0, and a scatter passes
// the index after its own particle's. Unless y or z is periodic, the rows that sort before the
// particle's own have no such candidates, so they are skipped without reading `starts`.
KERNEL_FUNCTION Span span_from(Grid grid, GLOBAL const uint* starts, Locus locus, Rows rows,
                               uint first) {
    if (first == 0) return span_in(grid, starts, locus, rows);
    const bool earlier = rows.side * (rows.z != 0 ? rows.z : rows.y) < 0;
    const Span nothing = {0, 0, locus.position};
    if (earlier && !(grid.y.periodic | grid.z.periodic)) return nothing;
    return span_after(span_in(grid, starts, locus, rows), first - 1);
}

KERNEL_FUNCTION bool same_image(Position a, Position b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Shifts a 1 into the mask if two keys that differ by `offset` are within reach, and otherwise a 0.
// On NVIDIA's GPUs this is two instructions: dp4a finds the squared distance less the squared
// reach, and a funnel shift moves the sign bit of that into the mask.
KERNEL_FUNCTION uint filter_one(uint mask, uint offset) {
    int excess = -KEY_REACH * KEY_REACH;
#if defined(__CUDA_ARCH__) || (defined(NVIDIA) && NVIDIA >= 7)
    __asm__("dp4a.s32.s32 %0, %1, %1, %0;" : "+r"(excess) : "r"(offset));
    __asm__("shf.l.wrap.b32 %0, %1, %0, 1;" : "+r"(mask) : "r"(excess));
    return mask;
#else
    const int x = (int)(offset << 16) >> 24;
    const int y = (int)(offset << 8) >> 24;
    const int z = (int)offset >> 24;
    excess += x * x + y * y + z * z;
    // A plain test of the sign would compile to a funnel shift, which Oclgrind cannot run.
    return 2 * mask + (uint)(leading_zeros((uint)excess | 1U) == 0);
#endif
}

// The dot product of two vectors of four signed bytes.
KERNEL_FUNCTION int dot_bytes(uint a, uint b) {
    int sum = 0;
#if defined(__CUDA_ARCH__) || (defined(NVIDIA) && NVIDIA >= 7)
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
#else
    for (int shift = 0; shift < 32; shift += 8)
        sum += ((int)(a << shift) >> 24) * ((int)(b << shift) >> 24);
#endif
    return sum;
}

KERNEL_FUNCTION uint filter_four(uint mask, FourKeys keys, uint centre) {
    mask = filter_one(filter_one(mask, keys.a - centre), keys.b - centre);
    return filter_one(filter_one(mask, keys.c - centre), keys.d - centre);
}

KERNEL_FUNCTION uint filter_eight(uint mask, GLOBAL const FourKeys* keys, uint centre) {
    return filter_four(filter_four(mask, keys[0], centre), keys[1], centre);
}

// Filters up to 32 candidates from the front of a span, which must not be empty, and advances the
// span past them. Keys are read eight at a time from an index that is a multiple of four, so that
// the loads are aligned vectors. The bits of keys outside the span are then dropped.
KERNEL_FUNCTION Survivors filter_span(Span* span, GLOBAL const uint* keys) {
    const uint first = span->begin & ~3U;
    const uint count = span->end - first < 32 ? span->end - first : 32;
    const uint centre = key_of(span->centre);
    GLOBAL const FourKeys* const fours = (GLOBAL const FourKeys*)keys + first / 4;
    uint mask = filter_eight(0, fours, centre);
    if (count > 8) mask = filter_eight(mask, fours + 2, centre);
    if (count > 16) mask = filter_eight(mask, fours + 4, centre);
    if (count > 24) mask = filter_eight(mask, fours + 6, centre);

    const uint end = first + count;
    const uint in_span = 0xffffffffU >> (32 - (end - span->begin));
    const Survivors survivors = {end - 1, mask >> (-count & 7U) & in_span};
    span->begin = end;
    return survivors;
}

// Clears a mask's highest set bit, and returns that bit's index. The mask must not be empty.
KERNEL_FUNCTION uint take_bit(uint* mask) {
    const uint bit = 31 - (uint)leading_zeros(*mask);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
    __asm__("szext.wrap.u32 %0, %0, %1;" : "+r"(*mask) : "r"(bit));
#else
    *mask ^= 1U << bit;
#endif
    return bit;
}

KERNEL_FUNCTION uint take_survivor(Survivors* survivors) {
    return survivors->last - take_bit(&survivors->mask);
}
