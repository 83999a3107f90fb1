#include "engine/model/machines/pins.hpp"

#include <fmt/format.h>

#include <map>

#include "engine/base/errors.hpp"
#include "engine/model/machines/joints.hpp"

namespace springtide {
namespace {

void take_on_tied_mass(const Structure& structure, RigidBody& rigid) {
    std::ranges::sort(rigid.tied);
    Vector moment = rigid.mass * (rigid.centre - rigid.origin);
    for (const std::uint32_t point : rigid.tied) {
        const Vector arm = structure.rest[point] - rigid.origin;
        rigid.mass += structure.mass[point];
        rigid.inertia += structure.mass[point] * inertia_at(arm);
        rigid.reach = std::max(rigid.reach, arm.norm());
        moment += structure.mass[point] * arm;
    }
    const Vector shift = moment / rigid.mass;
    rigid.centre = rigid.origin + shift;
    if (!rigid.hinged) {
        rigid.origin = rigid.centre;
        rigid.inertia -= rigid.mass * inertia_at(shift);
        rigid.velocity += rigid.spin.cross(shift);
        rigid.reach += shift.norm();
    }
    rigid.inverse_inertia = inverse_inertia_of(rigid);
}

}  // namespace

Eigen::Matrix3d inverse_inertia_of(const RigidBody& rigid) {
    if (rigid.axle.isZero(0)) return rigid.inertia.inverse();
    return rigid.axle * rigid.axle.transpose() / rigid.axle.dot(rigid.inertia * rigid.axle);
}

void add_pins(const Model& model, const std::vector<PinDefinition>& pins, const std::string& name,
              Structure& structure) {
    const auto object = std::uint32_t(structure.objects.size() - 1);
    const std::uint32_t first = structure.objects.back().first;
    std::map<std::uint32_t, std::optional<std::size_t>> carriers;
    for (const PinDefinition& definition : pins) {
        std::vector<std::uint32_t> points = definition.points;
        for (std::uint32_t& point : points) point += first;
        if (definition.shape) {
            const Region region(*definition.shape, model.dimensions());
            for (std::uint32_t i = first; i < structure.size(); ++i) {
                if (region.contains(structure.rest[i], 1e-4 * model.scene.simulation.spacing))
                    points.push_back(i);
            }
        }
        if (points.empty())
            throw InputError(
                definition.place,
                fmt::format("a pin of \"{}\" holds none of its points.{}", name,
                            object < model.scene.bodies.size()
                                ? " They lie on its surface, and one spacing apart inside it."
                                : ""));
        Pin& pin = structure.pins.emplace_back(Pin{object, definition.to, {}});
        for (const std::uint32_t point : points) {
            // A point that `pinned` lists stands still.
            const auto [entry, added] =
                carriers.try_emplace(point, structure.pinned[point] ? std::nullopt : pin.to);
            if (entry->second != pin.to)
                throw InputError(
                    definition.place,
                    fmt::format("point {} of \"{}\" is pinned to two different things.",
                                point - first, name));
            if (added) pin.points.push_back(point);
            structure.pinned[point] = true;
        }
        std::ranges::sort(pin.points);
    }
}

void tie_pins(Model& model, Structure& structure) {
    for (const Pin& pin : structure.pins) {
        if (!pin.to) continue;
        const Carrier carrier = carrier_of(model.scene, structure, *pin.to);
        for (const std::uint32_t point : pin.points) {
            Vector& velocity = model.particles.velocity[model.first_solid_row() + point];
            if (carrier.wall) {
                const Motion& motion = *model.scene.walls[*carrier.wall].motion;
                const Pose pose = motion.at(0);
                velocity = pose.velocity_at(pose.turn * (structure.rest[point] - motion.pivot()));
            } else if (carrier.rigid) {
                RigidBody& rigid = structure.rigid_bodies[*carrier.rigid];
                velocity = rigid.velocity + rigid.spin.cross(structure.rest[point] - rigid.origin);
                rigid.tied.push_back(point);
                structure.pinned[point] = false;
                structure.carried[point] = true;
            }
        }
    }
    for (RigidBody& rigid : structure.rigid_bodies) {
        if (!rigid.tied.empty()) take_on_tied_mass(structure, rigid);
    }
}

void check_pins(const Model& model) {
    const Structure& structure = *model.structure;
    for (const Pin& pin : structure.pins) {
        if (!pin.to) continue;
        const Carrier carrier = carrier_of(model.scene, structure, *pin.to);
        if (!carrier.rigid && !carrier.wall) continue;
        const Eigen::Isometry3d placement = first_placement(model, carrier);
        for (const std::uint32_t point : pin.points) {
            const double gap = (model.particles.position[model.first_solid_row() + point] -
                                placement * structure.rest[point])
                                   .norm();
            if (gap < 0.05 * model.scene.simulation.spacing) continue;
            const std::size_t bodies = model.scene.bodies.size();
            throw InputError(
                pin.object < bodies ? model.scene.bodies[pin.object].place
                                    : model.scene.networks[pin.object - bodies].place,
                fmt::format(
                    "\"{}\" would start {:.3g} m from what it is pinned to, where the earlier "
                    "run has left it. Start afresh, or give the pin as that run had it.",
                    model.scene.object_names()[model.scene.fluids.size() + pin.object], gap));
        }
    }
}

}  // namespace springtide
