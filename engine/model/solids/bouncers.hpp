// The soft bodies that are free to bounce, and so have a damper for their restitution.
// docs/solid-methods.md has the law.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

struct BouncingBody {
    std::uint32_t body;
    std::vector<std::uint32_t> surface;  // its points there, in order
    double spare;                        // as spare_share gives it
    double resting_push;                 // N
};

// A damper that adds this share of a push on the way in, and takes it away on the way out, gives
// back the restitution squared of the energy.
double spare_share(const BodyDefinition& body);

std::vector<BouncingBody> bouncing_bodies(const Model& model);

}  // namespace springtide
