#include "engine/model/contact/soft_surfaces.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/contact/contact_geometry.hpp"
#include "engine/model/solids/corners_by_point.hpp"

namespace springtide {
namespace {

constexpr double sharp_cosine = 0.75;  // between the normals on either side of an edge
constexpr double most_parts = 32;      // that an edge is divided into

// m, among the soft bodies.
double narrowest_width(const Model& model) {
    double narrowest = never;
    for (std::uint32_t body = 0; body < model.scene.bodies.size(); ++body) {
        if (model.scene.bodies[body].model != BodyModel::rigid)
            narrowest = std::min(narrowest, least_width_of(model, body));
    }
    return narrowest;
}

// An edge of a facet, or in 2-D an end: its two points, the facet, and the corner that is opposite.
using FacetSide = std::array<std::uint32_t, 4>;

// Those of one edge are together.
std::vector<FacetSide> sides_of(const std::vector<Facet>& facets, std::uint32_t dimensions) {
    std::vector<FacetSide> sides;
    for (std::uint32_t f = 0; f < facets.size(); ++f) {
        const Corners& corners = facets[f].corners;
        for (std::uint32_t k = 0; k < dimensions; ++k) {
            const auto [low, high] = std::minmax(corners[(k + 1) % dimensions],
                                                 corners[(k + dimensions - 1) % dimensions]);
            sides.push_back({low, high, f, k});
        }
    }
    std::ranges::sort(sides);
    return sides;
}

std::size_t end_of_edge(const std::vector<FacetSide>& sides, std::size_t first) {
    std::size_t end = first;
    while (end < sides.size() && sides[end][0] == sides[first][0] &&
           sides[end][1] == sides[first][1])
        ++end;
    return end;
}

void find_corners_beyond(const Model& model, const std::vector<FacetSide>& sides,
                         SoftSurfaces& surfaces) {
    constexpr std::uint32_t none = SoftSurfaces::no_corner;
    surfaces.beyond.assign(surfaces.facets.size(), {none, none, none});
    for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
        end = end_of_edge(sides, first);
        const std::uint32_t body = surfaces.facets[sides[first][2]].body;
        if (end - first != 2 || model.scene.bodies[body].model == BodyModel::cloth) continue;
        for (const std::size_t k : {0, 1}) {
            const FacetSide& own = sides[first + k];
            const FacetSide& next = sides[first + 1 - k];
            surfaces.beyond[own[2]][own[3]] = surfaces.facets[next[2]].corners[next[3]];
        }
    }
}

// A crushed body's inner points come through its surface, and would go on into another solid.
void add_inner_points(const Model& model, const std::vector<std::uint32_t>& starts,
                      SoftSurfaces& surfaces) {
    const auto is_solid = [](const BodyDefinition& body) {
        return body.model != BodyModel::rigid && body.model != BodyModel::cloth;
    };
    if (std::ranges::count_if(model.scene.bodies, is_solid) < 2) return;
    const Structure& structure = *model.structure;
    for (std::uint32_t body = 0; body < model.scene.bodies.size(); ++body) {
        if (!is_solid(model.scene.bodies[body]) || !may_be_crushed(model, body)) continue;
        const SolidObject& object = structure.objects[body];
        for (std::uint32_t i = object.first; i < object.first + object.count; ++i) {
            if (starts[i] == starts[i + 1])
                surfaces.points.push_back({i, i, 0, structure.mass[i], body, 0, 0});
        }
    }
}

// Two edges can cross with no point of either meeting a facet. So a sharp edge, and the border of
// cloth, has points of its own, too close together for any body to pass between. Another sheet is
// thinner than any such pitch, and any edge of cloth may become a fold, so each meets cloth whole.
void add_edge_points(const Model& model, const std::vector<FacetSide>& sides,
                     SoftSurfaces& surfaces) {
    const Structure& structure = *model.structure;
    const double pitch = narrowest_width(model) / 2;
    const auto sheets =
        std::ranges::count(model.scene.bodies, BodyModel::cloth, &BodyDefinition::model);
    const auto normal_of = [&](std::uint32_t facet) {
        const auto at = [&](int k) { return structure.rest[surfaces.facets[facet].corners[k]]; };
        return (at(1) - at(0)).cross(at(2) - at(0)).normalized();
    };
    for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
        const auto [from, to, facet, opposite] = sides[first];
        end = end_of_edge(sides, first);
        const std::uint32_t body = surfaces.facets[facet].body;
        const BodyDefinition& definition = model.scene.bodies[body];
        const bool meets_cloth =
            definition.model == BodyModel::cloth && (definition.self_contact || sheets > 1);
        const bool sharp =
            end - first != 2 ||
            std::abs(normal_of(facet).dot(normal_of(sides[first + 1][2]))) <= sharp_cosine;
        if (!sharp && !meets_cloth) continue;
        const auto first_facet = std::uint32_t(surfaces.around.size());
        for (std::size_t k = first; k < end; ++k) surfaces.around.push_back(sides[k][2]);
        const auto end_facet = std::uint32_t(surfaces.around.size());
        const double length = (structure.rest[to] - structure.rest[from]).norm();
        const int parts = int(std::clamp(std::ceil(length / pitch - 1e-6), 1.0, most_parts));
        const double mass = std::min(structure.mass[from], structure.mass[to]);
        for (int k = 1; sharp && k < parts; ++k) {
            surfaces.points.push_back(
                {from, to, double(k) / parts, mass / parts, body, first_facet, end_facet});
        }
        if (meets_cloth)
            surfaces.points.push_back(
                {from, to, 0.5, mass / 2, body, first_facet, end_facet, true});
    }
}

// m that a point may sink into a facet whose cell is so thick. Cloth has no cell.
double depth_of_facet(const Model& model, std::uint32_t body, double behind) {
    const double usual = 0.8 * contact_depth * model.scene.simulation.spacing;
    return model.scene.bodies[body].model == BodyModel::cloth ? usual / 2
                                                              : std::min(usual, behind / 2);
}

void find_depths(const Model& model, SoftSurfaces& surfaces) {
    const std::vector<Vector>& rest = model.structure->rest;
    surfaces.thicknesses.reserve(surfaces.facets.size());
    surfaces.depths.reserve(surfaces.facets.size());
    for (const Facet& facet : surfaces.facets) {
        const auto edge = [&](int k) {
            return Vector(rest[facet.corners[k]] - rest[facet.corners[0]]);
        };
        const Vector side = model.dimensions() == 2 ? Vector::UnitY() : edge(2);
        const double behind = -edge(1).cross(side).normalized().dot(edge(3));
        surfaces.thicknesses.push_back(behind);
        surfaces.depths.push_back(depth_of_facet(model, facet.body, behind));
    }
    for (SoftPoint& point : surfaces.points) {
        for (std::uint32_t k = point.first_facet; k < point.end_facet; ++k)
            point.depth = std::min(point.depth, surfaces.depths[surfaces.around[k]]);
    }
}

}  // namespace

bool soft_bodies_can_touch(const SceneDefinition& scene) {
    int surfaces = 0;
    for (const BodyDefinition& body : scene.bodies) {
        if (body.model != BodyModel::rigid) surfaces += body.self_contact ? 2 : 1;
    }
    return surfaces > 1;
}

std::uint32_t touches_of_a_point(const SceneDefinition& scene) {
    std::uint32_t partners = 0;
    for (const BodyDefinition& body : scene.bodies) {
        if (body.model != BodyModel::rigid) partners += body.model == BodyModel::cloth ? 2 : 1;
    }
    return std::min(partners, contact_touches);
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
    add_inner_points(model, starts, *this);
    const std::vector<FacetSide> sides = sides_of(facets, model.dimensions());
    find_corners_beyond(model, sides, *this);
    if (model.dimensions() == 3) add_edge_points(model, sides, *this);
    find_depths(model, *this);
}

}  // namespace springtide
