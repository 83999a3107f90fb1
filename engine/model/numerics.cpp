#include "engine/model/numerics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/model/formulas/drive.hpp"

namespace springtide {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// The artificial viscosity that keeps an inviscid fluid quiet.
constexpr double quieting_viscosity = 0.01;

// Whether fluid fills a closed container, and so has no free surface.
bool is_enclosed(const Scene& scene, const std::vector<Region>& fluids,
                 const std::vector<WallSolid>& walls) {
    double volume = 0;
    for (const Region& fluid : fluids) volume += fluid.volume();
    for (std::size_t k = 0; k < walls.size() && scene.outlets.empty(); ++k) {
        if (walls[k].container && scene.walls[k].open.empty() &&
            volume >= (1 - 1e-6) * walls[k].region.volume() &&
            bounds_of(fluids).contains(walls[k].region.bounds()))
            return true;
    }
    return false;
}

template <class Property>
std::pair<double, double> range_of(const Scene& scene, Property property) {
    std::pair range{infinity, -infinity};
    for (const FluidDefinition& fluid : scene.fluids) {
        range = {std::min(range.first, property(fluid)), std::max(range.second, property(fluid))};
    }
    return range;
}

// The largest surface tension over density.
double most_tension(const Scene& scene) {
    return range_of(scene, [](const auto& fluid) { return fluid.surface_tension / fluid.density; })
        .second;
}

// The speed that gravity along periodic axes builds up, until viscosity or the run's end stops it.
double driven_speed(const Scene& scene, const Vector& drive, const Bounds& fluid) {
    double width = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (!scene.simulation.periodic[axis]) width = std::max(width, fluid.sizes()[axis]);
    }
    const double viscosity = range_of(scene, [](const auto& one) { return one.viscosity; }).first;
    const bool held = width > 0 && viscosity > 0 &&
                      std::any_of(scene.walls.begin(), scene.walls.end(),
                                  [](const WallDefinition& wall) { return !wall.slip; });
    const double duration = scene.simulation.horizon();
    return drive.norm() * (held ? std::min(duration, width * width / (8 * viscosity)) : duration);
}

// The top speed to expect, from the fall to the lowest wall and from what is set in motion.
double expected_speed(const Scene& scene, const Vector& gravity, const std::vector<Region>& fluids,
                      const std::vector<WallSolid>& walls) {
    double top = -infinity;  // Both are potentials, m²/s².
    double bottom = infinity;
    for (const Region& fluid : fluids) {
        top = std::max(top, fluid.extent_along(-gravity));
        bottom = std::min(bottom, -fluid.extent_along(gravity));
    }
    const bool fills = std::any_of(scene.fluids.begin(), scene.fluids.end(),
                                   [](const FluidDefinition& fluid) { return fluid.inlet; });
    for (const WallSolid& wall : walls) {
        bottom = std::min(bottom, -wall.region.extent_along(gravity));
        if (fills && wall.container) top = std::max(top, wall.region.extent_along(-gravity));
    }

    double speed = range_of(scene, [](const auto& fluid) { return fluid.velocity.norm(); }).second;
    for (const WallDefinition& wall : scene.walls) speed = std::max(speed, wall.velocity.norm());
    // A wall that strikes fluid throws it off at up to twice its own speed.
    for (const Sweep& sweep : sweeps_of(scene, walls)) speed = std::max(speed, 2 * sweep.speed);
    for (const BodyDefinition& body : scene.bodies) {
        const Region region(body.shape, scene.simulation.dimensions);
        speed = std::max(speed, body.velocity.norm() + body.angular_velocity.norm() *
                                                           region.bounds().diagonal().norm() / 2);
        if (body.pins.empty() && !body.hinge) top = std::max(top, region.extent_along(-gravity));
    }
    if (const auto& change = scene.simulation.gravity_change)
        top += peak_of(*change, scene.simulation.horizon()).dot(bounds_of(fluids, walls).sizes());
    // The pressure in the smallest drop that is resolved, over its density.
    top += most_tension(scene) / (2 * scene.sph.smoothing_ratio * scene.simulation.spacing);
    speed += driven_speed(scene, scene.simulation.gravity - gravity, bounds_of(fluids));
    // Pressure holds the scene's forces back, but for what drives fluid along a period or stirs it.
    const Bounds room = bounds_of(fluids, walls);
    const Drive drive = drive_in(scene, true, room);
    top += drive.work_across(room, scene.simulation.periodic);
    speed += std::min(drive.speed, drive.stirring(room) +
                                       driven_speed(scene, drive.along(scene.simulation.periodic),
                                                    bounds_of(fluids)));
    return std::sqrt(speed * speed + 2 * (top - bottom));
}

}  // namespace

double Numerics::stable_step_at_rest() const {
    return std::min({courant_length / fastest_sound, viscous_step, solid.stable_step});
}

double Numerics::step_at_rest() const { return std::min(stable_step_at_rest(), solid.step); }

double Numerics::pressure_at(double compression) const {
    if (compression < 0 && !holds_tension) return 0;
    return bulk_modulus / 7 * std::expm1(7 * std::log1p(compression));
}

double Numerics::compression_at(double pressure) const {
    return std::expm1(std::log1p(7 * pressure / bulk_modulus) / 7);
}

double top_wall_speed(const Scene& scene, const std::vector<WallSolid>& walls) {
    const std::vector<Sweep> sweeps = sweeps_of(scene, walls);
    double speed = 0;
    for (std::size_t k = 0; k < walls.size(); ++k)
        speed = std::max(speed, sweeps[k].speed + scene.walls[k].velocity.norm());
    return speed;
}

int wall_layers_of(const Scene& scene) { return int(std::lround(2 * scene.sph.smoothing_ratio)); }

Numerics choose_numerics(const Scene& scene, const std::vector<Region>& fluids,
                         const std::vector<WallSolid>& walls) {
    const SphDefinition& sph = scene.sph;
    Numerics numerics;
    numerics.balanced_gravity = scene.simulation.gravity;
    for (int axis = 0; axis < 3; ++axis) {
        if (scene.simulation.periodic[axis]) numerics.balanced_gravity[axis] = 0;
    }

    numerics.wall_spacing = scene.simulation.spacing;
    if (fluids.empty()) {
        // Solids meet the walls' true faces. Their particles then serve only to show them.
        numerics.search_radius = contact_reach * scene.simulation.spacing;
        numerics.wall_layers = 1;
        if (!walls.empty())
            numerics.wall_spacing =
                std::max(numerics.wall_spacing, bounds_of({}, walls).sizes().maxCoeff() / 200);
        return numerics;
    }
    const double h = sph.smoothing_ratio * scene.simulation.spacing;
    numerics.smoothing_length = h;
    numerics.search_radius = numerics.support();
    numerics.shifting = sph.shifting.value_or(is_enclosed(scene, fluids, walls));
    numerics.wall_layers = wall_layers_of(scene);
    // Air gets in wherever heavy fluid with a free surface is pulled apart. Tension there would be
    // a cohesion that water does not have, and would hold splashes together.
    const double tension = most_tension(scene);
    numerics.holds_tension =
        numerics.shifting || tension > 0 || numerics.balanced_gravity.isZero(0);

    // Ten times the top speed keeps the density within about 1%. Where nothing moves, any will do.
    const double speed = expected_speed(scene, numerics.balanced_gravity, fluids, walls);
    numerics.sound_speed = sph.sound_speed.value_or(speed > 0 ? 10 * speed : 1);
    const auto [lightest, densest] =
        range_of(scene, [](const auto& fluid) { return fluid.density; });
    numerics.bulk_modulus = densest * numerics.sound_speed * numerics.sound_speed;

    // Artificial viscosity acts like a kinematic one of alpha times this (Monaghan 2005). By
    // default it only tops up what the fluid lacks, so it vanishes from a flow that is resolved.
    const double per_alpha = h * numerics.sound_speed / (2 * (scene.simulation.dimensions + 2));
    const auto [thinnest, thickest] =
        range_of(scene, [](const auto& fluid) { return fluid.viscosity; });
    numerics.artificial_viscosity =
        sph.artificial_viscosity.value_or(std::max(0.0, quieting_viscosity - thinnest / per_alpha));

    numerics.courant_length = sph.cfl * h;
    numerics.fastest_sound = std::sqrt(numerics.bulk_modulus / lightest);
    numerics.fall_length = sph.cfl * h / 4;
    // At an interface, the harmonic mean gives the lighter fluid up to twice its own viscosity.
    const double diffusivity = std::max(
        (thickest + numerics.artificial_viscosity * per_alpha) * (lightest < densest ? 2 : 1),
        sph.density_diffusion * h * numerics.sound_speed);
    numerics.viscous_step = std::min(h * h / (8 * diffusivity), never);
    // The period of the shortest capillary wave limits the step too (Brackbill et al. 1992).
    if (tension > 0)
        numerics.viscous_step =
            std::min(numerics.viscous_step, 0.1 * std::sqrt(h * h * h / tension));
    numerics.speed_limit = 10 * std::max(numerics.fastest_sound, speed);
    return numerics;
}

}  // namespace springtide
