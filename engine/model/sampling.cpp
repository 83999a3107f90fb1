#include "engine/model/sampling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <span>

#include "engine/model/errors.hpp"

namespace springtide {
namespace {

// As clear_of_walls().
Vector clear_of_bodies(const Model& model, Vector point) {
    const double clearance = 0.3 * model.scene.simulation.spacing;
    for (const Region& body : model.displacers) {
        if (body.bounds().exteriorDistance(point) > clearance) continue;
        const Face face = body.face_within(point, clearance);
        point += std::max(0.0, clearance - face.distance) * face.outward;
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
        if (model.inside_wall(point) || model.inside_body(point) ||
            std::any_of(later.begin(), later.end(), displaces))
            return;
        const Vector placed = clear_of_walls(model, clear_of_bodies(model, point));
        if (model.inside_wall(placed) || model.inside_body(placed) ||
            !model.domain.contains(placed))
            return;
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
        throw InputError(fluid.place,
                         fmt::format("\"{}\" has no particles: all of it is inside a "
                                     "wall, a body or a later fluid, or outside the domain.",
                                     fluid.name));
    }
    return volume / count;
}

}  // namespace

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
