// Vectorised twins of the kernels of springs and elements. Ends lie anywhere in memory, so a batch
// is first copied into planes of reals, and the law then runs over those in a loop that vectorises.
// A batch is always whole, so no result depends on how threads share the work.
#pragma once

#include "kernels/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct TunedSolids {
    using K = Source<Real>;
    using real = Real;
    using tick = typename K::tick;
    using Work = typename K::Work;
    using Vec3 = typename K::Vec3;
    using Vec4 = typename K::Vec4;
    using Position = typename K::Position;
    using Grid = typename K::Grid;
    using Clock = typename K::Clock;
    using Sink = typename K::Sink;
    using Home = typename K::Home;
    using SpringConstants = typename K::SpringConstants;
    using LinkRow = typename K::LinkRow;
    using Link = typename K::Link;
    using SpringMaterial = typename K::SpringMaterial;
    using PointRecord = typename K::PointRecord;
    using ElementConstants = typename K::ElementConstants;
    using Corners = typename K::Corners;
    using ElementKind = typename K::ElementKind;
    using Triple = typename K::Triple;

    static constexpr uint lanes = SLICE_ROWS;

    struct alignas(64) Vectors {
        real x[lanes], y[lanes], z[lanes];
        [[gnu::always_inline]] Vec3 operator[](uint k) const { return {x[k], y[k], z[k]}; }
        [[gnu::always_inline]] void set(uint k, Vec3 value) {
            x[k] = value.x;
            y[k] = value.y;
            z[k] = value.z;
        }
    };

    struct Triples {
        Vectors a, b, c;
        [[gnu::always_inline]] Triple operator[](uint k) const { return {a[k], b[k], c[k]}; }
        [[gnu::always_inline]] void set(uint k, Triple value) {
            a.set(k, value.a);
            b.set(k, value.b);
            c.set(k, value.c);
        }
    };

    // One link of each row of a slice, or the rows' own points.
    struct alignas(64) Ends {
        Position places[lanes];
        Vec4 speeds[lanes];
    };

    template <bool Scatter, bool Plain>
    static void sum_slice(SPRING_PARAMETERS, uint begin, uint end) {
        const uint stride = springs.interleaved ? 2 : 1;
        const Position* const places = springs.interleaved ? &records->position : positions;
        const Vec4* const speeds = springs.interleaved ? &records->motion : motions;
        const uint count = end - begin;
        Ends own{};
        uint longest = 0;
        for (uint k = 0; k < count; ++k) {
            own.places[k] = places[stride * rows[begin + k].point];
            if (springs.damped) own.speeds[k] = speeds[stride * rows[begin + k].point];
            longest = greater(longest, rows[begin + k].links);
        }
        Ends others{};
        Vectors laps{};
        Vectors sums{};
        Vectors pulls;
        alignas(64) real rests[lanes]{}, stiffnesses[lanes]{}, dampings[lanes]{},
            breakings[lanes]{};
        alignas(64) real lengths[lanes]{}, intacts[lanes];
        const uint mask = (1U << springs.point_bits) - 1;
        for (uint column = 0; column < longest; ++column) {
            // The gaps in a slice hold links to point 0, which count for nothing.
            const uint first = slice_starts[begin / lanes] + begin % lanes + column * lanes;
            for (uint k = 0; k < count; ++k) {
                const Link link = links[first + k];
                const uint other = link.key & mask;
                const SpringMaterial& material =
                    materials[!Plain && springs.material_a_link ? first + k
                                                                : link.key >> springs.point_bits];
                others.places[k] = places[stride * other];
                if (column >= rows[begin + k].links) others.places[k].w = 0;
                if (springs.damped) others.speeds[k] = speeds[stride * other];
                rests[k] = link.rest;
                stiffnesses[k] = material.stiffness;
                dampings[k] = material.damping;
                if (Plain) continue;
                breakings[k] = material.breaking;
                if (!springs.far) continue;
                laps.set(k, K::laps_in(grid, homes[rows[begin + k].point], homes[other],
                                       K::offset_to(own.places[k], others.places[k])));
            }
            for (uint k = 0; k < lanes; ++k) {
                const SpringMaterial material{stiffnesses[k], dampings[k], Plain ? 0 : breakings[k],
                                              0};
                const Vec3 offset = K::offset_to(own.places[k], others.places[k]);
                const Vec4 pull = K::spring_force(
                    Plain ? offset : K::plus(offset, laps[k]),
                    K::minus(K::xyz(others.speeds[k]), K::xyz(own.speeds[k])), rests[k], material);
                const real present = own.places[k].w * others.places[k].w;
                const real intact =
                    Plain ? present : present * K::holding(material, rests[k], pull.w);
                if (!Plain) intacts[k] = intact - present;
                if (Scatter) pulls.set(k, K::scale(K::xyz(pull), -intact));
                sums.set(k, K::plus_scaled(sums[k], K::xyz(pull), intact));
                lengths[k] = greater(intact * pull.w, lengths[k]);
            }
            for (uint k = 0; (Scatter || !Plain) && k < count; ++k) {
                if (column >= rows[begin + k].links) continue;
                if (!Plain && intacts[k] < 0 && clock->time_step > 0) links[first + k].rest = -1;
                if (Scatter)
                    K::deposit(sink, totals, forces, links[first + k].key & mask,
                               K::vec4(pulls[k], 0));
            }
        }
        for (uint k = 0; k < count; ++k) {
            K::finish_row(springs, clock, partials, forces, sink, totals, begin + k,
                          rows[begin + k].point, K::vec4(sums[k], lengths[k]), Scatter);
        }
    }

    template <bool Scatter>
    static void sum_slices(Work work, SPRING_PARAMETERS) {
        for (uint begin = work.begin; begin < work.end; begin += lanes - begin % lanes) {
            (K::plain_springs(springs)
                 ? sum_slice<Scatter, true>
                 : sum_slice<Scatter, false>)(SPRING_ARGUMENTS, begin,
                                              lesser(work.end, begin + lanes - begin % lanes));
        }
    }

    static void gather_springs(Work work, SPRING_PARAMETERS) {
        sum_slices<false>(work, SPRING_ARGUMENTS);
    }
    static void scatter_springs(Work work, SPRING_PARAMETERS) {
        sum_slices<true>(work, SPRING_ARGUMENTS);
    }

    // Elements of one law.
    struct Batch {
        Triples edges, rates, gradients, forces;
        alignas(64) real shear[lanes], lame[lanes], retardation[lanes], sine[lanes], cosine[lanes],
            stiffening[lanes];

        template <int Law, bool Damped>
        void respond() {
            for (uint k = 0; k < lanes; ++k) {
                const ElementKind kind{gradients[k], shear[k],  lame[k], retardation[k],
                                       sine[k],      cosine[k], 0,       Law};
                const auto response = K::element_response(kind, edges[k], rates[k], Damped);
                forces.set(k, response.forces);
                stiffening[k] = response.stiffening;
            }
        }
    };

    // Calls take(element, corners, forces on the last three).
    template <class Take>
    static void respond_in_batches(Work work, ElementConstants elements, Clock* clock,
                                   const Corners* all_corners, const uint* kind_indices,
                                   const ElementKind* kinds, const Position* positions,
                                   const Vec4* motions, Take take) {
        Batch batch{};
        real stiffening = 0;
        for (uint first = work.begin, count = 0; first < work.end; first += count) {
            const int law = kinds[kind_indices[first]].law;
            for (count = 0; count < lanes && first + count < work.end; ++count) {
                const ElementKind& kind = kinds[kind_indices[first + count]];
                if (kind.law != law) break;
                const Corners corners = all_corners[first + count];
                batch.edges.set(count, K::edges_of(elements, corners, positions));
                if (elements.damped) batch.rates.set(count, K::rates_of(corners, motions));
                batch.gradients.set(count, kind.gradients);
                batch.shear[count] = kind.shear;
                batch.lame[count] = kind.lame;
                batch.retardation[count] = kind.retardation;
                if (law != LAW_HINGE) continue;
                batch.sine[count] = kind.rest_sine;
                batch.cosine[count] = kind.rest_cosine;
            }
            if (law == LAW_HINGE) batch.template respond<LAW_HINGE, true>();
            if (law == LAW_MEMBRANE) batch.template respond<LAW_MEMBRANE, true>();
            if (law == LAW_VOLUME && elements.damped) batch.template respond<LAW_VOLUME, true>();
            if (law == LAW_VOLUME && !elements.damped) batch.template respond<LAW_VOLUME, false>();
            for (uint k = 0; k < count; ++k) {
                const Corners corners = all_corners[first + k];
                const auto response =
                    K::as_felt({batch.forces[k], batch.stiffening[k]}, corners, positions);
                take(first + k, corners, response.forces);
                stiffening = greater(response.stiffening, stiffening);
            }
        }
        K::report_stiffening(clock, stiffening);
    }

    static void load_corners(ELEMENT_PARAMETERS) {
        respond_in_batches(work, elements, clock, all_corners, kind_indices, kinds, positions,
                           motions, [&](uint e, Corners corners, Triple loads) {
                               K::fill_slots(elements, e, corners, loads, forces);
                           });
    }

    static void scatter_elements(ELEMENT_PARAMETERS, SINK_PARAMETERS) {
        respond_in_batches(work, elements, clock, all_corners, kind_indices, kinds, positions,
                           motions, [&](uint /*element*/, Corners corners, Triple loads) {
                               K::deposit_corners(sink, totals, corners, loads, forces);
                           });
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
