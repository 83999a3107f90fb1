// What lets the fluid keep its own step among solids. docs/coupling-methods.md has the rules.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Sets `substeps` and `borrowing`, once the rest of the numerics is chosen.
void choose_coupled_steps(const Model& model, Numerics& numerics);

}  // namespace springtide
