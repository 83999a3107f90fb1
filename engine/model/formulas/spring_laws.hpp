// Springs whose tension is a formula.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Gives their materials the law, and as stiffness and damping its slopes at the start. All that is
// planned for linear springs then holds for them too. Throws InputError if a tension is not finite.
void give_springs_their_laws(Model& model, Structure& structure);

// The work that would bring each back slowly to its rest length, under its law at time 0. J
double energy_under_laws(const Model& model, const Particles& state);

}  // namespace springtide
