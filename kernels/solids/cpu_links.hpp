// The CPU's vectorised specialisations of the force kernels in springs.h and elements.h.
//
// The ends of springs and the corners of elements lie anywhere in memory, which keeps the portable
// loops from vectorising. Here a thread takes a batch of 32 rows of springs, or of up to 32
// elements, and first transposes their data into a structure of arrays (Planes). The law then runs
// in a loop that the compiler vectorises. That loop always covers all 32 lanes, so no result
// depends on how threads share the work. With AVX-512 these are about 2.5 times as fast as the
// portable kernels.
#pragma once

#include "kernels/backends/cpu/planes.hpp"
#include "kernels/solids/solid_names.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct TunedSolids {
    SPRINGTIDE_USING_SOLIDS(Source<Real>);

    static constexpr uint lanes = batch_lanes;

    // Sums the rows [begin, end) of one slice, with a row in each lane. Each iteration of the main
    // loop takes the next link of every row. `Plain` is the value of plain_springs().
    template <bool Scatter, bool Plain>
    static void sum_slice(SPRING_PARAMETERS, uint begin, uint end) {
        const std::size_t stride = springs.interleaved ? 2 : 1;
        const Position* const places =
            springs.interleaved ? &records->position : positions + springs.first_end;
        const Vec4* const speeds =
            springs.interleaved ? &records->motion : motions + springs.first_end;
        const uint slice = begin - begin % lanes;
        alignas(64) uint points[lanes]{};
        alignas(64) real counts[lanes]{};
        const uint longest = list_rows(rows, begin, end, points, counts);
        Planes<Real> own, own_speeds{}, others, other_speeds{}, kinds, laps{}, pulls, sums{};
        for (uint k = 0; k < lanes; k += 4) {
            own.load(k, [&](uint j) { return positions + points[k + j]; });
            if (springs.damped) own_speeds.load(k, [&](uint j) { return motions + points[k + j]; });
        }
        const uint bits = springs.point_bits;
        for (uint column = 0; column < longest; ++column) {
            // Short rows are padded with keys of zero. Their ends are safe to load, and `present`
            // masks out their forces.
            const uint first = slice_starts[slice / lanes] + column * lanes;
            const uint* const key = keys + first;
            const auto other = [&](uint k) { return K::end_in_range(springs, key[k], points[k]); };

            for (uint k = 0; k < lanes; k += 4) {
                const std::size_t ends[] = {stride * other(k), stride * other(k + 1),
                                            stride * other(k + 2), stride * other(k + 3)};
                const uint four[] = {key[k], key[k + 1], key[k + 2], key[k + 3]};
                others.load(k, [&](uint j) { return places + ends[j]; });
                if (springs.damped) other_speeds.load(k, [&](uint j) { return speeds + ends[j]; });
                kinds.load(k, [&](uint j) {
                    return materials +
                           (!Plain && springs.material_a_link ? first + k + j : four[j] >> bits);
                });
            }
            for (uint k = begin - slice; springs.rest_a_link && k < end - slice; ++k)
                kinds.w[k] = rests[first + k];
            for (uint k = 0; !Plain && springs.far && k < lanes; ++k) {
                laps.set(k, K::laps_in(grid, homes[points[k]],
                                       homes[K::point_in_range(springs, order, other(k))],
                                       K::offset_to(own.position(k), others.position(k))));
            }
            for (uint k = 0; k < lanes; ++k) {
                const SpringMaterial material{kinds.x[k], kinds.y[k], kinds.z[k], 0};
                const Vec3 offset = K::offset_to(own.position(k), others.position(k));
                const Vec4 pull = K::spring_force(
                    Plain ? offset : K::plus(offset, laps.vector(k)),
                    K::minus(other_speeds.vector(k), own_speeds.vector(k)), kinds.w[k], material);
                const real present = saturate(counts[k] - real(column)) * own.w[k] * others.w[k];
                const real intact =
                    Plain ? present : present * K::holding(material, kinds.w[k], pull.w);
                if (!Plain) pulls.w[k] = intact - present;
                if (Scatter) pulls.set(k, K::scale(K::xyz(pull), -intact));
                sums.set(k, K::plus_scaled(sums.vector(k), K::xyz(pull), intact));
                sums.w[k] = greater(intact * pull.w, sums.w[k]);
            }
            for (uint k = 0; (Scatter || !Plain) && k < lanes; ++k) {
                if (real(column) >= counts[k]) continue;
                if (!Plain && pulls.w[k] < 0 && clock->time_step > 0) rests[first + k] = -1;
                if (Scatter)
                    K::deposit(sink, totals, forces, K::point_in_range(springs, order, other(k)),
                               K::vec4(pulls.vector(k), 0));
            }
        }
        for (uint row = begin; row < end; ++row) {
            const uint point = rows[row].point;
            const Vec4 sum = K::vec4(sums.vector(row - slice), 0);
            K::check_longest(springs, clock, point, sums.w[row - slice]);
            if (Scatter) {
                K::deposit(sink, totals, forces, point, sum);
            } else if (row < springs.split_rows) {
                partials[row] = sum;
            } else {
                forces[point] = K::plus4(forces[point], sum);
            }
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
    static void gather_lattice(Work work, SPRING_PARAMETERS) {
        sum_slices<false>(work, SPRING_ARGUMENTS);
    }
    static void gather_records(Work work, SPRING_PARAMETERS) {
        sum_slices<false>(work, SPRING_ARGUMENTS);
    }
    static void scatter_springs(Work work, SPRING_PARAMETERS) {
        sum_slices<true>(work, SPRING_ARGUMENTS);
    }

    // Up to 32 elements that have the same law, with one in each lane.
    struct Batch {
        Planes<Real> places[4], speeds[4], kinds[4];
        Planes<Real> forces[3];  // The first's w is the stiffening.
        alignas(64) real four_corners[lanes];

        template <int Law>
        void respond(ElementConstants elements) {
            for (uint k = 0; k < lanes; ++k) {
                const Vec4 a = kinds[0].four(k), b = kinds[1].four(k), c = kinds[2].four(k),
                           d = kinds[3].four(k);
                const ElementKind kind{{{a.x, a.y, a.z}, {a.w, b.x, b.y}, {b.z, b.w, c.x}},
                                       c.y,
                                       c.z,
                                       c.w,
                                       d.x,
                                       d.y,
                                       0,
                                       Law};
                const Position at[] = {places[0].position(k), places[1].position(k),
                                       places[2].position(k), places[3].position(k)};
                const Vec4 moving[] = {speeds[0].four(k), speeds[1].four(k), speeds[2].four(k),
                                       speeds[3].four(k)};
                constexpr Corners in_order{0, 1, 2, 3};
                const auto response =
                    K::as_felt(K::element_response(kind, K::edges_of(elements, in_order, at),
                                                   K::rates_of(in_order, moving)),
                               K::presence_of(in_order, at), four_corners[k]);
                forces[0].set(k, response.forces.a);
                forces[1].set(k, response.forces.b);
                forces[2].set(k, response.forces.c);
                forces[0].w[k] = response.stiffening;
            }
        }
    };
    static_assert(sizeof(ElementKind) == 4 * sizeof(Vec4));

    // Evaluates the elements in `work`, and calls take(element, corners, forces) for each. The
    // forces are those on its last three corners. A batch ends early where the law changes.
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
                if (kinds[kind_indices[first + count]].law != law) break;
                batch.four_corners[count] =
                    real(all_corners[first + count].d != all_corners[first + count].a);
            }
            for (uint k = 0; k < count; k += 4) {
                const auto element = [&](uint j) { return first + lesser(k + j, count - 1); };
                const Corners corners[] = {all_corners[element(0)], all_corners[element(1)],
                                           all_corners[element(2)], all_corners[element(3)]};
                const ElementKind* const shared[] = {
                    kinds + kind_indices[element(0)], kinds + kind_indices[element(1)],
                    kinds + kind_indices[element(2)], kinds + kind_indices[element(3)]};
                constexpr uint Corners::*members[] = {&Corners::a, &Corners::b, &Corners::c,
                                                      &Corners::d};
                for (uint part = 0; part < 4; ++part) {
                    batch.places[part].load(
                        k, [&](uint j) { return positions + corners[j].*members[part]; });
                    if (elements.damped)
                        batch.speeds[part].load(
                            k, [&](uint j) { return motions + corners[j].*members[part]; });
                    batch.kinds[part].load(
                        k, [&](uint j) { return reinterpret_cast<const Vec4*>(shared[j]) + part; });
                }
            }
            if (law == LAW_HINGE) batch.template respond<LAW_HINGE>(elements);
            if (law == LAW_MEMBRANE) batch.template respond<LAW_MEMBRANE>(elements);
            for (uint k = 0; k < count; ++k) {
                take(first + k, all_corners[first + k],
                     Triple{batch.forces[0].vector(k), batch.forces[1].vector(k),
                            batch.forces[2].vector(k)});
                stiffening = greater(batch.forces[0].w[k], stiffening);
            }
        }
        K::report_stiffening(clock, stiffening);
    }

    using TilePlaces = typename K::TilePlaces;
    using CornerRun = typename K::CornerRun;

    static void load_corners(LOAD_CORNERS_PARAMETERS) {
        Vec3 tile[4 * ELEMENT_GROUP];
        FOR_EACH_GROUP(group, ELEMENT_GROUP) {
            const Work own{group * ELEMENT_GROUP, lesser((group + 1) * ELEMENT_GROUP, count)};
            respond_in_batches(own, elements, clock, all_corners, kind_indices, kinds, positions,
                               motions, [&](uint e, Corners /*corners*/, Triple loads) {
                                   K::store_corners(tile, all_tile_places[e], loads);
                               });
            K::fill_slots(tile, run_starts + group, corner_runs, forces);
        }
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
