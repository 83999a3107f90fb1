#include "solvers/reference/solids/shape_distances.hpp"

#include <algorithm>
#include <cmath>

namespace springtide::reference {
namespace {

using Kind = ContactFeature::Kind;

Vector signs_of(const Vector& vector) { return (vector.array() < 0).select(-Vector::Ones(), 1); }

// The trilinear interpolant of a field. Its gradient follows from central differences, which are
// exact within a cell.
Face sampled_surface(const DistanceField& field, const Eigen::Array3d& in_steps) {
    const Eigen::Array3i last = field.counts.array() - 1;
    const Eigen::Array3d at = in_steps.max(0).min(last.cast<double>());
    const Eigen::Array3i low = at.floor().cast<int>().min(last - 1).max(0);
    const Eigen::Array3i high = (low + 1).min(last);
    const auto value = [&](const Eigen::Array3d& where) {
        double sum = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const Eigen::Array3i far(corner & 1, corner >> 1 & 1, corner >> 2);
            const Eigen::Array3i node = (far == 1).select(high, low);
            const Eigen::Array3d inside = where - low.cast<double>();
            sum += (far == 1).select(inside, 1 - inside).prod() *
                   double(field.values[(std::size_t(node.z()) * field.counts.y() + node.y()) *
                                           field.counts.x() +
                                       node.x()]);
        }
        return sum;
    };
    Vector gradient;
    for (int axis = 0; axis < 3; ++axis)
        gradient[axis] = last[axis] == 0 ? 0
                                         : value(at + Vector::Unit(axis).array()) -
                                               value(at - Vector::Unit(axis).array());
    return {value(at) + field.step * (in_steps - at).matrix().norm(), gradient.normalized()};
}

// Where a convex shape, less its rounding, reaches furthest towards the plane of a triangle.
std::optional<Nearest> nearest_inside(const ContactShape& shape, const Eigen::Matrix3d& corners) {
    Eigen::Matrix3d basis;
    basis << corners.col(1) - corners.col(0), corners.col(2) - corners.col(0), Vector::Zero();
    Vector normal = basis.col(0).cross(basis.col(1)).normalized();
    if (normal.dot(corners.col(0)) < 0) normal = -normal;
    basis.col(2) = normal;

    const Vector core = shape.half.array() - shape.rounding;
    Vector tip = signs_of(normal).cwiseProduct(core);
    if (shape.round_axes == 2) tip.head<2>() = core.x() * normal.head<2>().normalized();
    if (shape.round_axes == 3) tip.setZero();
    const Vector solved = basis.inverse() * (tip - corners.col(0));
    const Vector shares(1 - solved[0] - solved[1], solved[0], solved[1]);
    if (!(solved[2] < 0 && shares.minCoeff() >= 0)) return std::nullopt;
    return Nearest{{-solved[2] - shape.rounding, normal}, corners * shares, shares};
}

// Where the distance stops falling along the edge from one corner to the next, if it does.
std::optional<Nearest> nearest_on_edge(const ContactShape& shape, Kind kind,
                                       const Eigen::Matrix3d& corners, int first) {
    const int second = (first + 1) % 3;
    const Vector chord = corners.col(second) - corners.col(first);
    const auto look = [&](double along) {
        Nearest seen{{}, {}, (1 - along) * Vector::Unit(first) + along * Vector::Unit(second)};
        seen.place = corners * seen.shares;
        Vector tangent = chord;
        if (kind == Kind::arc) {
            const Vector spoke = (seen.place - corners.col(2)).normalized();
            seen.place = corners.col(2) + (corners.col(0) - corners.col(2)).norm() * spoke;
            tangent -= chord.dot(spoke) * spoke;
        }
        seen.face = surface_of(shape, seen.place, shape.rounding);
        return std::pair(seen, seen.face.outward.dot(tangent));
    };
    if (!(look(0).second < 0 && look(1).second > 0)) return std::nullopt;
    double low = 0;
    double high = 1;
    while (high - low > 1e-12) (look((low + high) / 2).second < 0 ? low : high) = (low + high) / 2;
    // At a crease, the normal is the blend of those on either side that is square to the edge.
    const auto [before, falling] = look(low);
    auto [nearest, rising] = look(high);
    nearest.face.outward =
        (rising * before.face.outward - falling * nearest.face.outward).normalized();
    return nearest;
}

}  // namespace

Face surface_of(const ContactShape& shape, const Vector& point, double rounding) {
    if (shape.field)
        return sampled_surface(*shape.field, (point + shape.half).array() / shape.field->step);
    Vector radial = Vector::Zero();
    for (int axis = 0; axis < shape.round_axes; ++axis) radial[axis] = point[axis];
    Vector at = point - radial;
    if (shape.round_axes > 0) at.x() = radial.norm() - shape.middle;

    const Vector past = at.cwiseAbs() - (shape.half.array() - rounding).matrix();
    Face face{past.cwiseMax(0).norm(), past.cwiseMax(0).normalized()};
    for (int axis = 0; past.maxCoeff() <= 0 && axis < 3; ++axis) {
        if (past[axis] == past.maxCoeff()) face = {past[axis], Vector::Unit(axis)};
    }
    face.outward = face.outward.cwiseProduct(signs_of(at));
    if (shape.round_axes > 0)
        face.outward = face.outward.x() * radial.normalized() + face.outward.z() * Vector::UnitZ();
    return {face.distance - rounding, face.outward};
}

Nearest nearest_to_ball(const ContactShape& shape, const Vector& centre, double radius) {
    Face face = surface_of(shape, centre, 0);
    for (int again = 0; shape.field && radius > shape.field->step / 2 && again < 2; ++again) {
        const Vector arm = radius * face.outward;
        face = surface_of(shape, centre - arm, 0);
        face.distance += arm.dot(face.outward);
    }
    return {face, centre, Vector::UnitX()};
}

std::pair<Nearest, std::optional<Nearest>> nearest_places(const ContactShape& shape, Kind kind,
                                                          const Eigen::Matrix3d& corners) {
    const bool triangle = kind == Kind::triangle;
    Nearest corner{{never, Vector::Zero()}, Vector::Zero(), Vector::Zero()};
    for (int k = 0; k < (triangle ? 3 : 2); ++k) {
        const Face face = surface_of(shape, corners.col(k), shape.rounding);
        if (face.distance < corner.face.distance) corner = {face, corners.col(k), Vector::Unit(k)};
    }
    if (triangle && !shape.field && shape.middle == 0) {
        if (const auto inside = nearest_inside(shape, corners)) return {corner, inside};
    }
    std::optional<Nearest> nearest;
    for (int k = 0; k < (triangle ? 3 : 1); ++k) {
        const std::optional<Nearest> found = nearest_on_edge(shape, kind, corners, k);
        if (found && found->face.distance < nearest.value_or(corner).face.distance) nearest = found;
    }
    return {corner, nearest};
}

}  // namespace springtide::reference
