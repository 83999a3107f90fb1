// What a mesh stands for in a scene: a solid, a sheet with a thickness, or a container's inside.
#pragma once

#include "engine/geometry/mesh/surface.hpp"
#include "engine/geometry/region.hpp"

namespace springtide {

class MeshRegion {
  public:
    struct View {
        Face face;
        double beyond;  // m past the nearest opening; negative short of it
    };
    using Test = std::function<bool(const Vector&)>;

    // What the mesh encloses, with its holes closed.
    explicit MeshRegion(const Mesh& mesh);

    // Makes it a container, whose holes stay open if they are at least this wide.
    void make_container(double narrowest_opening);
    // Removes the flat face that lies furthest that way, or else the last tenth of the mesh.
    bool open_face(const Vector& outward);
    void join_ends(int axis, double from, double to);
    // Grows a wall's sheets and thin parts about their middles, and gives the area that grew. A
    // part is not thin if it is `backed` on one side. The bounds stay along periodic axes, where
    // they may set the period.
    double thicken_to(double thickness, const Test& backed, const std::array<bool, 3>& periodic);
    // The area under which the region is thinner than this.
    [[nodiscard]] double area_thinner_than(double thickness) const;

    [[nodiscard]] const Mesh& shape() const { return mesh_; }
    [[nodiscard]] const Surface& surface() const { return *mesh_.surface; }
    [[nodiscard]] const Frame& frame() const { return frame_; }
    // Whether a period cuts it along each axis of the frame.
    [[nodiscard]] const std::array<bool, 3>& joined() const { return joined_; }
    // The planes of open_face(), as the origin sees them.
    [[nodiscard]] const std::vector<Face>& cuts() const { return cuts_; }
    [[nodiscard]] bool has_openings() const { return rims_ || !cuts_.empty(); }
    [[nodiscard]] const Bounds& bounds() const { return bounds_; }
    [[nodiscard]] double extent_along(const Vector& direction) const;
    [[nodiscard]] double estimate(Region::Part part, double spacing, int layers) const;

    // Out of reach of the faces, the distance is ±reach and the normal is zero.
    [[nodiscard]] View view_from(const Vector& point, double reach) const;
    [[nodiscard]] bool contains(const Vector& point, double margin) const;
    // False only if no face is that near.
    [[nodiscard]] bool reaches(const Vector& point, double reach) const;
    // Throws InputError: a fluid or body of this shape has nothing in it.
    [[noreturn]] void refuse_as_empty(double spacing) const;

  private:
    [[nodiscard]] View view_of_faces(const Vector& point, double reach) const;
    [[nodiscard]] std::vector<MeshFacet> middles_of_thin_parts(double thickness, int side,
                                                               const Test& backed) const;
    void drop_faces(const std::function<bool(const MeshFacet&)>& unwanted);
    void drop_faces_past(const Face& plane, double slack);

    Mesh mesh_;
    Bounds bounds_;
    Frame frame_;
    std::array<bool, 3> joined_{};
    bool container_ = false;
    std::shared_ptr<const FacetTree> faces_;    // null for a sheet, which has only a middle
    std::shared_ptr<const FacetTree> rims_;     // of a container's openings
    std::shared_ptr<const FacetTree> middles_;  // of thin parts
    double radius_ = 0;                         // of the matter about them, m
    std::vector<Face> cuts_;
};

struct Sample {
    Vector point;
    double volume;
};

// These are collective, and give each rank a share of the samples.
//
// A lattice of points inside the mesh, which share its volume equally.
std::vector<Sample> fill(const MeshRegion& region, double spacing, const Ranks& ranks);

// Layers that follow the faces, on the inside (skin) or the outside (shell).
std::vector<Sample> line(const MeshRegion& region, Region::Part part, double spacing, int layers,
                         const Ranks& ranks);

}  // namespace springtide
