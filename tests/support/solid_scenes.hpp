// Small scenes of solids, and a count of the points that have sunk into one.
#pragma once

#include <fmt/format.h>

#include <numbers>

#include "engine/geometry/mesh/facet_tree.hpp"
#include "engine/model/contact/contact_geometry.hpp"
#include "tests/support/support.hpp"

namespace springtide {

// The bodies are tables without their braces. Each is rigid unless it says otherwise.
inline Model solids_model(const std::string& simulation, const std::string& walls,
                          const std::vector<std::string>& bodies) {
    std::string text = fmt::format("simulation = {{ spacing = 0.02, {} }}\n", simulation);
    if (!walls.empty()) text += fmt::format("wall = [{}]\n", walls);
    text += "body = [\n";
    for (std::size_t k = 0; k < bodies.size(); ++k) {
        const bool rigid = bodies[k].find("model") == std::string::npos;
        text += fmt::format("{{ name = \"b{}\", {}{} }},\n", k, rigid ? "model = \"rigid\", " : "",
                            bodies[k]);
    }
    return model_of(text + "]");
}

// For three bodies in a box of 0.2 m, each with 0.04 m of room on every side.
inline const std::array starting_places{Vector(0.05, 0.1, 0.05), Vector(0.15, 0.1, 0.05),
                                        Vector(0.1, 0.1, 0.15)};

// By the angle that its surface fills, as seen from there.
inline bool is_within(const Model& model, const Particles& state, std::uint32_t body,
                      const Vector& place) {
    double turns = 0;
    for (const Facet& facet : part_of(model.structure->facets, body)) {
        const auto towards = [&](int k) {
            return Vector((state.position[facet.corners[k]] - place).normalized());
        };
        const Vector a = towards(0);
        const Vector b = towards(1);
        const Vector c = towards(2);
        turns += model.dimensions() == 2
                     ? std::atan2(a.cross(b).y(), a.dot(b))
                     : std::atan2(a.dot(b.cross(c)), 1 + a.dot(b) + b.dot(c) + c.dot(a));
    }
    return std::abs(turns) > 1.5 * std::numbers::pi;
}

inline double distance_to_surface(const Model& model, const Particles& state, std::uint32_t body,
                                  const Vector& place) {
    double least = never;
    for (const MeshFacet& facet : facets_of_lattice(model, body, state.position))
        least = std::min(least, (facet.nearest_to(place) - place).norm());
    return least;
}

// Whether an edge of a body goes through one of its facets that has neither end of it.
inline bool pierces_itself(const Model& model, std::uint32_t body,
                           const std::vector<Vector>& places) {
    const int corners = model.dimensions();
    const std::vector<MeshFacet> surface = facets_of_lattice(model, body, places);
    for (std::size_t f = 0; f < surface.size(); ++f) {
        const Facet& pierced = model.structure->facets_of(body)[f];
        const MeshFacet& lying = surface[f];
        for (const Facet& facet : model.structure->facets_of(body)) {
            for (int k = 0; k < corners; ++k) {
                const std::array ends{facet.corners[k], facet.corners[(k + 1) % corners]};
                const double from = lying.height_of(places[ends[0]]);
                const double to = lying.height_of(places[ends[1]]);
                if (from * to >= 0 ||
                    std::ranges::find_first_of(ends, pierced.corners) != ends.end())
                    continue;
                const Vector place = (from * places[ends[1]] - to * places[ends[0]]) / (from - to);
                if ((lying.nearest_to(place) - place).norm() < 1e-7) return true;
            }
        }
    }
    return false;
}

// The points that lie half a spacing deep in another body.
inline int sunken_points(const Model& model, const Particles& state) {
    int count = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        for (std::uint32_t body = 0; body < model.scene.bodies.size(); ++body) {
            count +=
                int(body != state.object[i] && model.scene.bodies[body].model != BodyModel::cloth &&
                    is_within(model, state, body, state.position[i]) &&
                    distance_to_surface(model, state, body, state.position[i]) >
                        model.scene.simulation.spacing / 2);
        }
    }
    return count;
}

}  // namespace springtide
