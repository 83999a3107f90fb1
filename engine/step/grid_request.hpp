// The grid that a model needs.
#pragma once

#include "engine/model/model.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {

inline GridRequest grid_for(const Model& model) {
    return {.domain = model.numerics.solid.grid_box.value_or(model.domain),
            .periodic = model.scene.simulation.periodic,
            .radius = model.numerics.search_radius,
            .spacing = model.scene.simulation.spacing,
            .particles = model.particles.size() + model.walls.size(),
            .place = model.scene.simulation.place,
            .coarse = model.scene.fluids.empty()};
}

}  // namespace springtide
