// Turns a model's shapes into particles.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Fills `model.walls`.
void sample_walls(Model& model);

bool in_a_container(const Model& model, const Vector& point);

// Where a lattice happens to graze a wall, its points step back out of the range of wall contact.
Vector clear_of_walls(const Model& model, Vector point);

// Fills `model.particles`, at rest density, and the volumes.
void sample_fluids(Model& model, const std::vector<Region>& fluids);

// Compresses the fluid that rests on something, so that it carries its own weight. Fluid that
// hangs under suction may also change the kind of shifting.
void balance_fluids(Model& model, const std::vector<Region>& fluids);

}  // namespace springtide
