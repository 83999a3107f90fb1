// The part of the particle store that holds the points of bodies and networks, in order of id.
#pragma once

#include "engine/model/model.hpp"
#include "engine/step/accumulator.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {

template <class Real>
struct SolidPoints {
    using K = kernels::Source<Real>;

    SolidPoints(const Kernels<Real>& kernels, std::size_t count, bool in_fluid)
        : homes(kernels.device, count),
          positions(kernels.device, count),
          motions(kernels.device, count),
          tags(kernels.device, count),
          forces(kernels, count),
          fluid_loads(kernels.device, in_fluid ? count : 0),
          mean_motions(kernels.device, fluid_loads.size()),
          load_changes(kernels.device, fluid_loads.size()) {
        fluid_loads.clear();
    }

    [[nodiscard]] std::size_t size() const { return tags.size(); }

    // The velocities that the fluid meets in a step.
    [[nodiscard]] const Buffer<typename K::Vec4>& step_motions() const {
        return in_substeps ? mean_motions : motions;
    }

    // A point that the state lacks is lost.
    void load(const Model& model, const GridLayout<Real>& layout, const Particles& state) {
        const Structure& structure = *model.structure;
        std::vector<typename K::Home> new_homes(size());
        std::vector<typename K::Position> new_positions(size());
        std::vector<typename K::Vec4> new_motions(size());
        std::vector<typename K::Tag> new_tags(size());
        for (std::uint32_t i = 0; i < size(); ++i)
            new_tags[i] = {Real(structure.mass[i]), structure.short_id(i), 0};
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
    // These are empty with no fluid, and kernels/coupling/substeps.h fills the last two.
    Buffer<typename K::Vec4> fluid_loads, mean_motions, load_changes;
    // Where ranks divide the solids, no rank's clock has counted all the points that are lost.
    std::optional<std::uint32_t> lost_on_all;
    bool in_substeps = false;  // throughout the present batch
    bool in_patches = false;   // Their elements are ready to coast.
};

}  // namespace springtide
