#include "engine/model/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>

#include "engine/model/errors.hpp"

namespace springtide {
namespace {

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
        if (model.inside_wall(point + (depth + spacing / 4) * face.outward)) continue;
        if (depth < nearest.distance - spacing / 4) nearest.outward.setZero();
        nearest = {std::min(depth, nearest.distance), nearest.outward + face.outward};
    }
    if (std::isinf(nearest.distance)) return {solid.thickness, Vector::Zero()};
    return {nearest.distance, nearest.outward.normalized()};
}

bool in_a_container(const Model& model, const Vector& point) {
    return std::any_of(model.solids.begin(), model.solids.end(), [&](const WallSolid& solid) {
        return solid.container && solid.region.outermost_face(point).distance < 0;
    });
}

// Where a lattice happens to graze a wall, its points step back out of the range of wall contact.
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

// Appends the points of one fluid, and gives the volume of each.
double sample_fluid(Model& model, const std::vector<Region>& fluids, std::size_t index) {
    const FluidDefinition& fluid = model.scene.fluids[index];
    const double spacing = model.scene.simulation.spacing;
    const auto later = std::span(fluids).subspan(index + 1);
    std::vector<Vector>& points = model.particles.position;
    const std::size_t first = points.size();
    std::vector<Vector> loose;  // Outside every container.
    double volume = 0;
    double count = 0;
    fluids[index].sample(Region::Part::whole, spacing, 0, [&](const Vector& point, double share) {
        volume += share;
        ++count;
        const auto displaces = [&](const Region& other) {
            return other.contains(point, spacing / 4);
        };
        if (model.inside_wall(point) || std::any_of(later.begin(), later.end(), displaces)) return;
        const Vector placed = clear_of_walls(model, point);
        if (model.inside_wall(placed) || !model.domain.contains(placed)) return;
        (in_a_container(model, placed) ? points : loose).push_back(placed);
    });

    if (points.size() == first) {
        points.insert(points.end(), loose.begin(), loose.end());
    } else if (!loose.empty()) {
        model.warnings.push_back(
            fmt::format("{}: the part of \"{}\" outside its container is left "
                        "out ({} particles).",
                        fluid.place, fluid.name, loose.size()));
    }
    if (points.size() == first) {
        throw InputError(fluid.place, fmt::format("\"{}\" has no particles: all of it is inside a "
                                                  "wall or a later fluid, or outside the domain.",
                                                  fluid.name));
    }
    return volume / count;
}

}  // namespace

void sample_walls(Model& model) {
    const double spacing = model.numerics.wall_spacing;
    for (std::uint32_t index = 0; index < model.solids.size(); ++index) {
        const WallSolid& solid = model.solids[index];
        const auto earlier = std::span(model.solids).first(index);
        const auto add = [&](const Vector& point, double volume) {
            const auto covers = [&](const WallSolid& other) { return other.contains(point); };
            if (!model.domain.contains(point) ||
                std::any_of(earlier.begin(), earlier.end(), covers))
                return;
            const Face surface = surface_over(model, solid, point);
            model.walls.push_back({point, surface.outward, surface.distance, volume, index});
        };
        solid.region.sample(solid.container ? Region::Part::shell : Region::Part::skin, spacing,
                            model.numerics.wall_layers, add);
    }
}

void sample_fluids(Model& model, const std::vector<Region>& fluids) {
    Particles& particles = model.particles;
    double total_volume = 0;
    for (std::uint32_t index = 0; index < fluids.size(); ++index) {
        const FluidDefinition& fluid = model.scene.fluids[index];
        const std::size_t first = particles.size();
        const double volume = sample_fluid(model, fluids, index);
        particles.resize(particles.position.size());
        for (std::size_t i = first; i < particles.size(); ++i) {
            particles.id[i] = std::uint32_t(i);
            particles.object[i] = index;
            particles.mass[i] = fluid.density * volume;
            particles.velocity[i] = fluid.velocity;
            particles.density[i] = fluid.density;
        }

        total_volume += volume * double(particles.size() - first);
    }
    model.mean_volume = total_volume / double(particles.size());
}

}  // namespace springtide
