#include "engine/geometry/mesh/oriented_box.hpp"

#include <Eigen/Eigenvalues>

namespace springtide {

OrientedBox::OrientedBox(std::span<const Vector> points) {
    if (points.empty()) return;
    for (const Vector& point : points) centre_ += point / double(points.size());
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    for (const Vector& point : points) spread += (point - centre_) * (point - centre_).transpose();
    to_local_ = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(spread).eigenvectors().transpose();
    Bounds bounds;
    for (const Vector& point : points) bounds.extend(local(point));
    centre_ += to_local_.transpose() * bounds.center();
    half_ = bounds.sizes() / 2 + Vector::Constant(1e-12 * bounds.diagonal().norm());
}

bool OrientedBox::meets_ray(const Vector& from, const Vector& direction, double length,
                            double slack) const {
    return ray_meets(grown(Bounds(-half_, half_), slack), local(from),
                     inverse_of(to_local_ * direction), length);
}

// By the theorem of separating axes.
bool OrientedBox::may_meet(const std::array<Vector, 3>& corners, const Vector& normal,
                           double slack) const {
    const std::array at{local(corners[0]), local(corners[1]), local(corners[2])};
    const Vector room = half_ + Vector::Constant(slack);
    const auto separates = [&](const Vector& axis) {
        const Vector along(axis.dot(at[0]), axis.dot(at[1]), axis.dot(at[2]));
        return std::max(along.minCoeff(), -along.maxCoeff()) > room.dot(axis.cwiseAbs());
    };
    if (separates(to_local_ * normal)) return false;
    for (int k = 0; k < 3; ++k) {
        if (separates(Vector::Unit(k))) return false;
        for (int edge = 0; edge < 3; ++edge) {
            if (separates(Vector::Unit(k).cross(at[(edge + 1) % 3] - at[edge]))) return false;
        }
    }
    return true;
}

}  // namespace springtide
