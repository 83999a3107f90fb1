// How ranks divide the springs and elements of large solids. Each point has an owner, which has all
// that pull on it, and so finds its whole elastic force. A rank moves the points that it owns,
// those that its springs and elements reach, and those that contact, the fluid or a pin can act on.
// It gets their elastic forces from their owners, and leaves the other points where they were.
#pragma once

#include "engine/model/shared_rows.hpp"

namespace springtide {

struct SolidShare {
    Model model;              // with this rank's springs and elements, and no fluid or wall samples
    std::vector<int> owners;  // of each point
    Routes sent, received;    // the points whose forces go to each rank, and come from it
    std::vector<std::uint32_t> left;  // the points that this rank does not move
};

// It is collective. There is none if the solids are so small that every rank takes them whole.
std::optional<SolidShare> share_solids(const Model& model);

}  // namespace springtide
