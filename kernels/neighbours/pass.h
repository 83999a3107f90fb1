// What the descriptions of passes and their traversals share.
//
// A pass `name` is described by three structs of reals (real and Vec3 members, but no Vec4) and by
// these functions. docs/passes-of-sph.md has the rules that they must keep.
//
//   NameOwn        name_begin(in, i)     what the pair law needs of particle i, and its constants
//   NameNeighbour  name_load(in, j, w)   what it needs of neighbour j, whose `Position.w` is w
//   void           name_pair(&sums, sph, own, offset, other)    adds one pair to a NameSums
//   void           name_finish(in, i, sums)
//
// A FLUID pass also has name_bounds(in), and every other has name_wanted(in, i). The indices of
// begin() and load() are size_t, without which the CPU's loop over candidates does not vectorise.

#if defined(__OPENCL_C_VERSION__) || defined(__CUDACC__)
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 32")
#endif

// Marks a parameter that a description has no use for.
#define UNUSED __attribute__((unused))

#if defined(__OPENCL_C_VERSION__) && TUNED
#define WITH_TILES
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): these declare members.
#define VALUE_MEMBER(Type, name) Type name;
#define INPUT_MEMBER(Type, name) GLOBAL const Type* name;
#define OUTPUT_MEMBER(Type, name) GLOBAL Type* name;
// NOLINTEND(bugprone-macro-parentheses)

// A kernel's arguments. Every function is inlined, so this takes no memory on a GPU.
typedef struct {
    SPH_ARGUMENTS(VALUE_MEMBER, INPUT_MEMBER, OUTPUT_MEMBER)
} PassData;

// On the CPU a pair law runs on a SIMD vector of neighbours, so it cannot use comparisons or
// branches. It selects between values with this instead.
KERNEL_FUNCTION real if_less(real a, real b, real then, real otherwise) {
    return a < b ? then : otherwise;
}

// A pair law may branch on this, for a flag that is the same for all of a particle's neighbours.
KERNEL_FUNCTION bool is_set(real flag) { return flag != 0; }

// It may also skip terms that are zero unless one of these holds. On the CPU they are true if they
// hold in any lane, so the terms must come to zero in the other lanes by themselves.
KERNEL_FUNCTION bool any_less(real a, real b) { return a < b; }
KERNEL_FUNCTION bool any_differ(real a, real b) { return a != b; }

// The part of a launch's items that the pass acts on.
KERNEL_FUNCTION Work owned_part(Work work, const PassData* in) {
    const uint live = in->own_starts[in->grid.cell_count];
    const Range owned = in->options.owned;
    const uint end = owned.end < live ? owned.end : live;
    const Work part = {work.begin > owned.begin ? work.begin : owned.begin,
                       work.end < end ? work.end : end};
    return part;
}

KERNEL_FUNCTION bool is_owned(const PassData* in, uint i) {
    return i >= in->options.owned.begin && i < in->options.owned.end &&
           i < in->own_starts[in->grid.cell_count] && lies_in(in->options.slab, in->own_cells, i);
}

// Maps a launch's item to a particle: through `in->list` if the launch uses that, and otherwise
// directly. Each entry of the list stands for 2^run_bits consecutive particles. Returns NO_CELL if
// the pass does not act on the particle.
KERNEL_FUNCTION uint particle_at(const PassData* in, uint place) {
    if (in->options.listed) {
        const uint bits = in->options.run_bits;
        if (place >> bits >= *in->list_length) return NO_CELL;
        place = in->list[place >> bits] << bits | (place & ((1U << bits) - 1));
    }
    return is_owned(in, place) ? place : NO_CELL;
}

KERNEL_FUNCTION bool is_taken(const PassData* in, uint i) {
    if (in->options.takes == TAKES_ALL) return true;
    return (in->mixed[in->regions[i]] != 0) == (in->options.takes == TAKES_MIXED);
}

KERNEL_FUNCTION bool is_near_other(const PassData* in, uint i) {
    return in->near_other[in->own_cells[i]] != 0;
}

// True if a wall or the moving boundary may contribute to this fluid particle's sums. The particle
// is then finished by the join kernel of portable.h, after those contributions are in.
KERNEL_FUNCTION bool ends_late(const PassData* in, uint i) {
    const uint cell = in->own_cells[i];
    return (in->near_walls[cell] | in->near_boundary[cell]) != 0;
}
