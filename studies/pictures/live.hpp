// Shows the renderer a simulation as it runs.
#pragma once

#include "engine/image/render/renderer.hpp"
#include "engine/model/solver.hpp"

namespace springtide {

// With the cells that a device would sort this model into.
Scenery scenery_with_grid(const Model& model);

// In single precision the state stays on the solver's device, which must be the renderer's. In
// double precision, from the reference solver, and for an optional field, it goes through the host.
void load_state(Renderer& renderer, const Model& model, Solver& solver,
                std::optional<Field> field = {});

// What every other rank does while rank 0 is in load_state(), with the coarseness of its scenery.
// Only rank 0 gets any particles.
Particles gather_state(const Model& model, Solver& solver, std::optional<Field> field,
                       double coarseness);

}  // namespace springtide
