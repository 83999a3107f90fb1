#include "engine/model/solids/bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/base/errors.hpp"
#include "engine/model/formulas/formula_numerics.hpp"
#include "engine/model/formulas/spring_laws.hpp"
#include "engine/model/machines/pins.hpp"

namespace springtide {
namespace {

// A pin anywhere holds the whole of a rigid body.
void finish_rigid_body(bool pinned, Structure& structure) {
    structure.carried.resize(structure.size());
    for (std::size_t i = structure.objects.back().first; i < structure.size(); ++i) {
        structure.pinned[i] = pinned;
        structure.carried[i] = !pinned;
    }
}

void add_network(const Model& model, const NetworkDefinition& network, Structure& structure) {
    const std::uint32_t first = structure.objects.back().first;
    for (std::size_t i = 0; i < network.points.size(); ++i) {
        structure.rest.push_back(network.points[i]);
        structure.mass.push_back(each(network.mass, i));
    }
    structure.pinned.resize(structure.size());
    for (const std::uint32_t point : network.pinned) structure.pinned[first + point] = true;
    add_pins(model, network.pins, network.name, structure);

    Springs& springs = structure.springs;
    std::map<SpringMaterial, std::uint32_t> known;
    for (std::size_t k = 0; k < network.springs.size(); ++k) {
        const auto [a, b] = network.springs[k];
        const SpringMaterial material{each(network.stiffness, k), each(network.damping, k),
                                      each(network.breaking_strain, k)};
        const auto [entry, added] =
            known.try_emplace(material, std::uint32_t(springs.materials.size()));
        if (added) springs.materials.push_back(material);
        const double rest = network.rest_length.empty()
                                ? (network.points[b] - network.points[a]).norm()
                                : each(network.rest_length, k);
        if (rest == 0 && material.breaking_strain > 0) {
            throw InputError(
                network.place,
                fmt::format("spring {} of \"{}\" has no rest length, so it cannot have "
                            "a breaking_strain.",
                            k, network.name));
        }
        springs.list.push_back({first + a, first + b, entry->second, rest});
        if (network.diameter.empty() || model.scene.fluids.empty()) continue;
        structure.segments.push_back({{first + a, first + b},
                                      std::uint32_t(&network - model.scene.networks.data()),
                                      rest,
                                      each(network.diameter, k)});
    }
}

}  // namespace

BodyEstimate estimate_bodies(const SceneDefinition& scene) {
    BodyEstimate total;
    for (const BodyDefinition& body : scene.bodies) {
        const Vector across = 2 * Region(body.shape, scene.simulation.dimensions).frame().half /
                                  scene.simulation.spacing +
                              Vector::Ones();
        const bool cloth = body.model == BodyModel::cloth;
        const double points =
            across.prod() / (cloth ? across.head(scene.simulation.dimensions).minCoeff() : 1);
        total.points += points;
        total.bytes += points * (scene.simulation.dimensions == 2 ? 600 : 900);
    }
    return total;
}

void sample_solids(Model& model) {
    const SceneDefinition& scene = model.scene;
    Particles& particles = model.particles;
    auto structure = std::make_shared<Structure>();
    structure->first_id = model.particle_count();
    const std::size_t first_row = particles.size();

    const auto add_object = [&](const auto& definition, const std::vector<Vector>& velocities,
                                auto build) {
        const auto object = std::uint32_t(scene.fluids.size() + structure->objects.size());
        const std::size_t springs = structure->springs.list.size();
        const std::size_t elements = structure->element_count();
        SolidObject& added = structure->objects.emplace_back();
        added.first = std::uint32_t(structure->size());
        build();
        added.count = std::uint32_t(structure->size()) - added.first;
        added.springs = structure->springs.list.size() - springs;
        added.elements = structure->element_count() - elements;

        particles.resize(first_row + structure->size());
        for (std::uint32_t i = added.first; i < structure->size(); ++i) {
            const std::size_t row = first_row + i;
            particles.id[row] = structure->first_id + i;
            particles.object[row] = object;
            particles.mass[row] = structure->mass[i];
            particles.position[row] = structure->rest[i];
            particles.velocity[row] =
                structure->pinned[i] ? Vector::Zero() : each(velocities, i - added.first);
            if (!scene.simulation.domain || model.holds_solid(structure->rest[i])) continue;
            throw InputError(
                definition.place,
                fmt::format("\"{}\" reaches outside simulation.domain.", definition.name));
        }
    };
    for (std::uint32_t k = 0; k < scene.bodies.size(); ++k) {
        const BodyDefinition& body = scene.bodies[k];
        add_object(body, {body.velocity}, [&] {
            if (body.model == BodyModel::cloth) {
                add_cloth(model, k, *structure);
                if (!scene.fluids.empty()) add_sheet_samples(model, k, *structure);
            } else {
                add_volume_body(model, k, *structure);
            }
            if (structure->size() == structure->objects.back().first) {
                throw InputError(body.place,
                                 fmt::format("\"{}\" has no points: all of it is inside "
                                             "a wall or a later body.",
                                             body.name));
            }
            structure->pinned.resize(structure->size());
            add_pins(model, body.pins, body.name, *structure);
            if (body.model == BodyModel::rigid) finish_rigid_body(!body.pins.empty(), *structure);
        });
    }
    for (const NetworkDefinition& network : scene.networks)
        add_object(network, network.velocity, [&] { add_network(model, network, *structure); });
    const auto is_bare = [](const NetworkDefinition& network) { return network.diameter.empty(); };
    if (const auto bare = std::ranges::find_if(scene.networks, is_bare);
        !scene.fluids.empty() && bare != scene.networks.end())
        model.warnings.push_back(
            bare->place +
            ": networks do not feel fluid unless they have a diameter, and pass through it.");
    structure->carried.resize(structure->size());
    for (const RigidBody& rigid : structure->rigid_bodies) {
        const SolidObject& object = structure->objects[rigid.body];
        for (std::size_t i = object.first; i < object.first + object.count; ++i)
            particles.velocity[first_row + i] +=
                rigid.spin.cross(structure->rest[i] - rigid.origin);
    }
    tie_pins(model, *structure);
    model.numerics.slow_speed = slow_speed_of(model);
    give_springs_their_laws(model, *structure);
    model.structure = std::move(structure);
}

}  // namespace springtide
