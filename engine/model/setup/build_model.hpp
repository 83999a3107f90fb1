// Turns a scene into a model: it chooses the defaults, and samples the shapes.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Throws InputError for a scene that cannot be simulated.
// Every rank builds it together, and gets its share of the fluid.
Model build_model(SceneDefinition scene, const Ranks& ranks = Ranks::alone());

}  // namespace springtide
