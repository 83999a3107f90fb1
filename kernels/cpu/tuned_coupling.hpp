// Vectorised twins of the kernels that couple fluid to the moving boundary. They differ from the
// portable kernels in the walk alone: see strip.hpp.
#pragma once

#include "kernels/cpu/strip.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct TunedCoupling {
    SPRINGTIDE_USING_SPH(Source<Real>);
    using BoundaryConstants = typename K::BoundaryConstants;
    using BoundarySample = typename K::BoundarySample;
    using Bather = typename K::Bather;

    static void sph_boundary_squeeze(SPH_BOUNDARY_SQUEEZE_PARAMETERS) {
        const real half_step = sph.half_step * clock->time_step;
        Strip<Real, 4> strip(grid, layer_starts, {layer_cells, layer_positions});
        const auto fill = [&](std::size_t s, auto record) {
            record.put(0, K::vec4(K::xyz(layer_motions[s]), layer_positions[s].w));
        };
        const auto wanted = [&](uint i) { return near[cells[i]] != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const Vec3 velocity = K::xyz(motions[i]);
            real sum = 0;
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                sum = K::add_boundary_squeeze(sum, offset, record[3],
                                              K::minus(K::xyz(record.get(0)), velocity), half_step);
            });
            forces[i].w += sum / K::size_of(fluids[tags[i].object], tags[i]);
        });
    }

    // A dry sample is left at zero.
    static void sph_boundary_pressure(SPH_BOUNDARY_PRESSURE_PARAMETERS) {
        Strip<Real, 2> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            record[0] = states[j].pressure;
            record[1] = states[j].density;
        };
        const uint end = lesser(work.end, layer_starts[grid.cell_count]);
        strip.walk(
            {layer_cells, layer_positions}, work.begin, end, [](uint /*sample*/) { return true; },
            fill,
            [&](uint s) {
                const Vec3 felt = K::plus(*gravity, K::xyz(samples[s].head));
                Vec3 sum{};
                strip.neighbours(s, [&](Vec3 offset, auto record) {
                    sum = K::add_extrapolation(sum, felt, offset, {record[0], record[1]});
                });
                pressures[layer_tags[s].id] = samples[s].head.w = K::wall_pressure_of(sum);
            });
    }

    // Runs `walk` with constants in which the compiler knows whether there are sheets.
    template <class Walk>
    KERNEL_FUNCTION void with_known_sheets(BoundaryConstants boundary, Walk walk) {
        const auto known = [boundary](auto sheets) {
            return [boundary] {
                BoundaryConstants fixed = boundary;
                fixed.sheets = decltype(sheets)::value;
                return fixed;
            };
        };
        if (boundary.sheets) return walk(known(std::true_type()));
        walk(known(std::false_type()));
    }

    // To scatter, each pair's force is kept beside its sample, and what is not zero goes to the
    // sink.
    template <bool Scatter, class React>
    static void push_off(SPH_BOUNDARY_PUSH_PARAMETERS, React react) {
        const Vec3 head = *gravity;
        Strip<Real, Scatter ? 18 : 14> strip(grid, layer_starts, {layer_cells, layer_positions});
        const auto fill = [&](std::size_t s, auto record) {
            record.put(0, layer_motions[s]);
            record.put(4, samples[s].wall.surface);
            record.put(8, samples[s].wall.motion);
            record[12] = layer_positions[s].w;
            record[13] = samples[s].head.w;
            if constexpr (Scatter)
                record.put(14, Vec4{0, 0, 0, __builtin_bit_cast(real, typename K::tick(s))});
        };
        const auto wanted = [&](uint i) { return near[cells[i]] != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const Bather own = K::bather_of(fluids[tags[i].object], tags[i], motions[i], states[i]);
            with_known_sheets(boundary, [&](auto constants) {
                Vec3 sum{};
                strip.neighbours(i, [&](Vec3 offset, auto record) {
                    const Vec3 pair = K::boundary_force(sph, head, constants(), own, offset,
                                                        record[12], record.get(0),
                                                        {record.get(4), record.get(8)}, record[13]);
                    sum = K::plus(sum, pair);
                    if constexpr (Scatter) {
                        record[14] = pair.x;
                        record[15] = pair.y;
                        record[16] = pair.z;
                    }
                });
                forces[i] = K::plus4(forces[i], K::vec4(sum, 0));
            });
            if constexpr (Scatter) {
                strip.neighbours(i, [&](Vec3 /*offset*/, auto record) {
                    const Vec3 pair = K::xyz(record.get(14));
                    if (pair.x != 0 || pair.y != 0 || pair.z != 0)
                        react(uint(__builtin_bit_cast(typename K::tick, record[17])), pair);
                });
            }
        });
    }

    static void sph_boundary_push(SPH_BOUNDARY_PUSH_PARAMETERS) {
        push_off<false>(SPH_BOUNDARY_PUSH_ARGUMENTS, nullptr);
    }

    static void sph_boundary_scatter(SPH_BOUNDARY_PUSH_PARAMETERS, uint first_id, Vec4* loads,
                                     SINK_PARAMETERS) {
        push_off<true>(SPH_BOUNDARY_PUSH_ARGUMENTS, [&](uint s, Vec3 pair) {
            if (layer_tags[s].id >= first_id)
                K::deposit(sink, totals, loads, layer_tags[s].id, K::vec4(K::scale(pair, -1), 0));
        });
    }

    static void sph_boundary_load(SPH_BOUNDARY_LOAD_PARAMETERS) {
        const Vec3 head = *gravity;
        Strip<Real, 9> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            const Bather other =
                K::bather_of(fluids[tags[j].object], tags[j], motions[j], states[j]);
            record.put(0, other.motion);
            record.put(4, Vec4{other.volume, other.mass, other.density, other.viscosity});
            record[8] = other.inverse_size;
        };
        const auto wanted = [&](uint s) { return layer_tags[s].id >= first_id; };
        const uint end = lesser(work.end, layer_starts[grid.cell_count]);
        strip.walk({layer_cells, layer_positions}, work.begin, end, wanted, fill, [&](uint s) {
            const BoundarySample sample = samples[s];
            const Vec4 motion = layer_motions[s];
            const real volume = layer_positions[s].w;
            with_known_sheets(boundary, [&](auto constants) {
                Vec3 sum{};
                strip.neighbours(s, [&](Vec3 offset, auto record) {
                    const Bather other{record.get(0), record[4], record[5],
                                       record[6],     record[7], record[8]};
                    sum = K::minus(
                        sum, K::boundary_force(sph, head, constants(), other, K::scale(offset, -1),
                                               volume, motion, sample.wall, sample.head.w));
                });
                loads[layer_tags[s].id] = K::vec4(sum, 0);
            });
        });
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
