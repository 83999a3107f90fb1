#include "engine/model/setup/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/base/host_limits.hpp"
#include "engine/model/setup/warnings.hpp"
#include "engine/model/solids/bodies.hpp"
#include "engine/scene/network_growth.hpp"

namespace springtide {
namespace {

// That one rank may hold. Kernels count them, and their values, in 32 bits.
constexpr double most_particles = 1e9;
// A fluid's tag has 48 bits for its id, and 16 for its fluid.
constexpr double most_ids = 1e14;
constexpr std::size_t most_fluids = 1U << 16U;
// An inlet counts its layers in 32 bits.
constexpr double most_layers = 1e9;
// Cells are numbered in 32 bits along each axis, also beyond the grid's ends.
constexpr double most_spacings_across = 5e8;
// The model, and the copy that is made for the device.
constexpr double host_bytes_per_particle = 130;

}  // namespace

void refuse_if_too_large(const Model& model, const std::vector<Region>& fluids) {
    const SimulationDefinition& simulation = model.scene.simulation;
    if (model.scene.fluids.size() > most_fluids)
        throw InputError(model.scene.fluids[most_fluids].place,
                         fmt::format("a scene may have {} fluids and inlets.", most_fluids));
    double count = 0;
    for (const Region& fluid : fluids)
        count += fluid.estimate(Region::Part::whole, simulation.spacing, 0);
    double shared = count;
    for (const WallSolid& solid : model.solids) {
        const double samples =
            solid.region.estimate(solid.container ? Region::Part::shell : Region::Part::skin,
                                  model.numerics.wall_spacing, model.numerics.wall_layers);
        count += samples;
        if (!solid.moves) shared += samples;
    }
    const double elsewhere = shared - shared / model.ranks->count();
    const auto memory = double(host_memory());
    const BodyEstimate bodies = estimate_bodies(model.scene);
    double bytes = (count - elsewhere) * host_bytes_per_particle + bodies.bytes;
    count += bodies.points;
    for (const NetworkDefinition& network : model.scene.networks) {
        count += double(network.points.size());
        bytes += network_bytes(double(network.points.size()), double(network.springs.size()));
    }
    const double limit =
        std::min(most_particles + elsewhere, bytes > 0 ? memory / bytes * count : 0);
    if (count <= limit) return;
    std::string doubts;
    for (const std::string& doubt : doubts_about_units(model.scene))
        doubts.append("\n").append(doubt);
    throw InputError(
        simulation.place,
        fmt::format("spacing = {:g} m needs about {:.3g} particles, and {} can "
                    "set up {:.3g}. Use a larger spacing; lengths are in metres.{}",
                    simulation.spacing, count,
                    model.ranks->several() ? "these ranks" : "this machine", limit, doubts));
}

void refuse_if_too_wide(const SceneDefinition& scene) {
    if (scene.fluids.empty() && scene.bodies.empty()) return;
    Bounds all;
    const auto add = [&](const auto& definition, const Bounds& bounds) {
        const double across = all.extend(bounds).sizes().maxCoeff();
        if (across <= most_spacings_across * scene.simulation.spacing) return;
        throw InputError(definition.place,
                         fmt::format("with \"{}\" the scene is {:.3g} m across, and the limit is "
                                     "{:g} spacings. Lengths are in metres.",
                                     definition.name, across, most_spacings_across));
    };
    const auto add_shapes = [&](const auto& list) {
        for (const auto& one : list)
            add(one, Region(one.shape, scene.simulation.dimensions).bounds());
    };
    add_shapes(scene.fluids);
    add_shapes(scene.bodies);
    add_shapes(scene.walls);
    add_shapes(scene.outlets);
    for (const NetworkDefinition& network : scene.networks) {
        for (const Vector& point : network.points) add(network, Bounds(point));
    }
}

void refuse_if_no_step_is_stable(const Model& model) {
    if (model.numerics.step_at_rest() > 1 / never) return;
    throw InputError(
        model.scene.simulation.place,
        "the stable time step is under 1e-30 s. Look for a size or a mass that is far too small.");
}

void refuse_if_inlets_give_too_many(const Model& model) {
    const double count = model.planned_ids();
    const double limit =
        std::min(most_ids, double(model.id_count()) + most_layers * double(model.inlet_sites()));
    if (count <= limit) return;
    throw InputError(
        model.scene.simulation.place,
        fmt::format("with what the inlets let in, the run needs about {:.3g} particles, and the "
                    "limit is {:.3g}. Use a larger spacing or a shorter duration.",
                    count, limit));
}

}  // namespace springtide
