// A box along the principal axes of some points, which fits long thin triangles at any angle.
#pragma once

#include <array>
#include <span>

#include "engine/base/vector.hpp"

namespace springtide {

class OrientedBox {
  public:
    OrientedBox() = default;
    explicit OrientedBox(std::span<const Vector> points);

    [[nodiscard]] double squared_distance_to(const Vector& point) const {
        return (local(point).cwiseAbs() - half_).cwiseMax(0).squaredNorm();
    }
    // Whether a ray comes within `slack` of it.
    [[nodiscard]] bool meets_ray(const Vector& from, const Vector& direction, double length,
                                 double slack) const;
    // False if it is further than `slack` from a triangle.
    [[nodiscard]] bool may_meet(const std::array<Vector, 3>& corners, const Vector& normal,
                                double slack) const;
    // How far it reaches from the plane through a point.
    [[nodiscard]] double reach_from(const Vector& point, const Vector& normal) const {
        return std::abs(normal.dot(centre_ - point)) + half_.dot((to_local_ * normal).cwiseAbs());
    }

  private:
    [[nodiscard]] Vector local(const Vector& point) const { return to_local_ * (point - centre_); }

    Eigen::Matrix3d to_local_ = Eigen::Matrix3d::Identity();
    Vector centre_ = Vector::Zero();
    Vector half_ = Vector::Zero();
};

// Whether a ray crosses a box. `inverse` has 1 over each component of its direction.
inline bool ray_meets(const Bounds& box, const Vector& from, const Vector& inverse, double length) {
    const Vector a = (box.min() - from).cwiseProduct(inverse);
    const Vector b = (box.max() - from).cwiseProduct(inverse);
    return std::max(0.0, a.cwiseMin(b).maxCoeff()) <= std::min(length, a.cwiseMax(b).minCoeff());
}

inline Vector inverse_of(const Vector& direction) {
    return direction.cwiseInverse().cwiseMin(1e100).cwiseMax(-1e100);
}

}  // namespace springtide
