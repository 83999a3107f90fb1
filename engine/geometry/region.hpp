// The geometry of a shape: its faces, and the points that fill it or line it.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "engine/base/ranks.hpp"
#include "engine/geometry/shape.hpp"

namespace springtide {

// A face as a point sees it.
struct Face {
    double distance;  // m; negative on the inner side
    Vector outward;
};

struct Faces {
    std::array<Face, 6> faces;
    std::size_t count = 0;
    [[nodiscard]] const Face* begin() const { return faces.data(); }
    [[nodiscard]] const Face* end() const { return faces.data() + count; }
};

// The box that a shape fits in, along the shape's own axes. In 2-D the last is y, with no size.
struct Frame {
    Vector centre;
    Eigen::Matrix3d axes;  // by columns; the round ones come first
    Vector half;
    std::array<bool, 3> flat;  // whether the shape's faces lie in the box's there
};

// How many cells of about the spacing fit a length. It is the same anywhere in space.
double cells_across(double length, double spacing);

class MeshRegion;

// Every simple shape is a product of slabs and at most one disc or ball: a box is three slabs, and
// a cylinder a disc and a slab. Distances and sampling are written once, for the product. A mesh
// counts as one round face, and a MeshRegion answers for it.
class Region {
  public:
    enum class Part {
        whole,  // everything inside
        skin,   // the layers just inside the faces
        shell,  // the layers just outside the closed faces
    };

    Region(const Shape& shape, int dimensions);
    explicit Region(const MeshRegion& mesh);

    // Null for a simple shape.
    [[nodiscard]] const MeshRegion* mesh() const { return mesh_.get(); }

    // Removes the flat face that looks this way. False if there is none.
    bool open_face(const Vector& outward);
    // Grows any slab that is thinner than this about its middle. False if none was.
    bool thicken_to(double thickness);
    // If the region spans a periodic axis, cuts it to the period and removes its ends.
    void join_ends(int axis, double from, double to);

    [[nodiscard]] Bounds bounds() const;
    [[nodiscard]] Frame frame() const;
    [[nodiscard]] double volume() const;
    // The greatest value of direction · point in the region.
    [[nodiscard]] double extent_along(const Vector& direction) const;
    [[nodiscard]] Faces closed_faces(const Vector& point) const;
    // The closed face with the greatest distance. The distance is -infinity if there is none.
    [[nodiscard]] Face outermost_face(const Vector& point) const;
    // The same, but quicker: a mesh that is out of reach gives a distance of ±reach and no normal.
    [[nodiscard]] Face face_within(const Vector& point, double reach) const;
    // The distance is -infinity if there is no such face.
    [[nodiscard]] Face round_face(const Vector& point) const;

    // Calls visit(a point in the plane, the outward normal, whether it is closed) for each flat
    // face. A mesh has only those that open_face() made.
    void for_each_plane(const std::function<void(const Vector&, const Vector&, bool)>& visit) const;
    [[nodiscard]] bool beyond_open_face(const Vector& point, double margin = 0) const;
    [[nodiscard]] bool contains(const Vector& point, double margin = 0) const;

    // About how many points sample() gives, found without sampling.
    [[nodiscard]] double estimate(Part part, double spacing, int layers) const;
    // Visits points with the volume that each stands for. The spacing stretches a little, so that
    // whole cells meet the faces and the volumes add up exactly. With several ranks it is
    // collective, and each finds and visits only a share of the points.
    void sample(Part part, double spacing, int layers,
                const std::function<void(const Vector&, double)>& visit,
                const Ranks& ranks = Ranks::alone()) const;

  private:
    struct Slab {
        Vector direction;
        double half;
        std::array<bool, 2> closed{true, true};  // the low and the high face
    };
    struct Cell {
        Vector offset;
        double measure;
        bool in_boundary;  // in the skin or the shell
    };

    [[nodiscard]] static std::vector<Cell> cells_of(const Slab& slab, Part part, double spacing,
                                                    int layers);
    [[nodiscard]] std::vector<Cell> round_cells(Part part, double spacing, int layers,
                                                const Ranks& ranks) const;
    [[nodiscard]] Vector round_part_of(const Vector& vector) const;
    [[nodiscard]] double round_measure(double radius) const;

    std::shared_ptr<const MeshRegion> mesh_;
    Vector centre_ = Vector::Zero();
    std::vector<Slab> slabs_;
    int round_dimensions_ = 0;
    double radius_ = 0;
    std::array<Vector, 2> disc_axes_{Vector::UnitX(), Vector::UnitZ()};
};

}  // namespace springtide
