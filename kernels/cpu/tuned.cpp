// Vectorised twins of the SPH kernels, for the instruction set with SPRINGTIDE_VECTOR_BITS.
// They differ from the portable kernels in the walk alone: see strip.hpp.
#include "kernels/cpu/entry.hpp"
#include "kernels/cpu/strip.hpp"
#include "kernels/cpu/tuned_coupling.hpp"
#include "kernels/cpu/tuned_scatter.hpp"
#include "kernels/cpu/tuned_solids.hpp"
#include "kernels/cpu/tuned_tension.hpp"

namespace springtide::kernels {
namespace {

template <class Real>
struct Tuned {
    SPRINGTIDE_USING_SPH(Source<Real>);

    using V = LaneLaws<Real>;
    using Vec3s = typename V::Vec3;

    KERNEL_FUNCTION typename V::SphConstants in_lanes(SphConstants sph) {
        constexpr std::size_t reals = __builtin_offsetof(SphConstants, mixture) / sizeof(real);
        return V::template in_lanes<typename V::SphConstants, SphConstants, reals>(sph);
    }

    static constexpr auto everyone = [](uint /*particle*/) { return true; };

    // It shows which pairs the walk finds.
    static void list_neighbours(Work work, Grid grid, const uint* starts, const uint* /*keys*/,
                                const uint* cells, const Position* positions, const Tag* tags,
                                uint capacity, uint* counts, uint* lists) {
        using tick = typename K::tick;
        Strip<Real, 1> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            record[0] = __builtin_bit_cast(real, tick(tags[j].id));
        };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const uint own = tags[i].id;
            uint count = 0;
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                const auto id = uint(__builtin_bit_cast(tick, real(record[0])));
                if (id == own || K::dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) return;
                if (count < capacity) lists[own * capacity + count] = id;
                ++count;
            });
            counts[own] = count;
        });
    }

    template <bool Mixture>
    static void exchange(SPH_EXCHANGE_PARAMETERS) {
        const real half_step = sph.half_step * clock->time_step;
        const Vec3 head = *gravity;
        const auto alike = K::blend_of(sph, head, fluids[0], fluids[0]);
        Strip<Real, Mixture ? 6 : 4> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            record.put(0, motions[j]);
            if constexpr (Mixture) {
                record[4] = fluids[tags[j].object].density;
                record[5] = fluids[tags[j].object].viscosity;
            }
        };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const auto motion = V::template in_lanes<typename V::Vec4>(motions[i]);
            const Fluid fluid = fluids[tags[i].object];
            auto blend = V::template in_lanes<typename V::Blend>(alike);
            auto sum = V::no_exchange();
            strip.neighbours_in_lanes(i, [&](Vec3s offset, auto record) {
                if constexpr (Mixture) {
                    blend =
                        V::blend_of(in_lanes(sph), {head.x, head.y, head.z},
                                    {fluid.density, fluid.viscosity, 0}, {record[4], record[5], 0});
                }
                V::add_exchange(&sum, offset, motion, record.get(0), blend, half_step);
            });
            forces[i] = K::plus4(forces[i], V::total(V::exchange_on(in_lanes(sph), sum, 1)));
        });
    }

    static void sph_exchange(SPH_EXCHANGE_PARAMETERS) {
        (sph.mixture ? exchange<true> : exchange<false>)(work, grid, sph, gravity, clock, fluids,
                                                         starts, keys, cells, positions, motions,
                                                         tags, forces);
    }

    static void sph_push(SPH_PUSH_PARAMETERS) {
        Strip<Real, 1> strip(grid, starts, {cells, positions});
        const auto fill = [](std::size_t /*j*/, auto /*record*/) {};
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const real load = positions[i].w;
            Vec3s sum{};
            strip.neighbours_in_lanes(i, [&](Vec3s offset, auto record) {
                sum = V::add_push(sum, offset, load + record[0]);
            });
            forces[i] = K::plus4(forces[i], V::total(V::vec4(V::scale(sum, sph.push), 0)));
        });
    }

    static void sph_wall_exchange(SPH_WALL_EXCHANGE_PARAMETERS) {
        Strip<Real, 9> strip(grid, wall_starts, {wall_cells, wall_positions});
        const auto fill = [&](std::size_t j, auto record) {
            record.put(1, walls[j].surface);
            record.put(5, walls[j].motion);
        };
        const auto wanted = [&](uint i) { return near[cells[i]] != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const auto own = V::template in_lanes<typename V::WallVisitor>(
                K::visitor_of(sph, fluids[tags[i].object], tags[i], motions[i], clock->time_step));
            auto sum = V::no_exchange();
            strip.neighbours_in_lanes(i, [&](Vec3s offset, auto record) {
                V::add_wall_exchange(&sum, in_lanes(sph), own, offset, record[0],
                                     {record.get(1), record.get(5)});
            });
            forces[i] = K::plus4(forces[i], V::total(V::exchange_on(in_lanes(sph), sum, 1)));
        });
    }

    // A dry sample keeps its old pressure, which nothing reads.
    static void sph_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS) {
        const Vec3 head = *gravity;
        Strip<Real, 2> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            record[0] = states[j].pressure;
            record[1] = states[j].density;
        };
        strip.walk({wall_cells, wall_positions}, work.begin, work.end, everyone, fill, [&](uint i) {
            Vec3s sum{};
            strip.neighbours_in_lanes(i, [&](Vec3s offset, auto record) {
                sum = V::add_extrapolation(sum, {head.x, head.y, head.z}, offset,
                                           {record[0], record[1]});
            });
            wall_pressures[i] = K::wall_pressure_of(K::xyz(V::total(V::vec4(sum, 0))));
        });
    }

    static void sph_wall_push(SPH_WALL_PUSH_PARAMETERS) {
        Strip<Real, 2> strip(grid, wall_starts, {wall_cells, wall_positions});
        const auto fill = [&](std::size_t j, auto record) { record[1] = wall_pressures[j]; };
        const auto wanted = [&](uint i) { return near[cells[i]] != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const real volume = K::volume_of(fluids[tags[i].object], tags[i], motions[i].w);
            const real pressure = positions[i].w / (volume * volume);
            Vec3s sum{};
            strip.neighbours_in_lanes(i, [&](Vec3s offset, auto record) {
                sum = V::add_wall_push(sum, offset, pressure, record[0], record[1]);
            });
            forces[i] = K::plus4(forces[i], V::total(V::vec4(V::scale(sum, sph.push * volume), 0)));
        });
    }

    static void sph_crowding(SPH_CROWDING_PARAMETERS) {
        Strip<Real, 1> strip(grid, layer_starts, {layer_cells, layer_positions});
        const auto fill = [&](std::size_t /*j*/, auto record) {
            record[0] = walls ? record[0] : 1;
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
        const auto fill = [&](std::size_t j, auto record) { record.put(0, motions[j]); };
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
    static constexpr CpuEntry entries[] = {CPU_ENTRY(Tuned, list_neighbours),
                                           CPU_ENTRY(Tuned, sph_exchange),
                                           CPU_ENTRY(Tuned, sph_push),
                                           CPU_ENTRY(Tuned, sph_wall_exchange),
                                           CPU_ENTRY(Tuned, sph_wall_pressure),
                                           CPU_ENTRY(Tuned, sph_wall_push),
                                           CPU_ENTRY(Tuned, sph_crowding),
                                           CPU_ENTRY(Tuned, sph_shift),
                                           CPU_ENTRY(TunedScatter, sph_exchange_scatter),
                                           CPU_ENTRY(TunedScatter, sph_push_scatter),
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
