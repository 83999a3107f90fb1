// The parts of the GPUs' tuned walk over neighbours.
//
// The plain walk applies the law to every candidate, and two in three of those are out of range.
// Here each thread first filters its candidates by their keys into a queue of bit masks. It then
// applies the law to the survivors in one flat loop, in which the threads of a warp stay busy
// although their rows differ in length. neighbours/candidate_filter.cuh and filtered_walk.h put the
// parts together.

// Bit b of `mask` stands for the particle `last - b`.
typedef struct __attribute__((aligned(8))) {
    uint last, mask;
} Survivors;

typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} FourKeys;

// The rows from the centre outwards, each beside its opposite. What a particle lacks in one it has
// in the other, so a queue that is drained early is still about as long for all threads.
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

// The part of a row from particle `first` on. A gather has 0 for that, and a scatter the particle
// after its own; without periodic rows, none of those lies in an earlier row.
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

// Shifts a 1 into the mask if two keys that differ by `offset` are within reach, and else a 0. On
// NVIDIA's GPUs this is two instructions.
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

// Takes up to 32 candidates off the front of a span that is not empty.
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

// Clears a mask's highest bit, and gives its place. The mask must not be empty.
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
