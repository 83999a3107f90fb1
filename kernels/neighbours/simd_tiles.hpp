// The CPU's vectorised traversals, for any SPH pass (see pass.h). simd_walk.hpp packs the
// candidates of a small group of particles into a structure of arrays, and says why that is fast.
// For each particle, the pass's pair() then runs with one candidate in each SIMD lane, and the
// lanes' sums are added up at the end.
#pragma once

#include "kernels/neighbours/simd_walk.hpp"
#include "kernels/sph/lane_laws.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
class SimdTiles {
    using S = SphSource<Real>;
    using V = LaneLaws<Real>;
    using L = Lanes<Real>;
    using real = Real;
    using fixed_point = typename S::fixed_point;
    using Work = typename S::Work;
    using PassData = typename S::PassData;
    using Vec3s = typename V::Vec3;

  public:
    // Sums the pass for each particle. If `Reacts` is set, each pair's contribution is also stored
    // in the candidate's record, and a second loop hands it to the pass's react().
    template <template <class> class Description, bool Reacts = false>
    static void gather(Work launched, const PassData* in) {
        using Pass = Description<S>;
        using InLanes = Description<V>;
        using Sums = typename Pass::Sums;
        check_sizes<Pass, InLanes>();
        constexpr int index_at = REALS_IN(typename Pass::Neighbour);
        constexpr int pair_at = index_at + 1;
        SimdTile<Real, Reacts ? pair_at + REALS_IN(Sums) : index_at> tile(
            in->grid, in->other_starts, {in->other_cells, in->other_positions}, in->options.slab);
        // Capturing the arguments by value shows the compiler that stores to the tile cannot alias
        // them.
        const auto fill = [data = *in](std::size_t j, auto record) {
            record.put(0, Pass::load(&data, j, record[0]));
            if constexpr (Reacts) record[index_at] = __builtin_bit_cast(real, fixed_point(j));
        };
        const auto wanted = [&](uint i) { return Pass::acts(in, i); };

        // The tile may skip particles that have no neighbours. They must still be finished, with
        // sums of zero.
        const Work work = S::owned_part(launched, in);
        uint next = work.begin;
        const auto end_those_before = [&](uint i) {
            for (; next < i; ++next) {
                if (wanted(next)) Pass::end(in, next, Sums{});
            }
            ++next;
        };
        const auto visit = [&](uint i) {
            end_those_before(i);
            const auto sph = constants_in_lanes(in);
            const auto own = V::template in_lanes<typename InLanes::Own>(Pass::begin(in, i));
            typename InLanes::Sums sums{};
            tile.template neighbours_in_lanes<Vec3s>(
                i, [&](Vec3s offset, auto record) __attribute__((always_inline)) {
                    const auto other = record.template get<typename InLanes::Neighbour>(0);
                    InLanes::pair(&sums, sph, own, offset, other);
                    if constexpr (Reacts) {
                        typename InLanes::Sums pair{};
                        InLanes::pair(&pair, sph, own, offset, other);
                        record.put(pair_at, pair);
                    }
                });
            if constexpr (Reacts) {
                tile.neighbours(i, [&](auto offset, auto record) {
                    if (S::within_radius(offset))
                        Pass::react(in, index_in(record[index_at]),
                                    record.template get<Sums>(pair_at));
                });
            }
            Pass::end(in, i, total<Sums>(sums));
        };
        tile.walk({in->own_cells, in->own_positions}, work.begin, work.end, wanted, fill, visit);
        end_those_before(work.end);
    }

    // Evaluates each pair once, and adds to both particles. The reactions on a candidate accumulate
    // in its record in the tile, so they are added to the shared sums once for each tile and not
    // once for each pair.
    template <template <class> class Description>
    static void scatter(Work work, const PassData* in) {
        using Pass = Description<S>;
        using InLanes = Description<V>;
        using Sums = typename Pass::Sums;
        constexpr int index_at = REALS_IN(Sums);
        constexpr int neighbour_at = index_at + 1;
        constexpr int own_at = neighbour_at + REALS_IN(typename Pass::Neighbour);
        SimdTile<Real, own_at + REALS_IN(typename Pass::Own), index_at> tile(
            in->grid, in->other_starts, {in->other_cells, in->other_positions});
        const auto fill = [data = *in](std::size_t j, auto record) {
            record.put(neighbour_at, Pass::load(&data, j, record[0]));
            record.put(own_at, Pass::begin(&data, j));
            record.put(0, Sums{});
            record[index_at] = __builtin_bit_cast(real, fixed_point(j));
        };
        const Sums weights = Pass::weights(in);
        const auto deposit = [&](uint i, Sums sums) {
            S::deposit_parts(in, i, reinterpret_cast<const real*>(&weights), PARTS_OF(sums));
        };
        const auto visit = [&](uint i) {
            const auto sph = constants_in_lanes(in);
            const auto own = V::template in_lanes<typename InLanes::Own>(Pass::begin(in, i));
            const auto self = V::template in_lanes<typename InLanes::Neighbour>(
                Pass::load(in, i, in->own_positions[i].w));
            typename InLanes::Sums sums{};
            tile.template neighbours_in_lanes<Vec3s>(
                i, [&](Vec3s offset, auto record) __attribute__((always_inline)) {
                    // A pair belongs to its lower index. Any other lane is masked by moving its
                    // candidate out of range, where pair() adds zero.
                    const auto later =
                        typename L::FixedPoints(record[index_at].lanes) > fixed_point(i);
                    offset.x = later ? offset.x.lanes : Wide<Real>(2 * RADIUS_UNITS).lanes;
                    InLanes::pair(&sums, sph, own, offset,
                                  record.template get<typename InLanes::Neighbour>(neighbour_at));
                    auto reaction = record.template get<typename InLanes::Sums>(0);
                    InLanes::pair(&reaction, sph,
                                  record.template get<typename InLanes::Own>(own_at),
                                  Vec3s{-offset.x, -offset.y, -offset.z}, self);
                    record.put(0, reaction);
                });
            Sums all = total<Sums>(sums);
            Pass::meet(&all, in, Pass::begin(in, i), in->own_positions[i], i);
            deposit(i, all);
        };
        const auto flush = [&](auto record) {
            bool any = false;
            for (int field = 0; field < index_at; ++field) any |= record[field] != 0;
            if (any) deposit(index_in(record[index_at]), record.template get<Sums>(0));
        };
        tile.scatter(work.begin, lesser(work.end, in->own_starts[in->grid.cell_count]), fill, visit,
                     flush);
    }

  private:
    template <class Pass, class InLanes>
    static constexpr void check_sizes() {
        static_assert(sizeof(typename InLanes::Own) == L::count * sizeof(typename Pass::Own) &&
                          sizeof(typename InLanes::Neighbour) ==
                              L::count * sizeof(typename Pass::Neighbour) &&
                          sizeof(typename InLanes::Sums) == L::count * sizeof(typename Pass::Sums),
                      "a description's structs must hold reals alone, with no padding");
    }

    KERNEL_FUNCTION uint index_in(real field) {
        return uint(__builtin_bit_cast(fixed_point, field));
    }

    KERNEL_FUNCTION typename V::SphConstants constants_in_lanes(const PassData* in) {
        using Constants = typename S::SphConstants;
        constexpr std::size_t reals = __builtin_offsetof(Constants, mixture) / sizeof(real);
        return V::template in_lanes<typename V::SphConstants, Constants, reals>(in->sph);
    }

    // Adds up the lanes of each sum.
    template <class Sums, class Wides>
    KERNEL_FUNCTION Sums total(const Wides& wides) {
        constexpr int count = REALS_IN(Sums);
        const auto part = [&](int k) {
            return k < count ? reinterpret_cast<const Wide<Real>*>(&wides)[k].lanes
                             : typename L::Reals{};
        };
        Sums sums;
        UNROLLED for (int k = 0; k < count; k += 4) S::set_four_parts(
            PARTS_OF(sums), k, L::total(part(k), part(k + 1), part(k + 2), part(k + 3)));
        return sums;
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
