#include "engine/model/setup/build_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/geometry/mesh_region.hpp"
#include "engine/model/defaults/choose_numerics.hpp"
#include "engine/model/defaults/substeps.hpp"
#include "engine/model/fluid/flows.hpp"
#include "engine/model/formulas/formula_numerics.hpp"
#include "engine/model/setup/earlier_state.hpp"
#include "engine/model/setup/limits.hpp"
#include "engine/model/setup/outlet_faces.hpp"
#include "engine/model/setup/sampling.hpp"
#include "engine/model/setup/velocity_fields.hpp"
#include "engine/model/setup/warnings.hpp"
#include "engine/model/shared_rows.hpp"
#include "engine/model/solids/bodies.hpp"

namespace springtide {
namespace {

void check_followed_point(const Model& model, const ProbeDefinition& probe) {
    double nearest = never;
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        if (model.particles.object[i] == probe.of)
            nearest = std::min(nearest, (model.place_in_scene(i) - probe.at).norm());
    }
    nearest = model.ranks->least(nearest);
    if (nearest <= 1.5 * model.scene.simulation.spacing) return;
    throw InputError(
        probe.place,
        fmt::format("probe \"{}\" is not on \"{}\": the nearest point of it is {:.3g} m away.",
                    probe.name, model.scene.object_names()[probe.of], nearest));
}

void check_probes(const Model& model) {
    for (const ProbeDefinition& probe : model.scene.probes) {
        if (probe.kind == ProbeKind::position && probe.has_point)
            check_followed_point(model, probe);
        if (probe.kind == ProbeKind::flow_rate || probe.kind == ProbeKind::volume) {
            if (!model.scene.fluids.empty() && model.domain.intersects(probe.box)) continue;
            throw InputError(
                probe.place,
                fmt::format("probe \"{}\" can never have fluid in its box, for {}.", probe.name,
                            model.scene.fluids.empty() ? "the scene has none"
                                                       : "that is outside the domain"));
        }
        if (probe.kind >= ProbeKind::front) continue;
        if (model.domain.exteriorDistance(probe.at) < 1e-6 * model.scene.simulation.spacing)
            continue;
        throw InputError(probe.place,
                         fmt::format("probe \"{}\" at ({:g}, {:g}, {:g}) is outside the domain.",
                                     probe.name, probe.at.x(), probe.at.y(), probe.at.z()));
    }
}

// In 2-D, y is ignored.
void flatten(SceneDefinition& scene) {
    scene.simulation.gravity.y() = 0;
    if (scene.simulation.gravity_change) scene.simulation.gravity_change->flatten({1, 0, 1});
    scene.simulation.periodic[1] = false;
    for (FluidDefinition& fluid : scene.fluids) fluid.velocity.y() = 0;
    for (WallDefinition& wall : scene.walls) wall.velocity.y() = 0;
    for (ProbeDefinition& probe : scene.probes) probe.at.y() = 0;
    for (BodyDefinition& body : scene.bodies) {
        body.velocity.y() = 0;
        if (body.hinge) body.hinge->at.y() = 0;
    }
    for (NetworkDefinition& network : scene.networks) {
        for (Vector& point : network.points) point.y() = 0;
        for (Vector& velocity : network.velocity) velocity.y() = 0;
    }
}

// Networks need a spacing only as the scale of their contact with walls.
double spacing_for_networks(const SceneDefinition& scene) {
    Bounds bounds = bounds_of_solids(scene);
    double spacing = never;
    for (const WallDefinition& wall : scene.walls) {
        const Region region(wall.shape, scene.simulation.dimensions);
        if (bounds.sizes().isZero(0)) bounds.extend(region.bounds());
        // A sheet has no thickness to resolve.
        if (region.mesh() != nullptr && region.mesh()->surface().is_sheet(0)) continue;
        spacing =
            std::min(spacing, 2 * region.frame().half.head(scene.simulation.dimensions).minCoeff());
    }
    return std::min(spacing, (bounds.sizes().isZero(0) ? 1 : bounds.sizes().maxCoeff()) / 50);
}

void plant_trees(Model& model) {
    const SimulationDefinition& simulation = model.scene.simulation;
    const auto padded = [&](const Region& region, double thickness) {
        // A corner reaches further than the faces, and a region may go on along a periodic axis.
        Vector margin = Vector::Constant(2 * thickness + simulation.spacing);
        for (int axis = 0; axis < 3; ++axis) {
            if (simulation.periodic[axis] || (axis == 1 && model.dimensions() == 2))
                margin[axis] = never;
        }
        return Bounds(region.bounds().min() - margin, region.bounds().max() + margin);
    };
    std::vector<Bounds> walls;
    for (const WallSolid& wall : model.solids) {
        const bool plain = !wall.container && wall.region.mesh() == nullptr;
        walls.push_back(padded(wall.region, plain ? 0 : wall.thickness));
    }
    model.wall_tree = BoundsTree(std::move(walls));
    std::vector<Bounds> bodies;
    bodies.reserve(model.displacers.size());
    for (const Region& body : model.displacers) bodies.push_back(padded(body, 0));
    model.displacer_tree = BoundsTree(std::move(bodies));
}

}  // namespace

Model build_model(SceneDefinition scene, const Ranks& ranks) {
    if (scene.simulation.dimensions == 2) flatten(scene);
    if (scene.simulation.spacing == 0) scene.simulation.spacing = spacing_for_networks(scene);
    Model model;
    model.ranks = &ranks;
    plan_flows(scene, model.warnings);
    model.scene = std::move(scene);
    const SimulationDefinition& simulation = model.scene.simulation;

    std::vector<Region> fluids;
    fluids.reserve(model.scene.fluids.size());
    for (const FluidDefinition& fluid : model.scene.fluids)
        fluids.emplace_back(fluid.shape, simulation.dimensions);
    model.solids = wall_solids_of(model.scene, model.warnings);
    for (std::uint32_t k = 0; k < model.scene.bodies.size(); ++k) {
        if (model.scene.bodies[k].model == BodyModel::cloth) continue;
        model.displacers.emplace_back(model.scene.bodies[k].shape, simulation.dimensions);
        model.displacer_bodies.push_back(k);
    }
    survey_velocity_fields(model, fluids);
    find_outlet_faces(model, fluids);
    choose_direct_viscosities(model.scene, fluids, model.solids);
    model.numerics = choose_numerics(model.scene, fluids, model.solids);

    model.domain = choose_domain(model.scene, model.numerics, fluids, model.solids);
    const EarlierState* const earlier = model.scene.earlier.get();
    if (earlier != nullptr) widen_domain_for(*earlier, model);
    for (int axis = 0; axis < 3; ++axis) {
        if (!simulation.periodic[axis]) continue;
        const double from = model.domain.min()[axis];
        const double to = model.domain.max()[axis];
        for (Region& fluid : fluids) fluid.join_ends(axis, from, to);
        for (WallSolid& solid : model.solids) solid.region.join_ends(axis, from, to);
    }
    plant_trees(model);
    refuse_if_too_large(model, fluids);
    refuse_if_too_wide(model.scene);

    sample_walls(model);
    if (!fluids.empty()) {
        sample_fluids(model, fluids);
        open_inlets_and_outlets(model);
        balance_fluids(model, fluids);
    }
    count_walls(model);
    sample_solids(model);
    apply_velocity_fields(model);
    part_fluid_from_sheets(model);
    if (earlier != nullptr) take_over(*earlier, fluids, model);
    refuse_if_inlets_give_too_many(model);
    if (model.structure->size() > 0) choose_solid_numerics(model);
    choose_formula_numerics(model);
    refuse_if_no_step_is_stable(model);
    choose_coupled_steps(model, model.numerics);
    check_probes(model);
    add_warnings(model, fluids);
    return model;
}

}  // namespace springtide
