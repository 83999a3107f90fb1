// Points, directions and boxes in space, in metres.
#pragma once

#include <Eigen/Geometry>

namespace springtide {

using Vector = Eigen::Vector3d;
using Bounds = Eigen::AlignedBox3d;

inline Bounds grown(const Bounds& bounds, double margin) {
    return {bounds.min() - Vector::Constant(margin), bounds.max() + Vector::Constant(margin)};
}

}  // namespace springtide
