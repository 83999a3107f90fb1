#include "engine/image/render/camera.hpp"

#include <numbers>

#include "engine/image/render/legend.hpp"

namespace springtide {
namespace {

constexpr double degree = std::numbers::pi / 180;
constexpr double margin = 0.03;  // of the picture's size, on each side

}  // namespace

Eigen::Matrix3d Camera::axes() const {
    const Vector right(std::cos(azimuth * degree), std::sin(azimuth * degree), 0);
    const Vector forward = std::cos(elevation * degree) * Vector::UnitZ().cross(right) -
                           std::sin(elevation * degree) * Vector::UnitZ();
    Eigen::Matrix3d columns;
    columns << right, right.cross(forward), forward;
    return columns;
}

double Camera::focal_length(const Look& look) const {
    return look.height / (2 * std::tan(field_of_view * degree / 2)) / (orthographic ? distance : 1);
}

Vector Camera::project(const Vector& point, const Look& look) const {
    const Vector seen = axes().transpose() * (point - eye());
    const double zoom = focal_length(look) / (orthographic ? 1 : seen.z());
    return {look.width / 2.0 + seen.x() * zoom, look.height / 2.0 - seen.y() * zoom, seen.z()};
}

Vector Camera::unproject(const Vector& pixel, const Look& look) const {
    const double zoom = focal_length(look) / (orthographic ? 1 : pixel.z());
    return eye() + axes() * Vector((pixel.x() - look.width / 2.0) / zoom,
                                   (look.height / 2.0 - pixel.y()) / zoom, pixel.z());
}

Camera framing(const Scenery& scenery, const Bounds& content, const Look& look,
               const Viewpoint& viewpoint) {
    const bool flat = scenery.dimensions == 2;
    // Particles have a size, and a network's are up to 4% of the scene.
    const double rim =
        std::max(scenery.spacing, scenery.walls() > 0 ? 0 : 0.04 * content.sizes().maxCoeff());
    const Bounds box(content.min().array() - rim, content.max().array() + rim);
    const double side_on = scenery.bounds.sizes().y() > 1.2 * scenery.bounds.sizes().x() ? 90 : 0;
    Camera camera;
    camera.azimuth = viewpoint.azimuth.value_or(flat ? 0 : side_on + 24);
    camera.elevation = viewpoint.elevation.value_or(flat ? 0 : 23);
    camera.orthographic = viewpoint.orthographic.value_or(flat);
    const Eigen::Matrix3d axes = camera.axes();

    // The slopes of the left, right, lower and upper sides of what it may see.
    const double slope = std::tan(camera.field_of_view * degree / 2);
    const double across = slope * (1 - 2 * margin) * look.width / look.height;
    const double footer = std::max(margin, double(legend_height(look)) / look.height);
    const Eigen::Array4d slopes(across, across, slope * (1 - 2 * footer), slope * (1 - 2 * margin));
    // How far out each side must pass the middle of the box.
    Eigen::Array4d reach = Eigen::Array4d::Zero();
    for (int corner = 0; corner < 8; ++corner) {
        const Vector at =
            axes.transpose() * (box.corner(Bounds::CornerType(corner)) - box.center());
        reach = reach.max(Eigen::Array4d(-at.x(), at.x(), -at.y(), at.y()) -
                          slopes * (camera.orthographic ? 0 : at.z()));
    }
    camera.distance = std::max({(reach[0] + reach[1]) / (slopes[0] + slopes[1]),
                                (reach[2] + reach[3]) / (slopes[2] + slopes[3]), 1e-12});
    const Eigen::Array4d spare = slopes * camera.distance - reach;
    camera.target = viewpoint.target.value_or(
        box.center() + axes * Vector(spare[0] - spare[1], spare[2] - spare[3], 0) / 2);
    camera.distance /= viewpoint.zoom;
    return camera;
}

}  // namespace springtide
