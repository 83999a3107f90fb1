// The portable traversals, which walk the rows of cells with the loops of kernels/core/grid.h. On
// OpenCL, filtered_walk.h makes those loops filter their candidates. OpenCL C has no templates, so
// macros instantiate them over each description.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// clang-format off

// A gather: each thread sums over one particle's neighbours, and hands the result to name_end().
#define DEFINE_GATHER(name, Name)                                                                  \
    KERNEL_FUNCTION void name##_gather(Work launched, const PassData* in) {                        \
        const Work work = owned_part(launched, in);                                                \
        FOR_EACH(i) {                                                                              \
            if (!name##_acts(in, i)) continue;                                                     \
            const Locus locus = locate(in->grid, in->own_positions[i], in->own_cells[i]);          \
            const Name##Own own = name##_begin(in, i);                                             \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            FOR_EACH_NEAR(span, in->grid, in->other_starts, in->other_keys, locus)                 \
                name##_meet(&sums, in, own, span.centre, span.begin);                              \
            name##_end(in, i, sums);                                                               \
        }                                                                                          \
    }

// name_acts() says whether the pass acts on particle i, and name_meet() adds neighbour j's
// contribution to the sums of a particle at `centre`.
#define DEFINE_MEET(name, Name)                                                                    \
    KERNEL_FUNCTION bool name##_acts(const PassData* in, uint i) {                                 \
        return lies_in(in->options.slab, in->own_cells, i) && name##_wanted(in, i);                \
    }                                                                                              \
    KERNEL_FUNCTION void name##_meet(Name##Sums* sums, const PassData* in, Name##Own own,          \
                                     Position centre, uint j) {                                    \
        const Position other = in->other_positions[j];                                             \
        name##_pair(sums, in->sph, own, offset_to(centre, other), name##_load(in, j, other.w));    \
    }

#define DEFINE_GATHERED(name, Name)                                                                \
    DEFINE_MEET(name, Name)                                                                        \
    KERNEL_FUNCTION void name##_end(const PassData* in, uint i, Name##Sums sums) {                 \
        name##_finish(in, i, sums);                                                                \
    }                                                                                              \
    DEFINE_GATHER(name, Name)

// For a pass between two layers, the scatter gathers as usual, and also hands each pair's
// contribution to name_react(), which applies it to the neighbour.
#define DEFINE_REACTING(name, Name)                                                                \
    DEFINE_GATHERED(name, Name)                                                                    \
    KERNEL_FUNCTION void name##_meet_both(Name##Sums* sums, const PassData* in, Name##Own own,     \
                                          Position centre, uint j) {                               \
        if (!within_radius(offset_to(centre, in->other_positions[j]))) return;                     \
        Name##Sums pair;                                                                           \
        clear_parts(PARTS_OF(pair));                                                               \
        name##_meet(&pair, in, own, centre, j);                                                    \
        name##_react(in, j, pair);                                                                 \
        UNROLLED for (int k = 0; k < REALS_IN(pair); ++k) ((real*)sums)[k] += ((real*)&pair)[k];   \
    }                                                                                              \
    KERNEL_FUNCTION void name##_scatter(Work launched, const PassData* in) {                       \
        const Work work = owned_part(launched, in);                                                \
        FOR_EACH(i) {                                                                              \
            if (!name##_acts(in, i)) continue;                                                     \
            const Locus locus = locate(in->grid, in->own_positions[i], in->own_cells[i]);          \
            const Name##Own own = name##_begin(in, i);                                             \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            FOR_EACH_NEAR(span, in->grid, in->other_starts, in->other_keys, locus)                 \
                name##_meet_both(&sums, in, own, span.centre, span.begin);                         \
            name##_finish(in, i, sums);                                                            \
        }                                                                                          \
    }

// The fluid's scatter visits each pair once, from the particle with the lower index, and finds the
// other's terms by calling name_pair() with the two swapped. The lower index may lie before the
// owned range, so the scatter is not limited to that range.
#define DEFINE_SCATTER(name, Name)                                                                 \
    KERNEL_FUNCTION Name##Sums name##_weights(const PassData* in) {                                \
        Name##Sums weights = name##_bounds(in);                                                    \
        invert_parts(PARTS_OF(weights));                                                           \
        return weights;                                                                            \
    }                                                                                              \
    KERNEL_FUNCTION void name##_meet_both(Name##Sums* sums, const PassData* in, Name##Own own,     \
                                          Name##Neighbour self, Name##Sums weights,                \
                                          Position centre, uint j) {                               \
        const Position other = in->other_positions[j];                                             \
        const Vec3 offset = offset_to(centre, other);                                              \
        if (!within_radius(offset)) return;                                                        \
        name##_pair(sums, in->sph, own, offset, name##_load(in, j, other.w));                      \
        Name##Sums reaction;                                                                       \
        clear_parts(PARTS_OF(reaction));                                                           \
        name##_pair(&reaction, in->sph, name##_begin(in, j), scale(offset, -1), self);             \
        deposit_parts(in, j, (real*)&weights, PARTS_OF(reaction));                                 \
    }                                                                                              \
    KERNEL_FUNCTION void name##_scatter(Work work, const PassData* in) {                           \
        const Name##Sums weights = name##_weights(in);                                             \
        FOR_EACH(i) {                                                                              \
            if (i >= in->own_starts[in->grid.cell_count]) continue;                                \
            const Locus locus = locate(in->grid, in->own_positions[i], in->own_cells[i]);          \
            const Name##Own own = name##_begin(in, i);                                             \
            const Name##Neighbour self = name##_load(in, i, locus.position.w);                     \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            name##_pair(&sums, in->sph, own, vec3(0, 0, 0), self);                                 \
            FOR_EACH_LATER(span, in->grid, in->other_starts, in->other_keys, locus, i)             \
                name##_meet_both(&sums, in, own, self, weights, span.centre, span.begin);          \
            deposit_parts(in, i, (const real*)&weights, PARTS_OF(sums));                           \
        }                                                                                          \
    }

// Most fluid particles are finished as soon as they have their sums. But the kernels for the walls
// and for the moving boundary run concurrently with the fluid's, so a particle near either stores
// its partial sums instead. name_join() runs after all three kernels, adds up the partial sums and
// finishes those particles. After a scatter it finishes every particle.
#define DEFINE_JOIN(name, Name)                                                                    \
    KERNEL_FUNCTION void name##_end(const PassData* in, uint i, Name##Sums sums) {                 \
        if (ends_late(in, i)) {                                                                    \
            set_apart(in, in->fluid_sums, i, PARTS_OF(sums));                                      \
        } else {                                                                                   \
            name##_finish(in, i, sums);                                                            \
        }                                                                                          \
    }                                                                                              \
    KERNEL_FUNCTION void name##_join(Work work, const PassData* in) {                              \
        const Name##Sums bounds = name##_bounds(in);                                               \
        FOR_EACH(place) {                                                                          \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            if (in->options.scattered && place < in->own_starts[in->grid.cell_count])              \
                take_deposits(in, place, (const real*)&bounds, PARTS_OF(sums));                    \
            const uint i = particle_at(in, place);                                                 \
            if (i == NO_CELL) continue;                                                            \
            if (!in->options.scattered) {                                                          \
                if (!ends_late(in, i)) continue;                                                   \
                add_what_is_apart(in, in->fluid_sums, i, PARTS_OF(sums));                          \
            }                                                                                      \
            add_solids(in, i, PARTS_OF(sums));                                                     \
            name##_finish(in, i, sums);                                                            \
        }                                                                                          \
    }

#define DEFINE_FLUID(name, Name, first)                                                            \
    KERNEL_FUNCTION bool name##_wanted(const PassData* in, uint i) { return is_taken(in, i); }     \
    DEFINE_MEET(name, Name)                                                                        \
    DEFINE_JOIN(name, Name)                                                                        \
    DEFINE_GATHER(name, Name)                                                                      \
    DEFINE_SCATTER(name, Name)

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

KERNEL_FUNCTION bool within_radius(Vec3 offset) {
    return dot3(offset, offset) < RADIUS_UNITS * RADIUS_UNITS;
}

SPH_PASSES(DEFINE_FLUID, DEFINE_GATHERED, DEFINE_GATHERED, DEFINE_REACTING, DEFINE_GATHERED)
