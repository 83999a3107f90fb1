#include "engine/geometry/cloth_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/base/errors.hpp"
#include "engine/geometry/mesh/surface.hpp"

namespace springtide {
namespace {

// In spacings. The diagonals of a square lattice are short enough.
constexpr double longest_edge = 1.5;
constexpr double least_mean_edge = 0.25;

// Halves every long edge of the mesh once. In each triangle the longest goes first, which keeps its
// parts from becoming slivers. False if there was none.
bool halve_long_edges(Triangles& mesh, double limit) {
    const auto old_points = std::uint32_t(mesh.points.size());
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    for (std::size_t index = 0; index < mesh.corners.size();) {
        Triangles::Corners at = mesh.corners[index];
        int longest = -1;
        double most = limit;
        for (int k = 0; k < 3; ++k) {
            const double length = (mesh.points[at[(k + 1) % 3]] - mesh.points[at[k]]).norm();
            if (length <= most || std::max(at[k], at[(k + 1) % 3]) >= old_points) continue;
            most = length;
            longest = k;
        }
        if (longest < 0) {
            ++index;
            continue;
        }
        std::rotate(at.begin(), at.begin() + longest, at.end());
        const auto [entry, added] =
            middles.try_emplace(std::minmax(at[0], at[1]), std::uint32_t(mesh.points.size()));
        if (added) mesh.points.push_back(Vector((mesh.points[at[0]] + mesh.points[at[1]]) / 2));
        mesh.corners[index] = {at[0], entry->second, at[2]};
        mesh.corners.push_back({entry->second, at[1], at[2]});
    }
    return !middles.empty();
}

}  // namespace

Triangles cloth_pattern_of(const Mesh& mesh, double spacing) {
    if (mesh.surface->dimensions() == 2)
        throw InputError(mesh.place, "cloth can be made from a mesh only in 3-D.");
    Triangles pattern = mesh.surface->triangles();
    double length = 0;
    for (std::size_t k = 0; k < pattern.corners.size(); ++k) {
        const MeshFacet facet = pattern.facet(k);
        const double rim = (facet.corners[1] - facet.corners[0]).norm() +
                           (facet.corners[2] - facet.corners[1]).norm() +
                           (facet.corners[0] - facet.corners[2]).norm();
        length += rim / 3 / double(pattern.corners.size());
        if (facet.area > 1e-4 * rim * rim) continue;
        throw InputError(
            mesh.place,
            fmt::format("\"{}\" has a sliver of a triangle near ({:.3g}, {:.3g}, "
                        "{:.3g}), which cloth cannot be made of. Remesh it.",
                        mesh.file, facet.centre().x(), facet.centre().y(), facet.centre().z()));
    }
    if (length < least_mean_edge * spacing) {
        throw InputError(mesh.place,
                         fmt::format("cloth keeps the triangles of \"{}\", whose edges of about "
                                     "{:.2g} m are too fine for spacing = {:g} m. Use a coarser "
                                     "mesh or a smaller spacing.",
                                     mesh.file, length, spacing));
    }
    while (halve_long_edges(pattern, longest_edge * spacing)) {
    }
    return pattern;
}

}  // namespace springtide
