// The room that a scene takes, and the domain that follows from it.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

Bounds bounds_of(const std::vector<Region>& fluids, const std::vector<WallSolid>& walls = {});
Bounds bounds_of_solids(const SceneDefinition& scene);

// Everywhere that each wall goes.
std::vector<Sweep> sweeps_of(const SceneDefinition& scene, const std::vector<WallSolid>& walls);

Bounds choose_domain(const SceneDefinition& scene, const Numerics& numerics,
                     const std::vector<Region>& fluids, const std::vector<WallSolid>& walls);

}  // namespace springtide
