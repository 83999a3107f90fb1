// A graph as the layout works on it: one level of a hierarchy of ever coarser graphs.
#pragma once

#include <limits>
#include <span>

#include "engine/io/graph/graph_file.hpp"

namespace springtide::layout {

constexpr std::uint32_t no_node = std::numeric_limits<std::uint32_t>::max();

struct Link {
    std::uint32_t node;
    float stiffness;
};

// Every edge is a link from each of its ends. The nodes of a component are consecutive.
struct Level {
    std::vector<std::uint32_t> firsts{0};  // of each node's links, and then their number
    std::vector<Link> links;
    std::vector<float> charges;  // in proportion to the finest nodes that each stands for
    std::vector<std::uint32_t> components{0};  // the first node of each, and then their number

    [[nodiscard]] std::uint32_t size() const { return components.back(); }
    [[nodiscard]] std::size_t component_count() const { return components.size() - 1; }
    [[nodiscard]] std::span<const Link> links_of(std::uint32_t node) const {
        return {links.data() + firsts[node], links.data() + firsts[node + 1]};
    }
};

// The finest level, and the graph's node for each of its own. Nodes are numbered breadth first, so
// that neighbours are close in memory. Those with no edge are left out.
struct FinestLevel {
    Level level;
    std::vector<std::uint32_t> originals;
};

FinestLevel finest_level(const Graph& graph);

// Stiffnesses are rounded to eight grades an octave, so that a few materials serve all springs.
std::uint32_t grade_of(float stiffness);
float stiffness_of(std::uint32_t grade);

// Scales stiffnesses and charges to a mean of 1 in each component, and rounds the stiffnesses.
void normalise(Level& level);

}  // namespace springtide::layout
