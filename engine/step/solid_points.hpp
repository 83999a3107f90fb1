// The part of the particle store that holds the points of bodies and networks, in order of id.
#pragma once

#include "engine/model/model.hpp"
#include "engine/step/accumulator.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {

template <class Real>
struct SolidPoints {
    using K = kernels::Source<Real>;

    SolidPoints(const Kernels<Real>& kernels, std::size_t count)
        : homes(kernels.device, count),
          positions(kernels.device, count),
          motions(kernels.device, count),
          tags(kernels.device, count),
          forces(kernels, count) {}

    [[nodiscard]] std::size_t size() const { return tags.size(); }

    // A point that the state lacks is lost.
    void load(const Model& model, const GridLayout<Real>& layout, const Particles& state) {
        const Structure& structure = *model.structure;
        std::vector<typename K::Home> new_homes(size());
        std::vector<typename K::Position> new_positions(size());
        std::vector<typename K::Vec4> new_motions(size());
        std::vector<typename K::Tag> new_tags(size());
        for (std::uint32_t i = 0; i < size(); ++i)
            new_tags[i] = {Real(structure.mass[i]), structure.first_id + i, 0};
        for (std::size_t row = model.fluid_count(state); row < state.size(); ++row) {
            const std::size_t i = state.id[row] - structure.first_id;
            std::tie(new_homes[i], new_positions[i]) = layout.home_of(state.position[row]);
            new_positions[i].w = 1;
            new_motions[i] =
                K::vec4(to_vec3<Real>(state.velocity[row]), structure.is_free(i) ? 1 : 0);
            new_tags[i].object = state.object[row];
        }
        homes.upload(new_homes);
        positions.upload(new_positions);
        motions.upload(new_motions);
        tags.upload(new_tags);
    }

    Buffer<typename K::Home> homes;
    Buffer<typename K::Position> positions;
    Buffer<typename K::Vec4> motions;
    Buffer<typename K::Tag> tags;
    Accumulator<Real> forces;
};

}  // namespace springtide
