// The portable traversals, which walk the rows of cells with the loops of kernels/core/grid.h. On
// OpenCL, filtered_walk.h makes those loops filter their candidates. OpenCL C has no templates, so
// macros instantiate them over each description.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// clang-format off

// name_end() takes a gathered sum.
#define DEFINE_GATHER(name, Name)                                                                  \
    KERNEL_FUNCTION void name##_gather(Work launched, const PassData* in) {                        \
        const Work work = owned_part(launched, in);                                                \
        FOR_EACH(i) {                                                                              \
            if (!name##_wanted(in, i)) continue;                                                   \
            const Locus locus = locate(in->grid, in->own_positions[i], in->own_cells[i]);          \
            const Name##Own own = name##_begin(in, i);                                             \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            FOR_EACH_NEAR(span, in->grid, in->other_starts, in->other_keys, locus)                 \
                name##_meet(&sums, in, own, span.centre, span.begin);                              \
            name##_end(in, i, sums);                                                               \
        }                                                                                          \
    }

// Adds the pair of a particle at `centre` and neighbour j.
#define DEFINE_MEET(name, Name)                                                                    \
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

// The scatter of a pass between layers gathers too, and hands each pair's own sums to react().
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
            if (!name##_wanted(in, i)) continue;                                                   \
            const Locus locus = locate(in->grid, in->own_positions[i], in->own_cells[i]);          \
            const Name##Own own = name##_begin(in, i);                                             \
            Name##Sums sums;                                                                       \
            clear_parts(PARTS_OF(sums));                                                           \
            FOR_EACH_NEAR(span, in->grid, in->other_starts, in->other_keys, locus)                 \
                name##_meet_both(&sums, in, own, span.centre, span.begin);                         \
            name##_finish(in, i, sums);                                                            \
        }                                                                                          \
    }

// The fluid's scatter meets each pair once, from its earlier particle, and finds the later one's
// terms by calling pair() with the two swapped. A particle before the owned range may be the
// earlier of a pair, so the scatter visits those too.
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

// Most fluid particles finish as soon as they have their sums. The kernels of the walls and of the
// moving boundary run at the same time, so a particle near either sets its sums apart. The join
// comes after all three, and also finishes every particle after a scatter.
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
            const uint cell = in->own_cells[i];                                                    \
            if (in->near_walls[cell]) add_what_is_apart(in, in->wall_sums, i, PARTS_OF(sums));     \
            if (in->options.moving && in->near_boundary[cell])                                     \
                add_what_is_apart(in, in->boundary_sums, i, PARTS_OF(sums));                       \
            name##_finish(in, i, sums);                                                            \
        }                                                                                          \
    }

#define DEFINE_FLUID(name, Name, first)                                                            \
    KERNEL_FUNCTION bool name##_wanted(const PassData* in UNUSED, uint i UNUSED) { return true; }  \
    DEFINE_MEET(name, Name)                                                                        \
    DEFINE_JOIN(name, Name)                                                                        \
    DEFINE_GATHER(name, Name)                                                                      \
    DEFINE_SCATTER(name, Name)

// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

KERNEL_FUNCTION bool within_radius(Vec3 offset) {
    return dot3(offset, offset) < RADIUS_UNITS * RADIUS_UNITS;
}

SPH_PASSES(DEFINE_FLUID, DEFINE_GATHERED, DEFINE_REACTING, DEFINE_GATHERED)
