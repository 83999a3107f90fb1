// Networks that are made by a rule, and not listed.
#pragma once

#include "engine/scene/scene.hpp"

namespace springtide {

// About what a network takes on the host while it is set up.
constexpr double network_bytes(double points, double springs) {
    return 400 * points + 70 * springs;
}

// Grows a network with hubs by preferential attachment: each new point, placed at random in the
// box, is joined to `links` earlier ones, chosen in proportion to the springs that they already
// have.
void grow_hubs(NetworkDefinition& network, std::uint32_t points, std::uint32_t links,
               const Box& box, std::uint32_t seed);

}  // namespace springtide
