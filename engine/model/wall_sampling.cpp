// Lines walls with particles, and keeps the fluid's clear of them.
#include <algorithm>
#include <limits>
#include <span>

#include "engine/model/sampling.hpp"

namespace springtide {
namespace {

// Whether what one wall hides of another stays hidden.
bool joined(const WallSolid& a, const WallSolid& b) { return !a.moves && !b.moves; }

// The surface that a point in a wall lies under. Faces that are buried in another wall, such as the
// underside of a block on a floor, are not surface. Along an edge, the normals are averaged.
Face surface_over(const Model& model, const WallSolid& solid, const Vector& point) {
    const double spacing = model.numerics.wall_spacing;
    if (solid.container) {
        // Outside a concave edge, the nearest surface is the edge itself.
        Vector inward = Vector::Zero();
        for (const Face& face : solid.region.closed_faces(point)) {
            inward -= std::max(0.0, face.distance) * face.outward;
        }
        return {inward.norm(), inward.normalized()};
    }
    Face nearest{std::numeric_limits<double>::infinity(), Vector::Zero()};
    for (const Face& face : solid.region.closed_faces(point)) {
        const double depth = -face.distance;
        if (depth > nearest.distance + spacing / 4) continue;
        const Vector beyond = point + (depth + spacing / 4) * face.outward;
        const auto buries = [&](const WallSolid& other) {
            return joined(solid, other) && other.contains(beyond);
        };
        if (std::any_of(model.solids.begin(), model.solids.end(), buries)) continue;
        if (depth < nearest.distance - spacing / 4) nearest.outward.setZero();
        nearest = {std::min(depth, nearest.distance), nearest.outward + face.outward};
    }
    if (std::isinf(nearest.distance)) return {solid.thickness, Vector::Zero()};
    return {nearest.distance, nearest.outward.normalized()};
}

}  // namespace

void sample_walls(Model& model) {
    const double spacing = model.numerics.wall_spacing;
    for (std::uint32_t index = 0; index < model.solids.size(); ++index) {
        const WallSolid& solid = model.solids[index];
        const auto earlier = std::span(model.solids).first(index);
        const auto add = [&](const Vector& point, double volume) {
            const auto covers = [&](const WallSolid& other) {
                return joined(solid, other) && other.contains(point);
            };
            if ((!solid.moves && !model.domain.contains(point)) ||
                std::any_of(earlier.begin(), earlier.end(), covers))
                return;
            const Face surface = surface_over(model, solid, point);
            model.walls.push_back({point, surface.outward, surface.distance, volume, index});
        };
        solid.region.sample(solid.container ? Region::Part::shell : Region::Part::skin, spacing,
                            model.numerics.wall_layers, add);
    }
}

bool in_a_container(const Model& model, const Vector& point) {
    return std::any_of(model.solids.begin(), model.solids.end(), [&](const WallSolid& solid) {
        return solid.container && solid.region.outermost_face(point).distance < 0;
    });
}

Vector clear_of_walls(const Model& model, Vector point) {
    const double clearance = 0.3 * model.scene.simulation.spacing;
    for (const WallSolid& solid : model.solids) {
        if (solid.region.beyond_open_face(point)) continue;
        const Face outermost = solid.region.outermost_face(point);
        if (!solid.container) {
            point += std::max(0.0, clearance - outermost.distance) * outermost.outward;
        } else if (outermost.distance < 0) {
            for (const Face& face : solid.region.closed_faces(point)) {
                point -= std::max(0.0, clearance + face.distance) * face.outward;
            }
        }
    }
    return point;
}

}  // namespace springtide
