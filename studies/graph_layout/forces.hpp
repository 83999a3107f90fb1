// The forces of a drawing. Lengths are in units of a typical edge.
#pragma once

#include <Eigen/Core>

#include "studies/graph_layout/level.hpp"

namespace springtide::layout {

using Points = std::vector<Eigen::Vector3d>;

// Of the spring between two nodes. It is longer where they stand for more of the graph.
double rest_length(const Level& level, std::uint32_t a, std::uint32_t b);

// Unit charges d apart repel with d (far + near / s) / s, where s = d² + softening.
struct Repulsion {
    double far = 0;
    double near = 0;
    double softening = 0;
    double radius = 0;  // No node is further than this from the origin.
};

// Centres each component on the origin, scales it to about the size at which its springs balance
// its repulsion, and gives that repulsion. A few steps could not do this for a large graph.
std::vector<Repulsion> balance(const Level& level, int dimensions, Points& points);

double mean_edge_length(const Level& level, std::size_t component, const Points& points);

Eigen::Vector3d centre_of(std::span<const Eigen::Vector3d> points);

// About how far apart nodes would be if they were spread evenly over the room that they take.
double even_spacing(std::span<const Eigen::Vector3d> points, int dimensions);

}  // namespace springtide::layout
