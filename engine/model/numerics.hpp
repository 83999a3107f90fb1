// The defaults that follow from a scene: sound speed, artificial viscosity, step limits and domain.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

Numerics choose_numerics(const Scene& scene, const std::vector<Region>& fluids,
                         const std::vector<WallSolid>& walls);

Bounds choose_domain(const Scene& scene, const Numerics& numerics,
                     const std::vector<Region>& fluids, const std::vector<WallSolid>& walls);

}  // namespace springtide
