// The CPU's vectorised specialisations of the kernels in element_cells.h, which find the forces on
// the corners of elastic cells. A thread transposes the corners and constants of 32 cells into a
// structure of arrays. The law then runs with one cell in each lane, in a loop that the compiler
// can vectorise, which the portable kernel's indirect loads prevent.
#pragma once

#include "kernels/backends/cpu/planes.hpp"
#include "kernels/solids/solid_names.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct TunedCells {
    SPRINGTIDE_USING_SOLIDS(Source<Real>);
    using ElementCell = typename K::ElementCell;
    using CellKind = typename K::CellKind;
    using CellTilePlaces = typename K::CellTilePlaces;
    using FourVectors = typename K::FourVectors;
    using CornerRun = typename K::CornerRun;

    static constexpr uint lanes = batch_lanes;
    static constexpr uint kind_parts = 10;
    static_assert(sizeof(CellKind) == kind_parts * sizeof(Vec4));

    struct Batch {
        Planes<Real> places[8], speeds[8], kinds[kind_parts];
        Planes<Real> forces[8];  // The first's w is the stiffening.
        uint loaded[lanes];      // 1 + the index of the kind in each lane, which seldom changes

        // The nth real of the CellKind in lane k. vector() and triple() read 3 and 9 reals from
        // there on.
        [[nodiscard, gnu::always_inline]] real number(uint n, uint k) const {
            const Planes<Real>& part = kinds[n / 4];
            return (n % 4 == 0 ? part.x : n % 4 == 1 ? part.y : n % 4 == 2 ? part.z : part.w)[k];
        }
        [[nodiscard, gnu::always_inline]] Vec3 vector(uint n, uint k) const {
            return {number(n, k), number(n + 1, k), number(n + 2, k)};
        }
        [[nodiscard, gnu::always_inline]] Triple triple(uint n, uint k) const {
            return {vector(n, k), vector(n + 3, k), vector(n + 6, k)};
        }

        [[gnu::always_inline]] void set_four(uint first, uint k, FourVectors loads) {
            forces[first].set(k, loads.a);
            forces[first + 1].set(k, loads.b);
            forces[first + 2].set(k, loads.c);
            forces[first + 3].set(k, loads.d);
        }
        [[nodiscard, gnu::always_inline]] FourVectors four(uint first, uint k) const {
            return {forces[first].vector(k), forces[first + 1].vector(k),
                    forces[first + 2].vector(k), forces[first + 3].vector(k)};
        }

        template <bool Damped>
        [[gnu::noinline]] void respond(ElementConstants elements) {
            elements.damped = Damped;
            // There are too many planes for the compiler to prove that none overlap.
#pragma GCC ivdep
            for (uint k = 0; k < lanes; ++k) {
                const CellKind kind{triple(0, k),  triple(9, k),  triple(18, k), vector(27, k),
                                    vector(30, k), number(33, k), number(34, k), number(35, k),
                                    number(36, k), number(37, k), number(38, k), number(39, k)};
                const Position at[] = {places[0].position(k), places[1].position(k),
                                       places[2].position(k), places[3].position(k),
                                       places[4].position(k), places[5].position(k),
                                       places[6].position(k), places[7].position(k)};
                const Vec4 moving[] = {speeds[0].four(k), speeds[1].four(k), speeds[2].four(k),
                                       speeds[3].four(k), speeds[4].four(k), speeds[5].four(k),
                                       speeds[6].four(k), speeds[7].four(k)};
                const auto response =
                    K::respond_as_cell(elements, {{0, 1, 2, 3}, {4, 5, 6, 7}}, kind, at, moving);
                set_four(0, k, response.forces.low);
                set_four(4, k, response.forces.high);
                forces[0].w[k] = response.stiffening;
            }
        }

        // Fills four lanes from the cells at these indices.
        void load(uint lane, const uint (&chosen)[4], bool damped, const ElementCell* cells,
                  const uint* kind_indices, const CellKind* all_kinds, const Position* positions,
                  const Vec4* motions) {
            const auto point = [&](uint j, uint corner) {
                return reinterpret_cast<const uint*>(cells + chosen[j])[corner];
            };
            for (uint corner = 0; corner < 8; ++corner) {
                places[corner].load(lane, [&](uint j) { return positions + point(j, corner); });
                if (damped)
                    speeds[corner].load(lane, [&](uint j) { return motions + point(j, corner); });
            }
            // Consecutive cells usually share a kind, so its constants are reloaded only when one
            // of the four lanes changes kind.
            uint changes = 0;
            for (uint j = 0; j < 4; ++j) {
                changes |= loaded[lane + j] ^ (kind_indices[chosen[j]] + 1);
                loaded[lane + j] = kind_indices[chosen[j]] + 1;
            }
            for (uint part = 0; changes != 0 && part < kind_parts; ++part) {
                kinds[part].load(lane, [&](uint j) {
                    return reinterpret_cast<const Vec4*>(all_kinds + loaded[lane + j] - 1) + part;
                });
            }
        }
    };

    // Calls take(cell, forces on its low corners, forces on its high ones).
    template <class Take>
    static void respond_in_batches(Batch& batch, Work work, ElementConstants elements, Clock* clock,
                                   const ElementCell* cells, const uint* kind_indices,
                                   const CellKind* kinds, const Position* positions,
                                   const Vec4* motions, Take take) {
        real stiffening = 0;
        for (uint first = work.begin; first < work.end; first += lanes) {
            const uint count = lesser(lanes, work.end - first);
            for (uint k = 0; k < count; k += 4) {
                const auto cell = [&](uint j) { return first + lesser(k + j, count - 1); };
                batch.load(k, {cell(0), cell(1), cell(2), cell(3)}, elements.damped != 0, cells,
                           kind_indices, kinds, positions, motions);
            }
            elements.damped ? batch.template respond<true>(elements)
                            : batch.template respond<false>(elements);
            for (uint k = 0; k < count; ++k) {
                take(first + k, batch.four(0, k), batch.four(4, k));
                stiffening = greater(batch.forces[0].w[k], stiffening);
            }
        }
        K::report_stiffening(clock, stiffening);
    }

    static void load_cells(LOAD_CELLS_PARAMETERS) {
        Vec3 tile[8 * ELEMENT_GROUP];
        Batch batch{};
        FOR_EACH_GROUP(group, ELEMENT_GROUP) {
            const Work own{group * ELEMENT_GROUP, lesser((group + 1) * ELEMENT_GROUP, count)};
            respond_in_batches(batch, own, elements, clock, cells, kind_indices, kinds, positions,
                               motions, [&](uint c, FourVectors low, FourVectors high) {
                                   K::store_four(tile, all_tile_places[c].low, low);
                                   K::store_four(tile, all_tile_places[c].high, high);
                               });
            K::fill_slots(tile, run_starts + group, corner_runs, forces);
        }
    }

    static void scatter_cells(CELL_PARAMETERS, SINK_PARAMETERS) {
        Batch batch{};
        respond_in_batches(batch, work, elements, clock, cells, kind_indices, kinds, positions,
                           motions, [&](uint c, FourVectors low, FourVectors high) {
                               K::deposit_four(sink, totals, cells[c].low, low, forces);
                               K::deposit_four(sink, totals, cells[c].high, high, forces);
                           });
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
