// Carries a drawing between the levels of the hierarchy.
#pragma once

#include "studies/graph_layout/coarsening.hpp"
#include "studies/graph_layout/forces.hpp"

namespace springtide::layout {

// Each coarse node, at the centre of its children.
Points place_parents(const Coarsening& coarse, const Points& children);

// Moves each fine node to its parent, if it has one. Then draws it towards its neighbours, and
// scatters it a little.
void place_children(const Level& fine, const std::vector<std::uint32_t>& parents,
                    const Points& coarse, int dimensions, Random& random, Points& points);

}  // namespace springtide::layout
