// Vectorised twins of the SPH kernels that meet every pair once. They differ from the portable
// kernels in the walk alone: see strip.hpp.
#pragma once

#include "kernels/cpu/strip.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct TunedScatter {
    SPRINGTIDE_USING_SPH(Source<Real>);

    // A scatter's records start with the reactions on the candidate and its index. They are summed
    // there, and go through the sink once for each strip and not once for each pair.
    using tick = typename K::tick;
    static constexpr int scatter_fields = 5;

    template <int Fields, class Fill, class Pair>
    static void scatter(Work work, Grid grid, const uint* starts, const uint* cells,
                        const Position* positions, Vec4* forces, SINK_PARAMETERS, Fill fill,
                        Pair law_for) {
        Strip<Real, scatter_fields + Fields, true> strip(grid, starts, {cells, positions});
        const auto start = [&](std::size_t j, auto record) {
            fill(j, record);
            record.put(0, K::zero4());
            record[4] = __builtin_bit_cast(real, tick(j));
        };
        const auto visit = [&](uint i) {
            const auto law = law_for(i);
            Vec4 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                // One that comes earlier is put out of range.
                offset.x =
                    __builtin_bit_cast(tick, real(record[4])) > i ? offset.x : 2 * RADIUS_TICKS;
                Vec4 reaction;
                sum = K::plus4(sum, law(offset, record, reaction));
                record.put(0, K::plus4(record.get(0), reaction));
            });
            K::deposit(sink, totals, forces, i, sum);
        };
        strip.scatter(work.begin, lesser(work.end, starts[grid.cell_count]), start, visit,
                      [&](auto record) {
                          const Vec4 sum = record.get(0);
                          if (sum.x != 0 || sum.y != 0 || sum.z != 0 || sum.w != 0)
                              K::deposit(sink, totals, forces,
                                         uint(__builtin_bit_cast(tick, real(record[4]))), sum);
                      });
    }

    template <bool Mixture>
    static void exchange_scatter(SPH_EXCHANGE_PARAMETERS, SINK_PARAMETERS) {
        const real half_step = sph.half_step * clock->time_step;
        const Vec3 head = *gravity;
        const auto fill = [&](std::size_t j, auto record) {
            record.put(scatter_fields, motions[j]);
            if constexpr (Mixture) {
                record[scatter_fields + 4] = fluids[tags[j].object].density;
                record[scatter_fields + 5] = fluids[tags[j].object].viscosity;
            }
        };
        scatter<Mixture ? 6 : 4>(
            work, grid, starts, cells, positions, forces, sink, totals, fill, [&](uint i) {
                return [sph, head, half_step, motion = motions[i], fluid = fluids[tags[i].object]](
                           Vec3 offset, auto record, Vec4& reaction) {
                    const Fluid other =
                        Mixture ? Fluid{record[scatter_fields + 4], record[scatter_fields + 5], 0}
                                : fluid;
                    Exchange pair = K::no_exchange();
                    K::add_exchange(&pair, offset, motion, record.get(scatter_fields),
                                    K::blend_of(sph, head, fluid, other), half_step);
                    reaction = K::exchange_on(sph, pair, -1);
                    return K::exchange_on(sph, pair, 1);
                };
            });
    }

    static void sph_exchange_scatter(SPH_EXCHANGE_PARAMETERS, SINK_PARAMETERS) {
        (sph.mixture ? exchange_scatter<true>
                     : exchange_scatter<false>)(work, grid, sph, gravity, clock, fluids, starts,
                                                keys, cells, positions, motions, tags, forces, sink,
                                                totals);
    }

    static void sph_push_scatter(SPH_PUSH_PARAMETERS, SINK_PARAMETERS) {
        const auto fill = [](std::size_t /*j*/, auto record) {
            record[scatter_fields] = record[0];
        };
        scatter<1>(work, grid, starts, cells, positions, forces, sink, totals, fill, [&](uint i) {
            return [push = sph.push, load = positions[i].w](Vec3 offset, auto record,
                                                            Vec4& reaction) {
                const Vec3 pair = K::add_push({}, offset, push * (load + record[scatter_fields]));
                reaction = K::vec4(K::scale(pair, -1), 0);
                return K::vec4(pair, 0);
            };
        });
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
