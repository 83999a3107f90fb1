#include "studies/graph_layout/coarsening.hpp"

namespace springtide::layout {
namespace {

// Up to this size a component settles from its sketch in the steps that one level takes.
constexpr std::uint32_t largest_uncoarsened = 5000;

// The neighbour that a node is most firmly tied to, among those allowed. Dividing by the charge
// keeps the groups even in size, and a little noise breaks ties.
template <class Allowed>
std::uint32_t closest_to(const Level& level, std::uint32_t node, Random& random, Allowed allowed) {
    std::uint32_t closest = no_node;
    float firmest = 0;
    for (const Link& link : level.links_of(node)) {
        if (!allowed(link.node)) continue;
        const float tie =
            link.stiffness / level.charges[link.node] * (1 + float(random.next()) / 16);
        if (closest == no_node || tie > firmest) {
            closest = link.node;
            firmest = tie;
        }
    }
    return closest;
}

// Each node's partner, or no_node. At most half of the nodes are left single.
std::vector<std::uint32_t> pair_up(const Level& level, Random& random) {
    std::vector<std::uint32_t> partners(level.size(), no_node);
    const auto single = [&](std::uint32_t node) { return partners[node] == no_node; };
    const auto join = [&](std::uint32_t a, std::uint32_t b) {
        partners[a] = b;
        partners[b] = a;
    };
    // Nodes choose in rounds, by lot. In plain order the pairs would line up, and make the coarse
    // graph stiffer one way than the other.
    for (const double chance : {0.1, 0.2, 0.4, 1.0}) {
        for (std::uint32_t node = 0; node < level.size(); ++node) {
            if (random.next() >= chance || !single(node)) continue;
            const std::uint32_t partner = closest_to(level, node, random, single);
            if (partner != no_node) join(node, partner);
        }
    }

    // A hub can take only one of its leaves, so those left over pair up through it.
    std::vector<std::uint32_t> waiting(level.size(), no_node);
    for (std::uint32_t node = 0; node < level.size(); ++node) {
        if (!single(node)) continue;
        std::uint32_t& other =
            waiting[closest_to(level, node, random, [](std::uint32_t) { return true; })];
        if (other != no_node) join(node, other);
        other = other == no_node ? node : no_node;
    }
    return partners;
}

// Merges partners, and adds up their charges and their parallel links. Components of up to
// `smallest` nodes are left out.
Coarsening halve(const Level& fine, std::uint32_t smallest, Random& random) {
    const std::vector<std::uint32_t> partners = pair_up(fine, random);
    Level coarse;
    std::vector<std::uint32_t> parents(fine.size(), no_node);
    std::vector<std::uint32_t> eldest;  // each parent's first child
    for (std::size_t component = 0; component < fine.component_count(); ++component) {
        const std::uint32_t end = fine.components[component + 1];
        if (end - fine.components[component] <= smallest) continue;
        for (std::uint32_t node = fine.components[component]; node < end; ++node) {
            if (partners[node] < node) {
                parents[node] = parents[partners[node]];
                continue;
            }
            parents[node] = std::uint32_t(eldest.size());
            eldest.push_back(node);
        }
        coarse.components.push_back(std::uint32_t(eldest.size()));
    }

    coarse.charges.resize(coarse.size());
    coarse.links.reserve(fine.links.size());
    std::vector<std::uint32_t> ends(coarse.size());  // one past the latest link to each node
    for (std::uint32_t parent = 0; parent < coarse.size(); ++parent) {
        for (const std::uint32_t child : {eldest[parent], partners[eldest[parent]]}) {
            if (child == no_node) continue;
            coarse.charges[parent] += fine.charges[child];
            for (const Link& link : fine.links_of(child)) {
                const std::uint32_t other = parents[link.node];
                if (other == parent) continue;
                if (ends[other] > coarse.firsts.back()) {
                    coarse.links[ends[other] - 1].stiffness += link.stiffness;
                    continue;
                }
                coarse.links.push_back({other, link.stiffness});
                ends[other] = std::uint32_t(coarse.links.size());
            }
        }
        coarse.firsts.push_back(std::uint32_t(coarse.links.size()));
    }
    normalise(coarse);
    return {std::move(coarse), std::move(parents)};
}

}  // namespace

Coarsening coarsen(const Level& fine, Random& random) {
    Coarsening half = halve(fine, largest_uncoarsened, random);
    Coarsening quarter = halve(half.level, 0, random);
    for (std::uint32_t& parent : half.parents) {
        if (parent != no_node) parent = quarter.parents[parent];
    }
    return {std::move(quarter.level), std::move(half.parents)};
}

}  // namespace springtide::layout
