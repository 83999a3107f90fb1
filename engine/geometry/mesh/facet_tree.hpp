// A hierarchy of boxes over triangles, for distances, rays and winding numbers.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "engine/geometry/mesh/oriented_box.hpp"

namespace springtide {

constexpr double unlimited = std::numeric_limits<double>::infinity();

// A triangle. In 2-D it is a segment, whose last two corners are the same.
struct MeshFacet {
    MeshFacet(const Vector& a, const Vector& b, const Vector& c, int dimensions);

    std::array<Vector, 3> corners;
    Vector normal;
    double area;
    double span;        // m; no edge is longer
    double gap = 0;     // m across the hole that it patches; 0 if it is in the file
    bool bare = false;  // whether it has the outside on both sides

    [[nodiscard]] Vector centre() const { return (corners[0] + corners[1] + corners[2]) / 3; }
    [[nodiscard]] Bounds bounds() const {
        return Bounds(corners[0]).extend(corners[1]).extend(corners[2]);
    }
    [[nodiscard]] double height_of(const Vector& point) const {
        return normal.dot(point - corners[0]);
    }
    [[nodiscard]] Vector nearest_to(const Vector& point) const;
};

// The nearest point of a surface.
struct Foot {
    const MeshFacet* facet;  // null if there is none in reach
    Vector point;
    double distance;
};

class FacetTree {
  public:
    FacetTree(std::vector<MeshFacet> facets, int dimensions);

    // Facets that are near each other in this list are near in space.
    [[nodiscard]] const std::vector<MeshFacet>& facets() const { return facets_; }
    // Of the facets that meet at the foot, it gives the one that faces the point most squarely.
    [[nodiscard]] Foot nearest(const Vector& point, double reach) const;
    [[nodiscard]] bool reaches(const Vector& point, double reach) const;
    // The generalised winding number (Jacobson et al. 2013), with each distant group of facets
    // taken as a dipole (Barill et al. 2018).
    [[nodiscard]] double winding_number(const Vector& point) const;
    // Whether any facet whose bounds meet the box passes the test.
    bool any_in(const Bounds& box, const std::function<bool(const MeshFacet&)>& test) const;
    // Calls visit for every facet that may cross this one or stand on it, within `slack`.
    void for_each_near(const MeshFacet& facet, double slack,
                       const std::function<void(const MeshFacet&)>& visit) const;
    // False if no facet that this one sweeps over has a normal whose cosine with its own is below
    // this.
    [[nodiscard]] bool any_opposed(const MeshFacet& facet, const Vector& sweep, double slack,
                                   double cosine) const;
    // Calls visit(facet, distance) for each one that a ray crosses, in no set order.
    void for_each_crossing(const Vector& from, const Vector& direction, double length,
                           const std::function<void(const MeshFacet&, double)>& visit) const;

  private:
    struct Node {
        Bounds box;
        Vector centre;  // of area
        Vector dipole;  // the sum of area × normal
        double area;
        double far;  // the squared distance from which the dipole serves
        std::uint32_t first, count;
    };

    void summarise(std::size_t index);
    void fit_oriented_boxes();
    // As far as the sum of its facets' areas along their normals shows.
    [[nodiscard]] bool is_closed() const { return nodes_[1].dipole.norm() < 1e-3 * nodes_[1].area; }
    // Null unless the facets are slender.
    [[nodiscard]] const OrientedBox* oriented(const Node& node) const {
        return oriented_.empty() ? nullptr : &oriented_[&node - nodes_.data()];
    }
    [[nodiscard]] double squared_distance(const Node& node, const Vector& point) const;
    // Those that a ray leaves by, less those that it enters by.
    [[nodiscard]] int net_crossings(const Vector& from, const Vector& direction) const;
    template <class Enter, class Visit>
    bool walk(Enter enter, Visit visit) const;
    [[nodiscard]] bool is_leaf(std::size_t index) const { return 2 * index >= nodes_.size(); }

    std::vector<MeshFacet> facets_;
    std::vector<Node> nodes_;  // The root is 1, and the children of k are 2k and 2k + 1.
    // For each node, if the facets are slender.
    std::vector<OrientedBox> oriented_;
    std::vector<Bounds> normals_;
    int dimensions_;
};

}  // namespace springtide
