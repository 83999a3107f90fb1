// Where a picture is taken from.
#pragma once

#include "engine/image/scenery/scenery.hpp"
#include "engine/scene/look.hpp"

namespace springtide {

// It circles its target, with z up. Pixels count from the top left corner of the picture, and the
// middle of the first is at (0.5, 0.5).
struct Camera {
    Vector target = Vector::Zero();  // m
    double distance = 1;             // m
    double azimuth = 0;              // degrees: at 0 it looks along +y, and at 90 along -x
    double elevation = 0;            // degrees above the target
    double field_of_view = 26;       // degrees from top to bottom
    bool orthographic = false;       // What is at the target keeps its size.

    // Rightwards, upwards and forwards, by columns.
    [[nodiscard]] Eigen::Matrix3d axes() const;
    [[nodiscard]] Vector eye() const { return target - distance * axes().col(2); }
    // Pixels a metre at a depth of one, or at any depth if it is orthographic.
    [[nodiscard]] double focal_length(const Look& look) const;

    // The pixel of a point, and its depth in metres; and the point that has those.
    [[nodiscard]] Vector project(const Vector& point, const Look& look) const;
    [[nodiscard]] Vector unproject(const Vector& pixel, const Look& look) const;
};

// The nearest camera that sees all of some content, above the legend: square on in 2-D, and
// otherwise from above and to the right of its longer side.
Camera framing(const Scenery& scenery, const Bounds& content, const Look& look,
               const Viewpoint& viewpoint = {});

}  // namespace springtide
