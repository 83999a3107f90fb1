// Vectorised twins of the kernels of surface tension. They differ from the portable kernels in the
// walk alone: see strip.hpp.
#pragma once

#include "kernels/cpu/strip.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct TunedTension {
    SPRINGTIDE_USING_SPH(Source<Real>);

    static void sph_colour(SPH_COLOUR_PARAMETERS) {
        Strip<Real, 2> strip(grid, layer_starts, {layer_cells, layer_positions});
        const auto fill = [&](std::size_t j, auto record) {
            record[0] = walls ? layer_positions[j].w
                              : K::volume_of(fluids[tags[j].object], tags[j], motions[j].w);
            record[1] = walls ? 0 : tensions[tags[j].object];
        };
        const auto wanted = [&](uint i) { return !walls || near[cells[i]]; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const real own = tensions[tags[i].object];
            const real alike = walls ? 0 : own;
            typename K::Colour sum{K::xyz(inward[i]), K::xyz(pulls[i])};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                K::add_colour(&sum, offset, record[0], own, magnitude(record[1] - alike));
            });
            inward[i] = K::vec4(sum.alike, own);
            pulls[i] = K::vec4(sum.pull, 0);
        });
    }

    static void sph_normals(SPH_NORMALS_PARAMETERS) {
        Strip<Real, 4> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) { record.put(0, inward[j]); };
        const auto wanted = [&](uint i) { return K::exposure_of(inward[i], steepness) > 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        for (uint i = work.begin; i < end; ++i) normals[i] = K::zero4();
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const Vec4 own = inward[i];
            Vec3 sum{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                sum = K::add_normal(sum, offset, own.w, record.get(0));
            });
            normals[i] = K::vec4(K::unit(K::scale(sum, steepness)), K::exposure_of(own, steepness));
        });
    }

    static void sph_turning(SPH_TURNING_PARAMETERS) {
        Strip<Real, 5> strip(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            record.put(0, normals[j]);
            record[4] = inward[j].w;
        };
        const auto wanted = [&](uint i) { return normals[i].w != 0; };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const Vec3 own = K::xyz(normals[i]);
            const real tension = inward[i].w;
            typename K::Mean turning{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                const Vec4 other = record.get(0);
                K::add_turning(&turning, offset, own,
                               K::vec4(K::xyz(other), record[4] == tension ? other.w : 0));
            });
            turnings[i] = K::turning_of(turning, spacing);
        });
    }

    static void sph_tension(SPH_TENSION_PARAMETERS) {
        Strip<Real, 3> strip(grid, starts, {cells, positions});
        const auto wanted = [&](uint i) { return normals[i].w != 0; };
        const auto fill = [&](std::size_t j, auto record) {
            record[0] = normals[j].w;
            record[1] = normals[j].w != 0 ? turnings[j] : 0;
            record[2] = inward[j].w;
        };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        strip.walk({cells, positions}, work.begin, end, wanted, fill, [&](uint i) {
            const real tension = inward[i].w;
            typename K::Mean turning{};
            strip.neighbours(i, [&](Vec3 offset, auto record) {
                const real exposure = record[0];
                K::add_to_mean(&turning, offset, record[2] == tension ? exposure : 0, record[1]);
            });
            forces[i] = K::plus4(forces[i], K::tension_force(push, turning, normals[i], pulls[i],
                                                             K::volume_of(fluids[tags[i].object],
                                                                          tags[i], motions[i].w)));
        });
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
