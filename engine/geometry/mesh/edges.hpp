#pragma once

#include <algorithm>
#include <numeric>
#include <span>

#include "engine/geometry/mesh/repair.hpp"

namespace springtide {

struct EdgeUse {
    std::uint32_t low, high;  // its points
    std::uint32_t triangle;
    bool rising;  // whether the triangle runs from low to high
};

// Calls visit(the uses of an edge) for each edge.
template <class Visit>
void for_each_edge(const Triangles& mesh, Visit visit) {
    std::vector<std::size_t> starts(mesh.points.size() + 1);
    for (const Triangles::Corners& corners : mesh.corners) {
        for (int k = 0; k < 3; ++k) ++starts[std::min(corners[k], corners[(k + 1) % 3])];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<EdgeUse> uses(starts.back());
    for (std::uint32_t triangle = 0; triangle < mesh.corners.size(); ++triangle) {
        for (int k = 0; k < 3; ++k) {
            const std::uint32_t from = mesh.corners[triangle][k];
            const std::uint32_t to = mesh.corners[triangle][(k + 1) % 3];
            const std::uint32_t low = std::min(from, to);
            uses[--starts[low]] = {low, std::max(from, to), triangle, from < to};
        }
    }
    for (std::size_t low = 0; low < mesh.points.size(); ++low) {
        const auto row = std::span(uses).subspan(starts[low], starts[low + 1] - starts[low]);
        std::sort(row.begin(), row.end(), [](const EdgeUse& a, const EdgeUse& b) {
            return std::pair(a.high, a.triangle) < std::pair(b.high, b.triangle);
        });
        for (std::size_t from = 0, to = 0; from < row.size(); from = to) {
            while (to < row.size() && row[to].high == row[from].high) ++to;
            visit(row.subspan(from, to - from));
        }
    }
}

}  // namespace springtide
