#include "studies/graph_layout/forces.hpp"

#include <cmath>

namespace springtide::layout {
namespace {

// The repulsion stretches the springs to about twice this. Slacker ones let a mesh buckle.
constexpr double slack_length = 0.5;

// A drawing that starts too large shrinks smoothly, but one that starts too small crumples.
constexpr double oversize = 1.2;

Repulsion balance_component(const Level& level, std::uint32_t first, std::uint32_t end,
                            int dimensions, Points& all) {
    // Sums over the links of stiffness times length², length times rest length, and 1.
    double stretched = 0;
    double rested = 0;
    double stiffness = 0;
    double charge = 0;
    double own_charge = 0;
    for (std::uint32_t node = first; node < end; ++node) {
        charge += level.charges[node];
        own_charge += double(level.charges[node]) * level.charges[node];
        for (const Link& link : level.links_of(node)) {
            if (link.node < node) continue;
            const double length = (all[link.node] - all[node]).norm();
            stretched += link.stiffness * length * length;
            rested += link.stiffness * length * rest_length(level, node, link.node);
            stiffness += link.stiffness;
        }
    }
    // The virial theorem: at rest, the sum of tension times length over the springs equals that of
    // force times distance over all pairs. With a force of 1 / distance, that is known in advance.
    const double virial = stiffness * (1 - slack_length);
    const double pairs = (charge * charge - own_charge) / 2;
    const double scale =
        oversize * (rested + std::sqrt(rested * rested + 4 * stretched * virial)) / (2 * stretched);

    const std::span points(all.data() + first, end - first);
    const Eigen::Vector3d centre = centre_of(points);
    double radius = 0;
    for (Eigen::Vector3d& point : points) {
        point = (point - centre) * scale;
        radius = std::max(radius, point.squaredNorm());
    }
    // The near force keeps nodes off each other, and is no stiffer than the springs around them.
    const double spacing = std::min(even_spacing(points, dimensions), 1.0);
    return {.far = virial / pairs,
            .near = 0.07 * stiffness / charge * std::pow(spacing, 4),
            .softening = 0.25 * spacing * spacing,
            .radius = std::sqrt(radius)};
}

}  // namespace

double rest_length(const Level& level, std::uint32_t a, std::uint32_t b) {
    return slack_length *
           (std::sqrt(double(level.charges[a])) + std::sqrt(double(level.charges[b]))) / 2;
}

std::vector<Repulsion> balance(const Level& level, int dimensions, Points& points) {
    std::vector<Repulsion> repulsions(level.component_count());
    for (std::size_t component = 0; component < repulsions.size(); ++component) {
        repulsions[component] =
            balance_component(level, level.components[component], level.components[component + 1],
                              dimensions, points);
    }
    return repulsions;
}

double mean_edge_length(const Level& level, std::size_t component, const Points& points) {
    const std::uint32_t first = level.components[component];
    const std::uint32_t end = level.components[component + 1];
    double length = 0;
    for (std::uint32_t node = first; node < end; ++node) {
        for (const Link& link : level.links_of(node))
            length += (points[link.node] - points[node]).norm();
    }
    return length / (level.firsts[end] - level.firsts[first]);
}

Eigen::Vector3d centre_of(std::span<const Eigen::Vector3d> points) {
    Eigen::Vector3d sum = Eigen::Vector3d::Zero();
    for (const Eigen::Vector3d& point : points) sum += point;
    return sum / double(points.size());
}

double even_spacing(std::span<const Eigen::Vector3d> points, int dimensions) {
    const Eigen::Vector3d centre = centre_of(points);
    double distance = 0;
    for (const Eigen::Vector3d& point : points) distance += (point - centre).norm();
    // A square or cube is about 2.5 times as wide as its points' mean distance from its centre.
    const auto count = double(points.size());
    return 2.5 * distance / count / std::pow(count, 1.0 / dimensions);
}

}  // namespace springtide::layout
