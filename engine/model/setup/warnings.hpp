// Likely mistakes in a scene that can still be simulated.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// One for each mesh that seems to be in millimetres. They also explain why a scene is refused.
std::vector<std::string> doubts_about_units(const SceneDefinition& scene);

// The model must be complete.
void add_warnings(Model& model, const std::vector<Region>& fluids);

}  // namespace springtide
