#include "engine/model/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/bodies.hpp"
#include "engine/model/errors.hpp"
#include "engine/model/flows.hpp"
#include "engine/model/formulas/formula_numerics.hpp"
#include "engine/model/in_parallel.hpp"
#include "engine/model/limits.hpp"
#include "engine/model/mesh/mesh_region.hpp"
#include "engine/model/numerics.hpp"
#include "engine/model/sampling.hpp"
#include "engine/model/substeps.hpp"
#include "engine/model/warnings.hpp"

namespace springtide {
namespace {

void check_followed_point(const Model& model, const ProbeDefinition& probe) {
    double nearest = never;
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        if (model.particles.object[i] == probe.of)
            nearest = std::min(nearest, (model.particles.position[i] - probe.at).norm());
    }
    if (nearest <= 1.5 * model.scene.simulation.spacing) return;
    throw InputError(
        probe.place,
        fmt::format("probe \"{}\" is not on \"{}\": the nearest point of it is {:.3g} m away.",
                    probe.name, model.scene.object_names()[probe.of], nearest));
}

void check_probes(const Model& model) {
    for (const ProbeDefinition& probe : model.scene.probes) {
        if (probe.kind == ProbeKind::position && probe.follows_point)
            check_followed_point(model, probe);
        if (probe.kind >= ProbeKind::front) continue;
        if (model.domain.exteriorDistance(probe.at) < 1e-6 * model.scene.simulation.spacing)
            continue;
        throw InputError(probe.place,
                         fmt::format("probe \"{}\" at ({:g}, {:g}, {:g}) is outside the domain.",
                                     probe.name, probe.at.x(), probe.at.y(), probe.at.z()));
    }
}

// In 2-D, y is ignored.
void flatten(Scene& scene) {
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
double spacing_for_networks(const Scene& scene) {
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

}  // namespace

void Particles::resize(std::size_t count) {
    const auto resize_one = [count](auto& column) {
        // One that grows again, as it does for each of many bodies, must keep room to spare.
        if (column.empty()) reserve_in_parallel(column, count);
        column.resize(count);
    };
    resize_one(id);
    resize_one(object);
    resize_one(mass);
    resize_one(position);
    resize_one(velocity);
    resize_one(density);
    resize_one(air);
}

void Particles::append(const Particles& other, std::size_t row) {
    id.push_back(other.id[row]);
    object.push_back(other.object[row]);
    mass.push_back(other.mass[row]);
    position.push_back(other.position[row]);
    velocity.push_back(other.velocity[row]);
    density.push_back(other.density[row]);
    air.push_back(other.air[row]);
}

void Particles::compress(std::size_t row, double compression) {
    density[row] *= 1 + compression;
    mass[row] *= 1 + compression;
}

bool Model::inside_body(const Vector& point) const {
    return displacer_tree.any_in(vicinity(point),
                                 [&](std::uint32_t k) { return displacers[k].contains(point); });
}

std::size_t Model::inlet_sites() const {
    std::size_t count = 0;
    for (const Inlet& inlet : inlets) count += inlet.sites.size();
    return count;
}

Vector Model::balanced_gravity_at(double time) const {
    Vector gain = scene.simulation.gravity_gain(time);
    for (int axis = 0; axis < 3; ++axis) {
        if (scene.simulation.periodic[axis]) gain[axis] = 0;
    }
    return numerics.balanced_gravity + gain;
}

bool Model::inside_wall(const Vector& point, double depth) const {
    return wall_tree.any_in(vicinity(point, 2 * std::max(-depth, 0.0)),
                            [&](std::uint32_t k) { return solids[k].contains(point, depth); });
}

bool Model::holds_solid(const Vector& point) const {
    for (int axis = 0; scene.simulation.domain && axis < 3; ++axis) {
        if (!scene.simulation.periodic[axis] &&
            !(point[axis] >= domain.min()[axis] && point[axis] <= domain.max()[axis]))
            return false;
    }
    return true;
}

Vector Model::wrapped(Vector point) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (!scene.simulation.periodic[axis]) continue;
        const double period = domain.sizes()[axis];
        point[axis] -= period * std::floor((point[axis] - domain.min()[axis]) / period);
        point[axis] = std::clamp(point[axis], domain.min()[axis], domain.max()[axis]);
    }
    return point;
}

std::size_t Model::fluid_count(const Particles& state) const {
    const auto fluid = [&](std::uint32_t object) { return is_fluid(object); };
    return std::size_t(std::partition_point(state.object.begin(), state.object.end(), fluid) -
                       state.object.begin());
}

double Model::margin_of(std::size_t body) const {
    return std::min(structure->objects[body].thickness / 2, scene.simulation.spacing / 4);
}

double Model::compression_of(const Particles& state, std::size_t index) const {
    return state.density[index] / scene.fluids[state.object[index]].density - 1;
}

double Model::pressure_of(const Particles& state, std::size_t index) const {
    const double gain = state.sound_speed_gain;
    return gain * gain * numerics.pressure_at(compression_of(state, index), state.air[index]);
}

namespace {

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

Model build_model(Scene scene) {
    if (scene.simulation.dimensions == 2) flatten(scene);
    if (scene.simulation.spacing == 0) scene.simulation.spacing = spacing_for_networks(scene);
    Model model;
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
    model.numerics = choose_numerics(model.scene, fluids, model.solids);

    model.domain = choose_domain(model.scene, model.numerics, fluids, model.solids);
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
    sample_solids(model);
    refuse_if_inlets_give_too_many(model);
    part_fluid_from_sheets(model);
    if (model.structure->size() > 0) choose_solid_numerics(model);
    choose_formula_numerics(model);
    refuse_if_no_step_is_stable(model);
    choose_coupled_steps(model, model.numerics);
    check_probes(model);
    add_warnings(model, fluids);
    return model;
}

}  // namespace springtide
