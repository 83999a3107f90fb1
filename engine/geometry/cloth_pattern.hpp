#pragma once

#include "engine/geometry/mesh/repair.hpp"
#include "engine/geometry/shape.hpp"

namespace springtide {

// The mesh's own triangles, with the long ones divided to about the spacing. Throws InputError if
// they are much finer than it, or in 2-D.
Triangles cloth_pattern_of(const Mesh& mesh, double spacing);

}  // namespace springtide
