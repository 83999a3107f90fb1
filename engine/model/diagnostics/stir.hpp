#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// The model's particles with their positions, velocities and densities disturbed, always in the
// same way. On a lattice at rest most terms vanish or cancel: a wrong one would go unseen, and a
// slow one untimed.
Particles stirred(const Model& model);

inline void stir(Model& model) { model.particles = stirred(model); }

}  // namespace springtide
