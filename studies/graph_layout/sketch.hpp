// A first drawing from graph distances alone, with no twist for the forces to get caught in.
#pragma once

#include "studies/graph_layout/forces.hpp"
#include "studies/graph_layout/random.hpp"

namespace springtide::layout {

// Pivot multidimensional scaling of each component (Brandes and Pich, 2006). It has the
// large shape right, but nodes that no pivot tells apart coincide.
Points sketch(const Level& level, int dimensions, Random& random);

}  // namespace springtide::layout
