// What a scene's forces and spring laws mean for its time step and its limits.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// A thousandth of the speeds that the scene suggests, m/s. It needs the particles.
double slow_speed_of(const Model& model);

// The longest step that the formulas allow in the state of `model.particles`, s.
double step_for_formulas(const Model& model);

// Completes `model.numerics`. Throws InputError if an acceleration is not finite at the start.
void choose_formula_numerics(Model& model);

}  // namespace springtide
