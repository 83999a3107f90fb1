#include "engine/model/setup/sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/base/in_parallel.hpp"
#include "engine/model/shared_rows.hpp"

namespace springtide {
namespace {

// As clear_of_walls().
Vector clear_of_bodies(const Model& model, Vector point) {
    const double clearance = 0.3 * model.scene.simulation.spacing;
    model.displacer_tree.for_each_in(vicinity(point), [&](std::uint32_t k) {
        const Region& body = model.displacers[k];
        if (body.bounds().exteriorDistance(point) > clearance) return;
        const Face face = body.face_within(point, clearance);
        point += std::max(0.0, clearance - face.distance) * face.outward;
    });
    return point;
}

enum class Fate : std::uint8_t { displaced, contained, loose };

// It may move the point a little.
Fate settle(const Model& model, std::span<const Region> later_fluids, Vector& point) {
    const auto displaces = [&](const Region& other) {
        return other.contains(point, model.scene.simulation.spacing / 4);
    };
    // A point that lies on a wall is left out whatever the last bits say, as a half cell is.
    if (model.inside_wall(point, -1e-5 * model.scene.simulation.spacing) ||
        model.inside_body(point) ||
        std::any_of(later_fluids.begin(), later_fluids.end(), displaces))
        return Fate::displaced;
    const Vector was = std::exchange(point, clear_of_walls(model, clear_of_bodies(model, point)));
    if ((point != was && (model.inside_wall(point) || model.inside_body(point))) ||
        !model.domain.contains(point))
        return Fate::displaced;
    return in_a_container(model, point) ? Fate::contained : Fate::loose;
}

// Appends this rank's share of the points of one fluid, and gives the volume of each.
double sample_fluid(Model& model, const std::vector<Region>& fluids, std::size_t index) {
    const FluidDefinition& fluid = model.scene.fluids[index];
    const double spacing = model.scene.simulation.spacing;
    std::vector<Vector>& points = model.particles.position;
    const std::size_t first = points.size();
    const Ranks& ranks = *model.ranks;
    double volume = 0;
    const auto add = [&](const Vector& point, double share) {
        volume += share;
        points.push_back(point);
    };
    fluids[index].sample(Region::Part::whole, spacing, 0, add, ranks);
    volume = ranks.sum(volume);
    volume /= double(ranks.sum(points.size() - first));

    auto fates = large_vector<Fate>(points.size() - first);
    for_each_in_parallel(fates.size(), [&](std::size_t k) {
        fates[k] = settle(model, std::span(fluids).subspan(index + 1), points[first + k]);
    });
    const Fate kept = ranks.any(std::ranges::find(fates, Fate::contained) != fates.end())
                          ? Fate::contained
                          : Fate::loose;
    std::size_t end = first;
    std::size_t left_out = 0;
    for (std::size_t k = 0; k < fates.size(); ++k) {
        if (fates[k] != kept) {
            left_out += std::size_t(fates[k] == Fate::loose);
        } else if (end++ != first + k) {
            points[end - 1] = points[first + k];
        }
    }
    points.resize(end);
    left_out = ranks.sum(left_out);
    if (left_out > 0) {
        model.warnings.push_back(
            fmt::format("{}: the part of \"{}\" outside its container is left "
                        "out ({} particles).",
                        fluid.place, fluid.name, left_out));
    }
    if (!ranks.any(points.size() > first)) {
        throw InputError(fluid.place,
                         fmt::format("\"{}\" has no particles: all of it is inside a "
                                     "wall, a body or a later fluid, or outside the domain.",
                                     fluid.name));
    }
    return volume;
}

}  // namespace

void sample_fluids(Model& model, const std::vector<Region>& fluids) {
    Particles& particles = model.particles;
    double expected = 0;
    for (const Region& fluid : fluids)
        expected += fluid.estimate(Region::Part::whole, model.scene.simulation.spacing, 0);
    reserve_in_parallel(particles.position, std::size_t(expected / model.ranks->count()));
    double total_volume = 0;
    for (std::uint32_t index = 0; index < fluids.size(); ++index) {
        const FluidDefinition& fluid = model.scene.fluids[index];
        const std::size_t first = particles.size();
        const double volume = sample_fluid(model, fluids, index);
        particles.resize(particles.position.size());
        for_each_in_parallel(particles.size() - first, [&](std::size_t k) {
            const std::size_t i = first + k;
            particles.object[i] = index;
            particles.mass[i] = fluid.density * volume;
            particles.velocity[i] = fluid.velocity;
            particles.density[i] = fluid.density;
        });

        total_volume += volume * double(model.ranks->sum(particles.size() - first));
    }
    number_fluid(model);
    model.mean_volume = total_volume / double(model.particle_count());
}

}  // namespace springtide
