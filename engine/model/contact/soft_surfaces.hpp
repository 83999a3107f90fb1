// The surfaces of soft bodies as they touch each other: points that look for facets.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

bool soft_bodies_can_touch(const SceneDefinition& scene);

// How many touches with other soft bodies, or with its own, a point can feel at once.
std::uint32_t touches_of_a_point(const SceneDefinition& scene);

// A point of a surface, or a place on the edge from one point to another. A body that may be
// crushed has its inner points too, which have no facets.
struct SoftPoint {
    std::uint32_t from, to;
    double along;  // the share of the way; 0 at a point
    double mass;   // kg that its contact spring is sized for
    std::uint32_t body;
    std::uint32_t first_facet, end_facet;  // in `around`
    // It is the middle of an edge of cloth, and meets other cloth with all of that edge.
    bool whole_edge = false;
    // m; the least of the depths of the facets around it. Cloth can come no further into a solid
    // there.
    double depth = never;

    // Its own value, from those of the structure's points.
    [[nodiscard]] Vector among(const std::vector<Vector>& values) const {
        return values[from] + along * (values[to] - values[from]);
    }
};

struct SoftSurfaces {
    // It is empty if nothing can touch.
    explicit SoftSurfaces(const Model& model);

    std::vector<Facet> facets;
    std::vector<double> thicknesses;  // m at rest, of the cell behind each
    std::vector<double> depths;       // m that a point may sink into each
    // The far corner of the next facet, over the edge opposite each corner. It is `no_corner` on
    // cloth, and where more than two facets meet.
    static constexpr std::uint32_t no_corner = 0xffffffffU;
    std::vector<std::array<std::uint32_t, 3>> beyond;
    std::vector<SoftPoint> points;      // those on edges come last
    std::vector<std::uint32_t> around;  // the facets whose normals give each point its own
};

}  // namespace springtide
