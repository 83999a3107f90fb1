#include "engine/model/soft_surfaces.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/corners_by_point.hpp"

namespace springtide {
namespace {

constexpr double sharp_cosine = 0.75;  // between the normals on either side of an edge
constexpr double most_parts = 32;      // that an edge is divided into

// m; the least width of any soft body, leaving out the thickness of cloth.
double narrowest_width(const Model& model) {
    double narrowest = never;
    for (const BodyDefinition& body : model.scene.bodies) {
        if (body.model == BodyModel::rigid) continue;
        Vector half = Region(body.shape, 3).frame().half;
        std::ranges::sort(half);
        narrowest = std::min(narrowest, 2 * half[body.model == BodyModel::cloth ? 1 : 0]);
    }
    return narrowest;
}

// Two edges can cross with no point of either meeting a facet. So a sharp edge, and the border of
// cloth, has points of its own, too close together for any body to pass between.
void add_edge_points(const Model& model, SoftSurfaces& surfaces) {
    const Structure& structure = *model.structure;
    const double pitch = narrowest_width(model) / 2;
    const auto normal_of = [&](std::uint32_t facet) {
        const auto at = [&](int k) { return structure.rest[surfaces.facets[facet].corners[k]]; };
        return (at(1) - at(0)).cross(at(2) - at(0)).normalized();
    };
    std::vector<std::array<std::uint32_t, 3>> sides;  // two points, and a facet that has both
    for (std::uint32_t f = 0; f < surfaces.facets.size(); ++f) {
        const Corners& corners = surfaces.facets[f].corners;
        for (int k = 0; k < 3; ++k) {
            const auto [low, high] = std::minmax(corners[k], corners[(k + 1) % 3]);
            sides.push_back({low, high, f});
        }
    }
    std::ranges::sort(sides);
    for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
        const auto [from, to, facet] = sides[first];
        while (end < sides.size() && sides[end][0] == from && sides[end][1] == to) ++end;
        if (end - first == 2 &&
            std::abs(normal_of(facet).dot(normal_of(sides[first + 1][2]))) > sharp_cosine)
            continue;
        const auto first_facet = std::uint32_t(surfaces.around.size());
        for (std::size_t k = first; k < end; ++k) surfaces.around.push_back(sides[k][2]);
        const double length = (structure.rest[to] - structure.rest[from]).norm();
        const int parts = int(std::clamp(std::ceil(length / pitch - 1e-6), 1.0, most_parts));
        const double mass = std::min(structure.mass[from], structure.mass[to]) / parts;
        for (int k = 1; k < parts; ++k) {
            surfaces.points.push_back({from, to, double(k) / parts, mass,
                                       surfaces.facets[facet].body, first_facet,
                                       std::uint32_t(surfaces.around.size())});
        }
    }
}

}  // namespace

bool soft_bodies_can_touch(const Scene& scene) {
    int surfaces = 0;
    for (const BodyDefinition& body : scene.bodies) {
        if (body.model != BodyModel::rigid) surfaces += body.self_contact ? 2 : 1;
    }
    return surfaces > 1;
}

SoftSurfaces::SoftSurfaces(const Model& model) {
    if (!soft_bodies_can_touch(model.scene)) return;
    const Structure& structure = *model.structure;
    for (const Facet& facet : structure.facets) {
        if (model.scene.bodies[facet.body].model != BodyModel::rigid) facets.push_back(facet);
    }
    CornersByPoint by_point(
        structure.size(), facets, [&](const Facet&) { return std::uint32_t(model.dimensions()); },
        [](std::uint32_t facet, std::uint32_t /*corner*/) { return facet; });
    around = std::move(by_point.entries);
    const std::vector<std::uint32_t>& starts = by_point.starts;
    for (std::uint32_t i = 0; i < structure.size(); ++i) {
        if (starts[i] < starts[i + 1])
            points.push_back({i, i, 0, structure.mass[i], facets[around[starts[i]]].body, starts[i],
                              starts[i + 1]});
    }
    if (model.dimensions() == 3) add_edge_points(model, *this);
}

}  // namespace springtide
