// The fixed make-up of a model's bodies and networks: their points at rest and what joins them.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "engine/model/springs.hpp"
#include "engine/scene/scene.hpp"

namespace springtide {

// Points are counted from the first solid one.
using Corners = std::array<std::uint32_t, 4>;

enum class ElementLaw : std::uint8_t {
    membrane,  // a triangle of cloth
    hinge,     // the first and last corners are an edge, and the others the tips on either side
};

// An element of cloth. One with three corners repeats the first as its last.
struct Element {
    Corners corners;
    std::uint32_t body;
    ElementLaw law;
    bool diagonal = false;  // of a hinge: whether its edge cuts a quadrilateral in two
};

// A cell of an elastic body. Corner k is a step along axis a if bit a of k is set. In 2-D the last
// four are all the point at its centre.
struct ElasticCell {
    std::array<std::uint32_t, 8> corners;
    std::uint32_t body;
};

// An element of an elastic body that was given as tetrahedra. The edges from its first corner to
// the others are right-handed.
struct Tetrahedron {
    Corners corners;
    std::uint32_t body;
};

// A cell of a spring lattice. Corner k is a step along axis a if bit a of k is set.
struct LatticeCell {
    std::array<std::uint32_t, 8> corners;
    std::uint32_t body;
    // m³; the least that the edges at one corner span at rest. It is negative if they are
    // left-handed.
    double volume = 0;
};

// A piece of a body's surface: three corners, anticlockwise from outside, and a point behind them.
// In 2-D the third repeats the first, and stands for a point further along y. Cloth has none
// behind, and repeats the first there.
struct Facet {
    Corners corners;
    std::uint32_t body;
};

// A piece of a body as fluid meets it: a cell near the surface, or a facet of cloth. It lies at the
// mean of its corners, which share its force equally.
struct BodySample {
    std::array<std::uint32_t, 8>
        corners{};  // of a cell, corner k is a step along axis a if bit a is set
    int corner_count = 0;
    std::uint32_t body = 0;
    // Outwards. It is the sum over a of component a times the cross product of the other two edges.
    Vector normal = Vector::Zero();
    // The area of its faces that are on the body's surface, as a vector in the same terms.
    Vector exposed = Vector::Zero();
    double depth = 0;        // m below the surface
    bool two_sided = false;  // whether the normal is turned to face each particle of fluid

    // A sample that rides in a tetrahedron has this part of its volume, and its corners have these
    // shares in its place and its force. Its edges are those that leave the first corner.
    double part = 0;
    std::array<double, 4> shares{};

    [[nodiscard]] bool is_sheet() const { return corner_count < 4; }
    [[nodiscard]] bool in_tetrahedron() const { return part > 0; }
};

// A rigid body that is free to move, where the scene puts it. Its own axes are the scene's there.
struct RigidBody {
    std::uint32_t body = 0;
    double mass = 0;  // kg
    Vector centre;    // of mass, m
    Vector origin;    // the centre of mass, or a point on the hinge, m
    bool hinged = false;
    Vector axle = Vector::Zero();     // the one axis that it can turn about, or zero
    Eigen::Matrix3d inertia;          // about the origin, kg m²
    Eigen::Matrix3d inverse_inertia;  // it gives no turn across an axle
    Vector velocity;                  // of the origin, m/s
    Vector spin;                      // rad/s
    double reach = 0;                 // m from the origin to its furthest point
    // How it has moved from there, if it starts from a later state. `velocity` and `spin` are
    // those that it then has.
    Eigen::Isometry3d placement = Eigen::Isometry3d::Identity();
    // The points of other objects that are pinned to it. Its mass and inertia include theirs.
    std::vector<std::uint32_t> tied;

    [[nodiscard]] Vector first_angular_momentum() const {
        return placement.linear() * Vector(inertia * (placement.linear().transpose() * spin));
    }
};

// The points that one pin of a soft body or a network holds.
struct Pin {
    std::uint32_t object = 0;
    std::optional<std::size_t> to;  // as in its definition
    std::vector<std::uint32_t> points;
};

// A spring of a network that has a diameter, as fluid meets it.
struct LineSegment {
    std::array<std::uint32_t, 2> ends;
    std::uint32_t network = 0;
    double length = 0;    // m, at rest
    double diameter = 0;  // m
};

// The points of one body or network.
struct SolidObject {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    double thickness = 0;  // of cloth, m
    bool cut = false;      // whether a wall or a later body has taken part of a rigid body's shape
    std::size_t springs = 0;
    std::size_t elements = 0;      // of cloth, elastic cells or tetrahedra
    double highest_frequency = 0;  // of its tetrahedra, rad/s
};

// Those of one body, in a list that is in order of body.
template <class Piece>
std::span<const Piece> part_of(const std::vector<Piece>& pieces, std::uint32_t body) {
    return {std::ranges::lower_bound(pieces, body, {}, &Piece::body),
            std::ranges::upper_bound(pieces, body, {}, &Piece::body)};
}

struct Structure {
    std::uint64_t first_id = 0;        // of point 0; the fluid's particles come before
    std::vector<Vector> rest;          // m
    std::vector<double> mass;          // kg
    std::vector<bool> pinned;          // where they are, or to a wall
    std::vector<Pin> pins;             // in the scene's order
    std::vector<bool> carried;         // by a rigid body
    std::vector<SolidObject> objects;  // the bodies, and then the networks
    Springs springs;
    std::vector<Element> elements;
    std::vector<ElasticCell> elastic_cells;
    std::vector<Tetrahedron> tetrahedra;
    std::vector<LatticeCell> lattice_cells;
    std::vector<Facet> facets;
    std::vector<BodySample> samples;    // none without fluid
    std::vector<LineSegment> segments;  // likewise
    std::vector<RigidBody> rigid_bodies;
    // Contact between soft bodies searches this many times as far as the faces of cells need.
    double facet_scale = 1;
    bool is_part = false;  // It has only the springs and elements of one rank.

    [[nodiscard]] Structure without_springs_or_elements() const {
        return {
            first_id,    rest,   mass, pinned, pins,   carried, objects,  {{}, springs.materials},
            {},          {},     {},   {},     facets, samples, segments, rigid_bodies,
            facet_scale, is_part};
    }
    [[nodiscard]] std::size_t size() const { return rest.size(); }
    // Kernels name a point that has a fault by the last bits of its id.
    [[nodiscard]] std::uint32_t short_id(std::size_t point) const {
        return std::uint32_t(first_id + point);
    }
    [[nodiscard]] std::size_t element_count() const {
        return elements.size() + elastic_cells.size() + tetrahedra.size();
    }
    [[nodiscard]] std::span<const Facet> facets_of(std::uint32_t body) const {
        return part_of(facets, body);
    }
    [[nodiscard]] std::span<const BodySample> samples_of(std::uint32_t body) const {
        return part_of(samples, body);
    }
    // Its index among the rigid bodies, if it is one that is free to move.
    [[nodiscard]] std::optional<std::uint32_t> rigid_of(std::size_t body) const {
        const auto found = part_of(rigid_bodies, std::uint32_t(body));
        if (found.empty()) return std::nullopt;
        return std::uint32_t(found.data() - rigid_bodies.data());
    }
    [[nodiscard]] std::vector<std::uint32_t> surface_points_of(std::uint32_t body) const {
        std::vector<std::uint32_t> points;
        for (const Facet& facet : facets_of(body))
            points.insert(points.end(), facet.corners.begin(), facet.corners.begin() + 3);
        std::ranges::sort(points);
        points.erase(std::unique(points.begin(), points.end()), points.end());
        return points;
    }
    // Whether a point moves under its own force.
    [[nodiscard]] bool is_free(std::size_t point) const {
        return !pinned[point] && !carried[point];
    }
};

}  // namespace springtide
