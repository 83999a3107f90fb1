// The surfaces of soft bodies as they touch each other: points that look for facets.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

bool soft_bodies_can_touch(const Scene& scene);

// A point of a surface, or a place on the sharp edge from one point to another.
struct SoftPoint {
    std::uint32_t from, to;
    double along;  // the share of the way; 0 at a point
    double mass;   // kg that its contact spring is sized for
    std::uint32_t body;
    std::uint32_t first_facet, end_facet;  // in `around`

    // Its own value, from those of the structure's points.
    [[nodiscard]] Vector among(const std::vector<Vector>& values) const {
        return values[from] + along * (values[to] - values[from]);
    }
};

// m that a point may sink into a facet whose cell is so thick. Cloth has no cell.
inline double depth_of_facet(const Model& model, std::uint32_t body, double behind) {
    const double usual = 0.8 * contact_depth * model.scene.simulation.spacing;
    return model.scene.bodies[body].model == BodyModel::cloth ? usual / 2
                                                              : std::min(usual, behind / 2);
}

struct SoftSurfaces {
    // It is empty if nothing can touch.
    explicit SoftSurfaces(const Model& model);

    std::vector<Facet> facets;
    std::vector<SoftPoint> points;      // those on edges come last
    std::vector<std::uint32_t> around;  // the facets whose normals give each point its own
};

}  // namespace springtide
