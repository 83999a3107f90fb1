#include "studies/graph_layout/placement.hpp"

namespace springtide::layout {

Points place_parents(const Coarsening& coarse, const Points& children) {
    Points points(coarse.level.size(), Eigen::Vector3d::Zero());
    std::vector<int> counts(points.size());
    for (std::size_t child = 0; child < children.size(); ++child) {
        const std::uint32_t parent = coarse.parents[child];
        if (parent != no_node)
            points[parent] += (children[child] - points[parent]) / ++counts[parent];
    }
    return points;
}

void place_children(const Level& fine, const std::vector<std::uint32_t>& parents,
                    const Points& coarse, int dimensions, Random& random, Points& points) {
    for (std::uint32_t node = 0; node < fine.size(); ++node) {
        if (parents[node] != no_node) points[node] = coarse[parents[node]];
    }

    const Points inherited = points;
    for (std::size_t component = 0; component < fine.component_count(); ++component) {
        const std::uint32_t first = fine.components[component];
        const std::uint32_t end = fine.components[component + 1];
        const double spacing = even_spacing({inherited.data() + first, end - first}, dimensions);
        // Siblings with the same neighbours would otherwise never part.
        const double scatter =
            spacing > 0 ? 0.3 * std::min(spacing, mean_edge_length(fine, component, inherited)) : 1;
        for (std::uint32_t node = first; node < end; ++node) {
            Eigen::Vector3d pull = Eigen::Vector3d::Zero();
            double stiffness = 0;
            for (const Link& link : fine.links_of(node)) {
                pull += link.stiffness * (inherited[link.node] - inherited[node]);
                stiffness += link.stiffness;
            }
            points[node] += 0.5 * pull / stiffness;
            for (int axis = 0; axis < dimensions; ++axis)
                points[node][axis] += scatter * (random.next() - 0.5);
        }
    }
}

}  // namespace springtide::layout
