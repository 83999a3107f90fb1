// Vectorised twins of the SPH gathers, for the instruction set with SPRINGTIDE_VECTOR_BITS.
// They differ from the portable kernels in the walk alone: see strip.hpp.
#include "kernels/cpu/entry.hpp"
#include "kernels/cpu/strip.hpp"

namespace springtide::kernels {
namespace {

template <class Real>
struct Tuned {
    SPRINGTIDE_USING_SPH(Source<Real>);

    static constexpr auto everyone = [](uint /*particle*/) { return true; };

    template <class Record>
    KERNEL_FUNCTION void put(Record record, int field, Vec4 value) {
        record[field] = value.x;
        record[field + 1] = value.y;
        record[field + 2] = value.z;
        record[field + 3] = value.w;
    }

    template <class Record>
    KERNEL_FUNCTION Vec4 get(Record record, int field) {
        return {record[field], record[field + 1], record[field + 2], record[field + 3]};
    }

    template <bool Mixture>
    static void exchange(SPH_EXCHANGE_PARAMETERS) {
        const real half_step = sph.half_step * clock->time_step;
        Strip<Real, Mixture ? 6 : 4> strip(grid, starts, {cells, positions});
        const auto fill = [&](uint j, auto record) {
            put(record, 0, motions[j]);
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
                K::add_exchange(&sum, offset, motion, get(record, 0),
                                K::blend_of(sph, fluid, other), half_step);
            });
            forces[i] = K::plus4(forces[i], K::exchange_on(sph, sum, 1));
        });
    }

    static void sph_exchange(SPH_EXCHANGE_PARAMETERS) {
        (sph.mixture ? exchange<true> : exchange<false>)(work, grid, sph, clock, fluids, starts,
                                                         keys, cells, positions, motions, tags,
                                                         forces);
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

    static void sph_wall_exchange(SPH_WALL_EXCHANGE_PARAMETERS) {
        Strip<Real, 9> strip(grid, wall_starts, {wall_cells, wall_positions});
        const auto fill = [&](uint j, auto record) {
            put(record, 0, walls[j].surface);
            put(record, 4, walls[j].motion);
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
                                     {get(record, 0), get(record, 4)});
            });
            forces[i] = K::plus4(forces[i], K::exchange_on(sph, sum, 1));
        });
    }

    // A dry sample keeps its old pressure, which nothing reads.
    static void sph_wall_pressure(SPH_WALL_PRESSURE_PARAMETERS) {
        Strip<Real, 2> strip(grid, starts, {cells, positions});
        const auto fill = [&](uint j, auto record) {
            record[0] = states[j].pressure;
            record[1] = states[j].density;
        };
        strip.walk({wall_cells, wall_positions}, work.begin, work.end, everyone, fill, [&](uint i) {
            Vec3 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                sum = K::add_extrapolation(sum, sph, offset, {record[0], record[1]});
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
            away[i] = K::plus4(away[i], sum.away);
            centres[i] = K::plus4(centres[i], sum.centre);
        });
    }
};

}  // namespace

template <>
Table<CpuEntry> tuned_cpu_kernels<SPRINGTIDE_VECTOR_BITS>() {
    static constexpr CpuEntry entries[] = {
        CPU_ENTRY(Tuned, sph_exchange),      CPU_ENTRY(Tuned, sph_push),
        CPU_ENTRY(Tuned, sph_wall_exchange), CPU_ENTRY(Tuned, sph_wall_pressure),
        CPU_ENTRY(Tuned, sph_wall_push),     CPU_ENTRY(Tuned, sph_crowding)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
