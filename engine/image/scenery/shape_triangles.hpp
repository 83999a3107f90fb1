// Turns the shapes of walls and rigid bodies into triangles.
#pragma once

#include "engine/image/scenery/scenery.hpp"

namespace springtide {

// Adds the vertices and triangles of one of the scenery's parts, and a container's edges.
void add_shape(const Region& region, std::size_t part, Scenery& scenery);

}  // namespace springtide
