#include "engine/model/region.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "engine/model/mesh/mesh_region.hpp"

namespace springtide {
namespace {

using std::numbers::pi;

const Face no_face{-std::numeric_limits<double>::infinity(), Vector::Zero()};

// Point `index` of `count` spread evenly over the unit sphere, on a Fibonacci spiral.
Vector spiral_point(long index, long count) {
    const double z = 1 - (2 * double(index) + 1) / double(count);
    const double angle = double(index) * pi * (3 - std::sqrt(5.0));
    const double across = std::sqrt(1 - z * z);
    return {across * std::cos(angle), across * std::sin(angle), z};
}

}  // namespace

// Halves round down whatever the last bits say, so a shape has the same count anywhere in space.
double cells_across(double length, double spacing) {
    return std::max(1.0, std::ceil(length / spacing - 0.5 - 1e-5));
}

Region::Region(const MeshRegion& mesh) : mesh_(std::make_shared<MeshRegion>(mesh)) {}

Region::Region(const Shape& shape, int dimensions) {
    if (const auto* mesh = std::get_if<Mesh>(&shape)) {
        mesh_ = std::make_shared<MeshRegion>(*mesh);
    } else if (const auto* box = std::get_if<Box>(&shape)) {
        centre_ = (box->min + box->max) / 2;
        for (int axis = 2; axis >= 0; --axis) {
            if (axis == 1 && dimensions == 2) continue;
            slabs_.push_back({Vector::Unit(axis), (box->max[axis] - box->min[axis]) / 2});
        }
    } else if (const auto* sphere = std::get_if<Sphere>(&shape)) {
        centre_ = sphere->center;
        round_dimensions_ = dimensions;
        radius_ = sphere->radius;
    } else {
        const auto& cylinder = std::get<Cylinder>(shape);
        centre_ = (cylinder.from + cylinder.to) / 2;
        Vector axis = cylinder.to - cylinder.from;
        if (dimensions == 2) axis.y() = 0;
        const Vector along = axis.normalized();
        if (axis.norm() > 0) slabs_.push_back({along, axis.norm() / 2});
        if (dimensions == 2 && axis.norm() > 0) {
            slabs_.push_back({along.cross(Vector::UnitY()), cylinder.radius});
        } else {
            round_dimensions_ = 2;
            radius_ = cylinder.radius;
        }
        if (dimensions == 3)
            disc_axes_ = {along.unitOrthogonal(), along.cross(along.unitOrthogonal())};
    }
    if (dimensions == 2) centre_.y() = 0;
}

bool Region::open_face(const Vector& outward) {
    if (mesh_) {
        const auto opened = std::make_shared<MeshRegion>(*mesh_);
        mesh_ = opened;
        return opened->open_face(outward);
    }
    for (Slab& slab : slabs_) {
        const double alignment = slab.direction.dot(outward);
        if (std::abs(alignment) < 0.707) continue;
        slab.closed[alignment > 0 ? 1 : 0] = false;
        return true;
    }
    return false;
}

bool Region::thicken_to(double thickness) {
    bool grown = false;
    for (Slab& slab : slabs_) {
        if (2 * slab.half >= thickness * (1 - 1e-6)) continue;
        slab.half = thickness / 2;
        grown = true;
    }
    return grown;
}

void Region::join_ends(int axis, double from, double to) {
    if (mesh_) {
        const auto joined = std::make_shared<MeshRegion>(*mesh_);
        joined->join_ends(axis, from, to);
        mesh_ = joined;
    }
    const double slack = 1e-6 * (to - from);
    for (Slab& slab : slabs_) {
        if (std::abs(slab.direction[axis]) < 1 - 1e-12) continue;
        if (centre_[axis] - slab.half > from + slack || centre_[axis] + slab.half < to - slack)
            continue;
        centre_[axis] = (from + to) / 2;
        slab.half = (to - from) / 2;
        slab.closed = {false, false};
    }
}

Vector Region::round_part_of(const Vector& vector) const {
    if (round_dimensions_ == 3) return vector;
    return disc_axes_[0] * disc_axes_[0].dot(vector) + disc_axes_[1] * disc_axes_[1].dot(vector);
}

double Region::round_measure(double radius) const {
    if (round_dimensions_ == 0) return 1;
    return round_dimensions_ == 2 ? pi * radius * radius : 4 * pi / 3 * radius * radius * radius;
}

double Region::extent_along(const Vector& direction) const {
    if (mesh_) return mesh_->extent_along(direction);
    double extent = direction.dot(centre_) + radius_ * round_part_of(direction).norm();
    for (const Slab& slab : slabs_) extent += slab.half * std::abs(slab.direction.dot(direction));
    return extent;
}

Bounds Region::bounds() const {
    if (mesh_) return mesh_->bounds();
    Bounds bounds;
    for (int axis = 0; axis < 3; ++axis) {
        bounds.min()[axis] = -extent_along(-Vector::Unit(axis));
        bounds.max()[axis] = extent_along(Vector::Unit(axis));
    }
    return bounds;
}

Frame Region::frame() const {
    if (mesh_) return mesh_->frame();
    Frame frame{centre_, Eigen::Matrix3d::Identity(), Vector::Zero(), {}};
    int axis = 0;
    for (; axis < round_dimensions_; ++axis) {
        if (round_dimensions_ == 2) frame.axes.col(axis) = disc_axes_[axis];
        frame.half[axis] = radius_;
    }
    for (auto slab = slabs_.rbegin(); slab != slabs_.rend(); ++slab, ++axis) {
        frame.axes.col(axis) = slab->direction;
        frame.half[axis] = slab->half;
        frame.flat[axis] = true;
    }
    if (axis == 2) frame.axes.col(2) = Vector::UnitY();
    return frame;
}

double Region::volume() const {
    if (mesh_) return mesh_->surface().volume();
    double volume = round_measure(radius_);
    for (const Slab& slab : slabs_) volume *= 2 * slab.half;
    return volume;
}

void Region::for_each_plane(
    const std::function<void(const Vector&, const Vector&, bool)>& visit) const {
    if (mesh_) {
        for (const Face& cut : mesh_->cuts())
            visit(-cut.distance * cut.outward, cut.outward, false);
    }
    for (const Slab& slab : slabs_) {
        visit(centre_ - slab.half * slab.direction, -slab.direction, slab.closed[0]);
        visit(centre_ + slab.half * slab.direction, slab.direction, slab.closed[1]);
    }
}

Face Region::round_face(const Vector& point) const {
    if (mesh_) return mesh_->view_from(point, unlimited).face;
    if (round_dimensions_ == 0) return no_face;
    const Vector radial = round_part_of(point - centre_);
    return {radial.norm() - radius_, radial.normalized()};
}

Faces Region::closed_faces(const Vector& point) const {
    Faces found;
    const Vector offset = point - centre_;
    for (const Slab& slab : slabs_) {
        const double along = slab.direction.dot(offset);
        if (slab.closed[0]) found.faces[found.count++] = {-along - slab.half, -slab.direction};
        if (slab.closed[1]) found.faces[found.count++] = {along - slab.half, slab.direction};
    }
    if (round_dimensions_ > 0 || mesh_) found.faces[found.count++] = round_face(point);
    return found;
}

// Sampling asks this several times for each particle, so it makes no list of the faces.
Face Region::outermost_face(const Vector& point) const {
    Face outermost = no_face;
    for (const Slab& slab : slabs_) {
        const double along = slab.direction.dot(point - centre_);
        if (slab.closed[0] && -along - slab.half > outermost.distance)
            outermost = {-along - slab.half, -slab.direction};
        if (slab.closed[1] && along - slab.half > outermost.distance)
            outermost = {along - slab.half, slab.direction};
    }
    if (round_dimensions_ == 0 && !mesh_) return outermost;
    const Face round = round_face(point);
    return round.distance > outermost.distance ? round : outermost;
}

Face Region::face_within(const Vector& point, double reach) const {
    return mesh_ ? mesh_->view_from(point, reach).face : outermost_face(point);
}

bool Region::beyond_open_face(const Vector& point, double margin) const {
    if (mesh_) return mesh_->has_openings() && mesh_->view_from(point, unlimited).beyond > margin;
    return std::any_of(slabs_.begin(), slabs_.end(), [&](const Slab& slab) {
        const double along = slab.direction.dot(point - centre_);
        return std::abs(along) > slab.half + margin && !slab.closed[along > 0 ? 1 : 0];
    });
}

bool Region::contains(const Vector& point, double margin) const {
    if (mesh_) return mesh_->contains(point, margin);
    return outermost_face(point).distance < margin && !beyond_open_face(point);
}

double Region::estimate(Part part, double spacing, int layers) const {
    if (mesh_) return mesh_->estimate(part, spacing, layers);
    const auto count_grown_by = [&](double growth) {
        double count = round_measure(std::max(0.0, radius_ / spacing + growth));
        for (const Slab& slab : slabs_) {
            const int faces = int(slab.closed[0]) + int(slab.closed[1]);
            count *= std::max(0.0, cells_across(2 * slab.half, spacing) + faces * growth);
        }
        return count;
    };
    if (part == Part::whole) return count_grown_by(0);
    return std::abs(count_grown_by(part == Part::shell ? layers : -layers) - count_grown_by(0));
}

std::vector<Region::Cell> Region::cells_of(const Slab& slab, Part part, double spacing,
                                           int layers) {
    std::vector<Cell> cells;
    const auto count = long(cells_across(2 * slab.half, spacing));
    const double width = 2 * slab.half / double(count);
    for (long k = 0; k < count; ++k) {
        const bool in_skin =
            (slab.closed[0] && k < layers) || (slab.closed[1] && k >= count - layers);
        cells.push_back({slab.direction * ((double(k) + 0.5) * width - slab.half), width,
                         part == Part::skin && in_skin});
    }
    for (int k = 0; part == Part::shell && k < layers; ++k) {
        const Vector offset = slab.direction * (slab.half + (k + 0.5) * spacing);
        if (slab.closed[0]) cells.push_back({-offset, spacing, true});
        if (slab.closed[1]) cells.push_back({offset, spacing, true});
    }
    return cells;
}

// Concentric rings or shells, so that the outermost follows the true surface.
std::vector<Region::Cell> Region::round_cells(Part part, double spacing, int layers) const {
    std::vector<Cell> cells;
    const auto add_ring = [&](double inner, double outer, bool lining) {
        if (slabs_.empty() && part != Part::whole && !lining) return;
        const double measure = round_measure(outer) - round_measure(inner);
        const long count =
            std::max(1L, std::lround(measure / std::pow(spacing, round_dimensions_)));
        const double radius = count == 1 ? 0 : (inner + outer) / 2;
        for (long k = 0; k < count; ++k) {
            const double angle = 2 * pi * (double(k) + 0.5) / double(count);
            const Vector outward =
                round_dimensions_ == 3
                    ? spiral_point(k, count)
                    : Vector(std::sin(angle) * disc_axes_[0] + std::cos(angle) * disc_axes_[1]);
            cells.push_back({radius * outward, measure / double(count), lining});
        }
    };
    const auto rings = long(cells_across(radius_, spacing));
    const double width = radius_ / double(rings);
    for (long k = 0; k < rings; ++k) {
        add_ring(double(k) * width, double(k + 1) * width,
                 part == Part::skin && k >= rings - layers);
    }
    for (int k = 0; part == Part::shell && k < layers; ++k) {
        add_ring(radius_ + k * spacing, radius_ + (k + 1) * spacing, true);
    }
    return cells;
}

void Region::sample(Part part, double spacing, int layers,
                    const std::function<void(const Vector&, double)>& visit) const {
    if (mesh_) {
        for (const Sample& one :
             part == Part::whole ? fill(*mesh_, spacing) : line(*mesh_, part, spacing, layers))
            visit(one.point, one.volume);
        return;
    }
    std::vector<std::vector<Cell>> factors;
    if (round_dimensions_ > 0) factors.push_back(round_cells(part, spacing, layers));
    for (const Slab& slab : slabs_) factors.push_back(cells_of(slab, part, spacing, layers));
    factors.insert(factors.begin(), 3 - factors.size(), {Cell{Vector::Zero(), 1, false}});

    // A cell is in the lining if any of its factors is. Skipping the rest of the last factor keeps
    // the work in proportion to the surface.
    std::vector<Cell> last_lining;
    std::copy_if(factors[2].begin(), factors[2].end(), std::back_inserter(last_lining),
                 [](const Cell& cell) { return cell.lining; });
    for (const Cell& a : factors[0]) {
        for (const Cell& b : factors[1]) {
            const bool all = part == Part::whole || a.lining || b.lining;
            for (const Cell& c : all ? factors[2] : last_lining) {
                visit(centre_ + (a.offset + b.offset + c.offset),
                      a.measure * b.measure * c.measure);
            }
        }
    }
}

}  // namespace springtide
