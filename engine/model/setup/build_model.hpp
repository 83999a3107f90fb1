// Turns a scene into a model: it chooses the defaults, and samples the shapes.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Throws InputError for a scene that cannot be simulated.
Model build_model(SceneDefinition scene);

}  // namespace springtide
