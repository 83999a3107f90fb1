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

#if defined(__OPENCL_C_VERSION__) && TUNED && !DOUBLE_PRECISION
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

// A pair law runs on a vector of neighbours on the CPU, so it cannot compare or branch by itself.
KERNEL_FUNCTION real if_less(real a, real b, real then, real otherwise) {
    return a < b ? then : otherwise;
}

// It may branch on a flag that is the same for all of a particle's neighbours.
KERNEL_FUNCTION bool is_set(real flag) { return flag != 0; }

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
           i < in->own_starts[in->grid.cell_count];
}

// The particle at a place in the list, or in the layer if there is no list. NO_CELL if the pass
// does not act on it.
KERNEL_FUNCTION uint particle_at(const PassData* in, uint place) {
    if (in->options.listed) {
        const uint bits = in->options.run_bits;
        if (place >> bits >= *in->list_length) return NO_CELL;
        place = in->list[place >> bits] << bits | (place & ((1U << bits) - 1));
    }
    return is_owned(in, place) ? place : NO_CELL;
}

KERNEL_FUNCTION bool is_near_other(const PassData* in, uint i) {
    return in->near_other[in->own_cells[i]] != 0;
}

// True if a wall or the moving boundary has a part in this fluid particle's sums.
KERNEL_FUNCTION bool ends_late(const PassData* in, uint i) {
    const uint cell = in->own_cells[i];
    return (in->near_walls[cell] | in->near_boundary[cell]) != 0;
}
