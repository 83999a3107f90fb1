#include "studies/graph_layout/level.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace springtide::layout {
namespace {

// Weights can span many powers of ten, and a drawing cannot.
constexpr float weight_range = 8;

float median_weight(const Graph& graph) {
    if (!graph.weighted || graph.edges.empty()) return 1;
    std::vector<float> weights;
    weights.reserve(graph.edges.size());
    for (const Edge& edge : graph.edges) weights.push_back(edge.weight);
    const auto middle = weights.begin() + std::ptrdiff_t(weights.size() / 2);
    std::nth_element(weights.begin(), middle, weights.end());
    return *middle;
}

// In the graph's own numbering, and with no components or charges yet.
Level link_ends(const Graph& graph) {
    Level level;
    level.firsts.assign(graph.names.size() + 1, 0);
    for (const Edge& edge : graph.edges) {
        ++level.firsts[edge.a];
        ++level.firsts[edge.b];
    }
    // Filling each node's links from their end leaves their start behind.
    std::inclusive_scan(level.firsts.begin(), level.firsts.end(), level.firsts.begin());
    level.links.resize(level.firsts.back());
    const float median = median_weight(graph);
    for (auto edge = graph.edges.rbegin(); edge != graph.edges.rend(); ++edge) {
        const float stiffness = std::clamp(edge->weight / median, 1 / weight_range, weight_range);
        level.links[--level.firsts[edge->a]] = {edge->b, stiffness};
        level.links[--level.firsts[edge->b]] = {edge->a, stiffness};
    }
    return level;
}

}  // namespace

FinestLevel finest_level(const Graph& graph) {
    const Level given = link_ends(graph);
    Level level;
    level.links.reserve(given.links.size());
    std::vector<std::uint32_t> originals;
    std::vector<std::uint32_t> numbers(graph.names.size(), no_node);
    const auto number_of = [&](std::uint32_t original) {
        if (numbers[original] == no_node) {
            numbers[original] = std::uint32_t(originals.size());
            originals.push_back(original);
        }
        return numbers[original];
    };
    for (std::uint32_t root = 0; root < numbers.size(); ++root) {
        if (numbers[root] != no_node || given.links_of(root).empty()) continue;
        for (std::uint32_t node = number_of(root); node < originals.size(); ++node) {
            for (const Link& link : given.links_of(originals[node]))
                level.links.push_back({number_of(link.node), link.stiffness});
            level.firsts.push_back(std::uint32_t(level.links.size()));
        }
        level.components.push_back(std::uint32_t(originals.size()));
    }
    level.charges.assign(level.size(), 1);
    normalise(level);
    return {std::move(level), std::move(originals)};
}

// A grade is a float's exponent and the first three bits of its fraction.
std::uint32_t grade_of(float stiffness) {
    return (std::bit_cast<std::uint32_t>(stiffness) + (1U << 19U)) >> 20U;
}

float stiffness_of(std::uint32_t grade) { return std::bit_cast<float>(grade << 20U); }

void normalise(Level& level) {
    for (std::size_t component = 0; component < level.component_count(); ++component) {
        const std::uint32_t first = level.components[component];
        const std::uint32_t end = level.components[component + 1];
        const std::span charges(level.charges.data() + first, end - first);
        const double charge = std::accumulate(charges.begin(), charges.end(), 0.0);
        for (float& one : charges) one *= float(double(charges.size()) / charge);

        const std::span links(level.links.data() + level.firsts[first],
                              level.links.data() + level.firsts[end]);
        double stiffness = 0;
        for (const Link& link : links) stiffness += link.stiffness;
        const auto scale = float(double(links.size()) / stiffness);
        for (Link& link : links) link.stiffness = stiffness_of(grade_of(link.stiffness * scale));
    }
}

}  // namespace springtide::layout
