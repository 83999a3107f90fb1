// Lines walls with particles, and keeps the fluid's clear of them.
#include <tbb/parallel_for.h>

#include <algorithm>
#include <limits>

#include "engine/base/in_parallel.hpp"
#include "engine/geometry/mesh_region.hpp"
#include "engine/model/setup/sampling.hpp"

namespace springtide {
namespace {

bool buried(const Model& model, const WallSolid& solid, const Vector& point, const Face& face) {
    const Vector beyond = point + (model.numerics.wall_spacing / 4 - face.distance) * face.outward;
    return model.wall_tree.any_in(vicinity(beyond), [&](std::uint32_t k) {
        const WallSolid& other = model.solids[k];
        const bool own_mesh = &other == &solid && solid.region.mesh() != nullptr;
        return !own_mesh && solid.is_fixed_to(other) && other.contains(beyond);
    });
}

// A mesh gives only its nearest face. The next, at an edge or when that one is buried, is the
// nearest to a point further in.
Faces faces_of_mesh(const Model& model, const WallSolid& solid, const Vector& point) {
    const double spacing = model.numerics.wall_spacing;
    const double reach = 2 * std::max(solid.thickness, spacing);
    const int sign = solid.container ? -1 : 1;
    const auto face_seen_from = [&](const Vector& at) {
        const Face face = solid.region.face_within(at, reach);
        return Face{sign * (face.distance + face.outward.dot(point - at)), sign * face.outward};
    };
    Faces found;
    const Face nearest = found.faces[found.count++] = face_seen_from(point);
    const bool hidden = !solid.container && buried(model, solid, point, nearest);
    for (int k = 0; k < (hidden ? 2 * model.numerics.wall_layers + 1 : 1); ++k) {
        const Face next = face_seen_from(point - (0.24 + 0.5 * k) * spacing * nearest.outward);
        if (next.outward.dot(nearest.outward) > 0.5 || next.distance > 0) continue;
        if (!hidden && next.outward.dot(nearest.outward) < -0.5) break;
        found.faces[found.count++] = next;
        break;
    }
    return found;
}

// The surface that a point in a wall lies under. Faces that are buried in another wall, such as the
// underside of a block on a floor, are not surface. Along an edge, the normals are averaged.
Face surface_over(const Model& model, const WallSolid& solid, const Vector& point) {
    const double spacing = model.numerics.wall_spacing;
    const bool mesh = solid.region.mesh() != nullptr;
    if (solid.container && !mesh) {
        // Outside a concave edge, the nearest surface is the edge itself.
        Vector inward = Vector::Zero();
        for (const Face& face : solid.region.closed_faces(point)) {
            inward -= std::max(0.0, face.distance) * face.outward;
        }
        return {inward.norm(), inward.normalized()};
    }
    Face nearest{std::numeric_limits<double>::infinity(), Vector::Zero()};
    for (const Face& face :
         mesh ? faces_of_mesh(model, solid, point) : solid.region.closed_faces(point)) {
        const double depth = -face.distance;
        if (depth > nearest.distance + spacing / 4) continue;
        if (!solid.container && buried(model, solid, point, face)) continue;
        if (depth < nearest.distance - spacing / 4) nearest.outward.setZero();
        nearest = {std::min(depth, nearest.distance), nearest.outward + face.outward};
    }
    if (std::isinf(nearest.distance)) return {solid.thickness, Vector::Zero()};
    return {nearest.distance, nearest.outward.normalized()};
}

// In a corner, each move clears one face.
Vector clear_of_mesh(const WallSolid& solid, Vector point, double clearance) {
    const int sign = solid.container ? -1 : 1;
    for (int move = 0; move < 3; ++move) {
        const MeshRegion::View view = solid.region.mesh()->view_from(point, clearance);
        const double distance = sign * view.face.distance;
        if (view.beyond > 0 || distance > 0.999 * clearance || (solid.container && distance <= 0))
            break;
        point += (clearance - distance) * sign * view.face.outward;
    }
    return point;
}

}  // namespace

void sample_walls(Model& model) {
    const double spacing = model.numerics.wall_spacing;
    const auto boundary_part_of = [](const WallSolid& solid) {
        return solid.container ? Region::Part::shell : Region::Part::skin;
    };
    const auto sharers_of = [&](const WallSolid& solid) -> const Ranks& {
        return solid.moves ? Ranks::alone() : *model.ranks;
    };
    // A given domain may hold only a little of a wall, and then the room would be wasted.
    double expected = 0;
    for (const WallSolid& solid : model.solids)
        expected +=
            solid.region.estimate(boundary_part_of(solid), spacing, model.numerics.wall_layers) /
            sharers_of(solid).count();
    if (!model.scene.simulation.domain) reserve_in_parallel(model.walls, std::size_t(expected));
    for (std::uint32_t index = 0; index < model.solids.size(); ++index) {
        const WallSolid& solid = model.solids[index];
        const auto add = [&](const Vector& point, double volume) {
            const auto covers = [&](std::uint32_t k) {
                return k < index && solid.is_fixed_to(model.solids[k]) &&
                       model.solids[k].contains(point);
            };
            if ((!solid.moves && !model.domain.contains(point)) ||
                model.wall_tree.any_in(vicinity(point), covers))
                return;
            model.walls.push_back({point, Vector::Zero(), 0, volume, index});
        };
        solid.region.sample(boundary_part_of(solid), spacing, model.numerics.wall_layers, add,
                            sharers_of(solid));
    }
    tbb::parallel_for(std::size_t(0), model.walls.size(), [&](std::size_t k) {
        WallParticle& sample = model.walls[k];
        const Face surface = surface_over(model, model.solids[sample.wall], sample.position);
        sample.normal = surface.outward;
        sample.depth = std::max(0.0, surface.distance);
        // Where a mesh curves tightly, a sample's centre of volume may lie just outside it.
        sample.position += (surface.distance - sample.depth) * surface.outward;
    });
}

bool in_a_container(const Model& model, const Vector& point) {
    return model.wall_tree.any_in(vicinity(point), [&](std::uint32_t k) {
        const WallSolid& solid = model.solids[k];
        if (!solid.container) return false;
        const MeshRegion* mesh = solid.region.mesh();
        if (mesh != nullptr && mesh->contains(point, 0)) return true;
        if (mesh != nullptr && !mesh->has_openings()) return false;
        return solid.region.outermost_face(point).distance < 0;
    });
}

Vector clear_of_walls(const Model& model, Vector point) {
    const double clearance = 0.3 * model.scene.simulation.spacing;
    model.wall_tree.for_each_in(vicinity(point), [&](std::uint32_t k) {
        const WallSolid& solid = model.solids[k];
        if (solid.region.mesh() != nullptr) {
            point = clear_of_mesh(solid, point, clearance);
            return;
        }
        if (solid.region.beyond_open_face(point)) return;
        const Face outermost = solid.region.outermost_face(point);
        if (!solid.container) {
            point += std::max(0.0, clearance - outermost.distance) * outermost.outward;
        } else if (outermost.distance < 0 && outermost.distance > -clearance) {
            for (const Face& face : solid.region.closed_faces(point)) {
                point -= std::max(0.0, clearance + face.distance) * face.outward;
            }
        }
    });
    return point;
}

}  // namespace springtide
