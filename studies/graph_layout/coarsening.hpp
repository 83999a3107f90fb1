// Makes a graph about a quarter of the size, with the same shape.
#pragma once

#include "studies/graph_layout/level.hpp"
#include "studies/graph_layout/random.hpp"

namespace springtide::layout {

struct Coarsening {
    Level level;
    std::vector<std::uint32_t> parents;  // of the finer level's nodes
};

// A component that is small enough already is left out, and its nodes' parents are no_node. So
// the coarsest level is empty.
Coarsening coarsen(const Level& fine, Random& random);

}  // namespace springtide::layout
