// Vectorised twins of the SPH kernels, for the instruction set with SPRINGTIDE_VECTOR_BITS.
// They differ from the portable kernels in the walk alone: see strip.hpp.
#include "kernels/cpu/entry.hpp"
#include "kernels/cpu/strip.hpp"
#include "kernels/cpu/tuned_coupling.hpp"
#include "kernels/cpu/tuned_solids.hpp"
#include "kernels/cpu/tuned_tension.hpp"

namespace springtide::kernels {
namespace {

template <class Real>
struct Tuned {
    SPRINGTIDE_USING_SPH(Source<Real>);

    static constexpr auto everyone = [](uint /*particle*/) { return true; };

    template <bool Mixture>
    static void exchange(SPH_EXCHANGE_PARAMETERS) {
        const real half_step = sph.half_step * clock->time_step;
        const Vec3 head = *gravity;
        Strip<Real, Mixture ? 6 : 4> strip(grid, starts, {cells, positions});
        const auto fill = [&](uint j, auto record) {
            record.put(0, motions[j]);
            if constexpr (Mixture) {
                record[4] = fluids[tags[j].object].density;
                record[5] = fluids[tags[j].object].viscosity;
            }
        };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const Vec4 motion = motions[i];
            const Fluid fluid = fluids[tags[i].object];
            Exchange sum = K::no_exchange();
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                const Fluid other = Mixture ? Fluid{record[4], record[5], 0} : fluid;
                K::add_exchange(&sum, offset, motion, record.get(0),
                                K::blend_of(sph, head, fluid, other), half_step);
            });
            forces[i] = K::plus4(forces[i], K::exchange_on(sph, sum, 1));
        });
    }

    static void sph_exchange(SPH_EXCHANGE_PARAMETERS) {
        (sph.mixture ? exchange<true> : exchange<false>)(work, grid, sph, gravity, clock, fluids,
                                                         starts, keys, cells, positions, motions,
                                                         tags, forces);
    }

    static void sph_push(SPH_PUSH_PARAMETERS) {
        Strip<Real, 1> strip(grid, starts, {cells, positions});
        const auto fill = [&](uint j, auto record) { record[0] = positions[j].w; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const real load = positions[i].w;
            Vec3 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                sum = K::add_push(sum, offset, load + record[0]);
            });
            forces[i] = K::plus4(forces[i], K::vec4(K::scale(sum, sph.push), 0));
        });
    }

    // A scatter's records start with the candidate's index and the reactions on it. They are summed
    // there, and go through the sink once for each strip and not once for each pair.
    using tick = typename K::tick;
    static constexpr int scatter_fields = 5;

    template <int Fields, class Fill, class Pair>
    static void scatter(Work work, Grid grid, const uint* starts, const uint* cells,
                        const Position* positions, Vec4* forces, SINK_PARAMETERS, Fill fill,
                        Pair law_for) {
        Strip<Real, scatter_fields + Fields> strip(grid, starts, {cells, positions});
        const auto start = [&](uint j, auto record) {
            record[0] = __builtin_bit_cast(real, tick(j));
            record.put(1, K::zero4());
            fill(j, record);
        };
        const auto visit = [&](uint i) {
            const auto law = law_for(i);
            Vec4 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                // One that comes earlier is put out of range.
                offset.x =
                    __builtin_bit_cast(tick, real(record[0])) > i ? offset.x : 2 * RADIUS_TICKS;
                Vec4 reaction;
                sum = K::plus4(sum, law(offset, record, reaction));
                record.put(1, K::plus4(record.get(1), reaction));
            });
            K::deposit(sink, totals, forces, i, sum);
        };
        strip.scatter(work.begin, lesser(work.end, starts[grid.cell_count]), start, visit,
                      [&](auto record) {
                          const Vec4 sum = record.get(1);
                          if (sum.x != 0 || sum.y != 0 || sum.z != 0 || sum.w != 0)
                              K::deposit(sink, totals, forces,
                                         uint(__builtin_bit_cast(tick, real(record[0]))), sum);
                      });
    }

    template <bool Mixture>
    static void exchange_scatter(SPH_EXCHANGE_PARAMETERS, SINK_PARAMETERS) {
        const real half_step = sph.half_step * clock->time_step;
        const Vec3 head = *gravity;
        const auto fill = [&](uint j, auto record) {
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
        const auto fill = [&](uint j, auto record) { record[scatter_fields] = positions[j].w; };
        scatter<1>(work, grid, starts, cells, positions, forces, sink, totals, fill, [&](uint i) {
            return [push = sph.push, load = positions[i].w](Vec3 offset, auto record,
                                                            Vec4& reaction) {
                const Vec3 pair = K::add_push({}, offset, push * (load + record[scatter_fields]));
                reaction = K::vec4(K::scale(pair, -1), 0);
                return K::vec4(pair, 0);
            };
        });
    }

    static void sph_wall_exchange(SPH_WALL_EXCHANGE_PARAMETERS) {
        Strip<Real, 9> strip(grid, wall_starts, {wall_cells, wall_positions});
        const auto fill = [&](uint j, auto record) {
            record.put(0, walls[j].surface);
            record.put(4, walls[j].motion);
            record[8] = wall_positions[j].w;
        };
        const auto wanted = [&](uint i) { return near[cells[i]] != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const auto own =
                K::visitor_of(sph, fluids[tags[i].object], tags[i], motions[i], clock->time_step);
            Exchange sum = K::no_exchange();
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                K::add_wall_exchange(&sum, sph, own, offset, record[8],
                                     {record.get(0), record.get(4)});
            });
            forces[i] = K::plus4(forces[i], K::exchange_on(sph, sum, 1));
        });
    }

    // A dry sample keeps its old pressure, which nothing reads.
    static void sph_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS) {
        const Vec3 head = *gravity;
        Strip<Real, 2> strip(grid, starts, {cells, positions});
        const auto fill = [&](uint j, auto record) {
            record[0] = states[j].pressure;
            record[1] = states[j].density;
        };
        strip.walk({wall_cells, wall_positions}, work.begin, work.end, everyone, fill, [&](uint i) {
            Vec3 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                sum = K::add_extrapolation(sum, head, offset, {record[0], record[1]});
            });
            wall_pressures[i] = K::wall_pressure_of(sum);
        });
    }

    static void sph_wall_push(SPH_WALL_PUSH_PARAMETERS) {
        Strip<Real, 2> strip(grid, wall_starts, {wall_cells, wall_positions});
        const auto fill = [&](uint j, auto record) {
            record[0] = wall_positions[j].w;
            record[1] = wall_pressures[j];
        };
        const auto wanted = [&](uint i) { return near[cells[i]] != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const real volume = K::volume_of(fluids[tags[i].object], tags[i], motions[i].w);
            const real pressure = positions[i].w / (volume * volume);
            Vec3 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                sum = K::add_wall_push(sum, offset, pressure, record[0], record[1]);
            });
            forces[i] = K::plus4(forces[i], K::vec4(K::scale(sum, sph.push * volume), 0));
        });
    }

    static void sph_crowding(SPH_CROWDING_PARAMETERS) {
        Strip<Real, 1> strip(grid, layer_starts, {layer_cells, layer_positions});
        const auto fill = [&](uint j, auto record) {
            record[0] = walls ? layer_positions[j].w : 1;
        };
        const auto wanted = [&](uint i) { return !walls || near[cells[i]]; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            typename K::Crowding sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                K::add_crowding(&sum, sph, offset, record[0]);
            });
            K::store_crowding(sum, away + i, centres + i, slopes + i);
        });
    }

    static void sph_shift(SPH_SHIFT_PARAMETERS) {
        const auto peak_speed = real(bits_float(clock->peak_speed));
        Strip<Real, 4> strip(grid, starts, {cells, positions});
        const auto fill = [&](uint j, auto record) { record.put(0, motions[j]); };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const typename K::Crowding crowding{away[i], centres[i], slopes[i]};
            const Vec3 shift = K::scale(K::shift_of(sph, crowding), peak_speed);
            const Vec4 motion = motions[i];
            typename K::Carried sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                K::add_carried(&sum, offset, shift,
                               K::minus(K::xyz(record.get(0)), K::xyz(motion)));
            });
            away[i] = K::vec4(shift, K::shift_compression(sph, crowding, sum, shift, motion.w));
            slopes[i] = K::vec4(
                K::shift_acceleration(sph, crowding, sum, positions[i].w / tags[i].mass), 0);
        });
    }
};

}  // namespace

template <>
Table<CpuEntry> tuned_cpu_kernels<Physics, SPRINGTIDE_VECTOR_BITS>() {
    static constexpr CpuEntry entries[] = {CPU_ENTRY(Tuned, sph_exchange),
                                           CPU_ENTRY(Tuned, sph_push),
                                           CPU_ENTRY(Tuned, sph_wall_exchange),
                                           CPU_ENTRY(Tuned, sph_wall_pressure),
                                           CPU_ENTRY(Tuned, sph_wall_push),
                                           CPU_ENTRY(Tuned, sph_crowding),
                                           CPU_ENTRY(Tuned, sph_shift),
                                           CPU_ENTRY(Tuned, sph_exchange_scatter),
                                           CPU_ENTRY(Tuned, sph_push_scatter),
                                           CPU_ENTRY(TunedSolids, gather_springs),
                                           CPU_ENTRY(TunedSolids, gather_records),
                                           CPU_ENTRY(TunedSolids, scatter_springs),
                                           CPU_ENTRY(TunedSolids, load_corners),
                                           CPU_ENTRY(TunedSolids, scatter_elements),
                                           CPU_ENTRY(TunedCoupling, sph_boundary_squeeze),
                                           CPU_ENTRY(TunedCoupling, sph_boundary_pressure),
                                           CPU_ENTRY(TunedCoupling, sph_boundary_push),
                                           CPU_ENTRY(TunedCoupling, sph_boundary_scatter),
                                           CPU_ENTRY(TunedCoupling, sph_boundary_load),
                                           CPU_ENTRY(TunedTension, sph_colour),
                                           CPU_ENTRY(TunedTension, sph_normals),
                                           CPU_ENTRY(TunedTension, sph_turning),
                                           CPU_ENTRY(TunedTension, sph_tension)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
