// Likely mistakes in a scene that can still be simulated.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// The model must be complete.
void add_warnings(Model& model, const std::vector<Region>& fluids);

}  // namespace springtide
