// The grid that a model needs.
#pragma once

#include "engine/model/contact/soft_surfaces.hpp"
#include "engine/model/model.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {

inline GridRequest grid_for(const Model& model) {
    return {.domain = model.numerics.solid.grid_box.value_or(model.domain),
            .periodic = model.scene.simulation.periodic,
            .radius = model.numerics.search_radius,
            .spacing = model.scene.simulation.spacing,
            .particles = model.particle_count() + model.wall_particle_count(),
            .place = model.scene.simulation.place,
            .coarse = model.scene.fluids.empty(),
            // Contact between soft bodies sorts their faces on the whole grid.
            .parts = soft_bodies_can_touch(model.scene) ? 1 : model.ranks->count()};
}

}  // namespace springtide
