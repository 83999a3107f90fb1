// Sets the drawings of a graph's components side by side.
#pragma once

#include "studies/graph_layout/forces.hpp"

namespace springtide::layout {

// The place of each of the graph's nodes, those with no edge too. Each component lies with its
// long side along x and its thinnest along z, and is scaled so that its nodes are about 1 apart.
// The whole is centred on the origin.
Points pack_components(const FinestLevel& finest, Points points, std::size_t nodes, int dimensions);

}  // namespace springtide::layout
