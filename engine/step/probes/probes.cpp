#include "engine/step/probes/probes.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <numbers>

#include "engine/model/diagnostics/orientations.hpp"
#include "engine/model/diagnostics/rigid_fit.hpp"
#include "engine/model/machines/gauges.hpp"
#include "engine/step/probes/fluid_boxes.hpp"
#include "engine/step/probes/wetness.hpp"

namespace springtide {
namespace {

// What the joints and the pins on a wall pull it with.
Load load_of_machines(const Model& model, MachineGauges& gauges, std::size_t wall,
                      const Vector& about) {
    Load load;
    for (std::size_t k = 0; k < model.scene.joints.size(); ++k) {
        if (model.scene.joints[k].between[0] != wall) continue;
        const JointReading joint = gauges.read_joint(k);
        load.add(joint.at - about, -joint.reaction.force);
        load.moment -= joint.reaction.moment;
    }
    for (const Pin& pin : model.structure->pins) {
        if (pin.to == wall) load += gauges.load_on_pin(pin, about);
    }
    return load;
}

Vector reaction_of(const Model& model, MachineGauges& gauges, const ProbeDefinition& probe) {
    if (!probe.pin) return gauges.read_joint(probe.of).reaction.force;
    const auto first = std::ranges::find(model.structure->pins, probe.of, &Pin::object);
    return -gauges.load_on_pin(first[std::ptrdiff_t(*probe.pin)], Vector::Zero()).force;
}

}  // namespace

int components_of(ProbeKind kind) {
    constexpr std::array vectors{ProbeKind::velocity,    ProbeKind::force,
                                 ProbeKind::position,    ProbeKind::moment,
                                 ProbeKind::orientation, ProbeKind::angular_velocity,
                                 ProbeKind::reaction,    ProbeKind::reaction_moment};
    return std::ranges::count(vectors, kind) > 0 ? 3 : 1;
}

Probes::Probes(const Model& model, Solver& solver)
    : model_(model), solver_(solver), rung_(model.scene.simulation.spacing / 2) {
    const bool has_fluid = !model.scene.fluids.empty();
    std::vector<bool> loaded(model.solids.size());
    for (const ProbeDefinition& probe : model.scene.probes) {
        Sensor& sensor = sensors_.emplace_back();
        sensor.at = probe.at;
        if (probe.kind < ProbeKind::front)
            sensor.at = probe.at.cwiseMax(model.domain.min()).cwiseMin(model.domain.max());
        sensor.first = sensor_points_;
        if (probe.kind == ProbeKind::pressure || probe.kind == ProbeKind::velocity)
            sensor.count = 1;
        // A gauge that is carried may sink to the bottom of the domain.
        if (probe.kind == ProbeKind::height)
            sensor.count = std::size_t(
                (model.domain.max().z() - (probe.on ? model.domain.min() : sensor.at).z()) / rung_);
        if (probe.on) {
            attach(sensor, *probe.on);
        } else if (probe.kind == ProbeKind::pressure && has_fluid) {
            attach(sensor);
        }
        if ((probe.kind == ProbeKind::force || probe.kind == ProbeKind::moment) &&
            probe.of < loaded.size())
            loaded[probe.of] = true;
        if (probe.kind == ProbeKind::position && probe.has_point)
            sensor.shares = shares_of(probe.of, probe.at);
        if (probe.kind == ProbeKind::flow_rate || probe.kind == ProbeKind::volume)
            sensor.box = fluid_box_of(model, probe);
        points_move_ |= probe.on && sensor.count > 0 && has_fluid;
        sensor_points_ += sensor.count;
    }
    junctions_ = find_junctions(model, loaded);
    points_move_ |= scenery_.moves() && sensor_points_ + junctions_.size() > 0;
    place_points();
}

// A point on the surface of a wall or a body moves with it. A thin wall has been thickened by up to
// a spacing on each side, so its surface as the scene gave it may lie that far inside.
void Probes::attach(Sensor& sensor) const {
    const double spacing = model_.scene.simulation.spacing;
    const double slack = spacing / 10;
    for (std::size_t wall = 0; wall < model_.solids.size(); ++wall) {
        const WallSolid& solid = model_.solids[wall];
        if (!solid.moves || !solid.contains(sensor.at, -slack) ||
            solid.contains(sensor.at, spacing + slack))
            continue;
        sensor.carrier = wall;
        return;
    }
    for (std::size_t k = 0; k < model_.scene.bodies.size() && sensor.shares.empty(); ++k) {
        const BodyDefinition& body = model_.scene.bodies[k];
        if (body.model == BodyModel::cloth) continue;
        const Region region(body.shape, model_.dimensions());
        if (region.contains(sensor.at, slack) && !region.contains(sensor.at, -slack))
            sensor.shares = shares_of(model_.scene.fluids.size() + k, sensor.at);
    }
}

// On a soft body, a point follows the matter around it. One that is further off follows the body's
// nearest rigid motion.
void Probes::attach(Sensor& sensor, std::size_t owner) const {
    const std::size_t body = owner - model_.solids.size();
    if (owner >= model_.solids.size() && model_.scene.bodies[body].model != BodyModel::rigid)
        sensor.shares = shares_of(model_.scene.fluids.size() + body, sensor.at);
    if (sensor.shares.empty()) sensor.carrier = owner;
}

SamplePoint Probes::point_of(const Sensor& sensor) const {
    const std::size_t walls = model_.solids.size();
    if (sensor.carrier && *sensor.carrier < walls)
        return scenery_.carried_by(*sensor.carrier, sensor.at);
    SamplePoint point{.position = sensor.at};
    if (sensor.carrier) {
        const std::size_t body = *sensor.carrier - walls;
        const BodyMotion motion = solver_.motion_of(body);
        point.position =
            motion.centre + motion.turn * (sensor.at - centre_at_rest(*model_.structure, body));
    } else if (!sensor.shares.empty()) {
        point.position = position_of(sensor.shares);
    }
    // A sensor that is lost with its body goes beyond the domain, where there is no fluid.
    if (!point.position.allFinite()) point.position = model_.domain.max() + model_.domain.sizes();
    return point;
}

// Tells the solver where to sample, with the scenery as it is now.
void Probes::place_points() {
    std::vector<SamplePoint> points;
    points.reserve(sensor_points_ + junctions_.size());
    for (std::size_t k = 0; k < sensors_.size(); ++k) {
        Sensor& sensor = sensors_[k];
        if (model_.scene.probes[k].kind == ProbeKind::height) {
            const Vector lowest = point_of(sensor).position + rung_ / 2 * Vector::UnitZ();
            sensor.in_solid = scenery_.in_solid(lowest, rung_, sensor.count);
            for (std::size_t rung = 0; rung < sensor.count; ++rung) {
                points.push_back({.position = lowest + double(rung) * rung_ * Vector::UnitZ()});
                scenery_.screen_by_walls(points.back());
            }
        } else if (sensor.count > 0) {
            points.push_back(point_of(sensor));
            scenery_.screen_by_walls(points.back());
            scenery_.screen_by_bodies(points.back());
        }
    }
    for (const WallJunction& junction : junctions_) {
        points.push_back(scenery_.carried_by(junction.standing, junction.position));
        scenery_.screen_by_walls(points.back());
    }
    solver_.watch(points);
}

// In a body, the weights that reproduce any uniform deformation and favour the nearest points. In a
// fluid or a network, the nearest particle alone.
auto Probes::shares_of(std::size_t object, const Vector& at) const -> std::vector<Share> {
    const Particles& start = model_.particles;
    const double spacing = model_.scene.simulation.spacing;
    std::vector<std::pair<double, std::size_t>> near;
    for (std::size_t i = 0; i < start.size(); ++i) {
        const double distance = (model_.place_in_scene(i) - at).norm() / spacing;
        if (start.object[i] == object && distance < 3) near.emplace_back(distance, i);
    }
    std::sort(near.begin(), near.end());
    if (model_.is_fluid(object)) {
        const auto [distance, id] =
            model_.ranks->least(near.empty() ? std::pair(never, std::uint64_t{0})
                                             : std::pair(near[0].first, start.id[near[0].second]));
        return distance < never ? std::vector<Share>{{id, 1}} : std::vector<Share>();
    }
    if (near.empty()) return {};
    const bool body = object < model_.scene.fluids.size() + model_.scene.bodies.size();
    if (!body || near[0].first < 1e-6) return {{start.id[near[0].second], 1}};

    near.resize(std::min<std::size_t>(near.size(), model_.dimensions() == 2 ? 5 : 10));
    const Vector& nearest = model_.place_in_scene(near[0].second);
    Eigen::MatrixXd basis(4, near.size());
    for (std::size_t k = 0; k < near.size(); ++k) {
        basis.col(Eigen::Index(k)) << 1,
            (model_.place_in_scene(near[k].second) - nearest) / spacing;
        basis.col(Eigen::Index(k)) /= near[k].first;
    }
    Eigen::Vector4d wanted;
    wanted << 1, (at - nearest) / spacing;
    const Eigen::VectorXd scaled = basis.completeOrthogonalDecomposition().solve(wanted);
    std::vector<Share> shares(near.size());
    for (std::size_t k = 0; k < near.size(); ++k)
        shares[k] = {start.id[near[k].second], scaled[Eigen::Index(k)] / near[k].first};
    return shares;
}

Vector Probes::position_of(const std::vector<Share>& shares) const {
    Vector sum = Vector::Zero();
    for (const Share& share : shares) sum += share.weight * solver_.position_of(share.id);
    return sum;
}

double Probes::front_of(const ProbeDefinition& probe) {
    // A particle stands for the fluid up to half a spacing ahead of it.
    const int sign = probe.direction.sign;
    if (model_.is_fluid(probe.of))
        return solver_.front(probe.of, probe.direction) +
               sign * model_.scene.simulation.spacing / 2;
    double furthest = NAN;
    for (const Vector& point : solver_.points_of(probe.of))
        furthest = std::fmax(furthest, probe.direction.vector().dot(point));
    return sign * furthest;
}

// The pair forces, with the load that belongs to this wall and that its neighbours took, less the
// converse. So the loads of all walls still add up to the momentum that they take.
Load Probes::load_on(const ProbeDefinition& probe, const Sensor& sensor,
                     const std::vector<FieldSample>& samples) {
    const std::size_t wall = probe.of;
    Vector about = Vector::Zero();
    if (probe.kind == ProbeKind::moment)
        about = probe.has_point ? point_of(sensor).position
                                : motion_of_owner(model_, solver_, wall).centre;
    if (!about.allFinite()) return {about, about};
    Load load = solver_.load_on(wall, about);
    if (wall < model_.solids.size())
        load += load_of_machines(model_, dynamic_cast<MachineGauges&>(solver_), wall, about);
    for (std::size_t k = 0; k < junctions_.size(); ++k) {
        const WallJunction& junction = junctions_[k];
        if (wall != junction.through && wall != junction.standing) continue;
        if (points_move_ &&
            !scenery_.wall_contains(
                junction.through, scenery_.carried_by(junction.standing, junction.anchor).position))
            continue;
        const FieldSample& sample = samples[sensor_points_ + k];
        load.add(scenery_.carried_by(junction.standing, junction.position).position - about,
                 (wall == junction.through ? 1 : -1) * sample.pressure * presence(sample) *
                     scenery_.turned_with(junction.standing, junction.transfer));
    }
    return load;
}

std::vector<double> Probes::read() {
    scenery_.move_walls(solver_.status().time, solver_.wall_motions());
    if (points_move_) {
        scenery_.move_bodies(solver_);
        place_points();
    }
    const std::vector<FieldSample> samples = solver_.sample();
    auto& machines = dynamic_cast<MachineGauges&>(solver_);
    std::vector<double> values;
    const auto add_vector = [&](const Vector& vector) {
        values.insert(values.end(), vector.begin(), vector.end());
    };
    for (std::size_t k = 0; k < sensors_.size(); ++k) {
        const ProbeDefinition& probe = model_.scene.probes[k];
        const Sensor& sensor = sensors_[k];
        const std::size_t point = sensor.first;
        switch (probe.kind) {
            case ProbeKind::pressure:
                values.push_back(samples[point].pressure * presence(samples[point]));
                break;
            case ProbeKind::velocity:
                add_vector(samples[point].velocity * presence(samples[point]));
                break;
            case ProbeKind::height:
                values.push_back(wetted_length(std::span(samples).subspan(point, sensor.count),
                                               sensor.in_solid, rung_));
                break;
            case ProbeKind::front:
                values.push_back(front_of(probe));
                break;
            case ProbeKind::position:
                add_vector(sensor.shares.empty() ? solver_.centre_of(probe.of)
                                                 : position_of(sensor.shares));
                break;
            case ProbeKind::force:
                add_vector(load_on(probe, sensor, samples).force);
                break;
            case ProbeKind::moment:
                add_vector(load_on(probe, sensor, samples).moment);
                break;
            case ProbeKind::orientation:
                add_vector(solver_.orientation_of(probe.of));
                break;
            case ProbeKind::angular_velocity:
                add_vector(motion_of_owner(model_, solver_, probe.of).spin);
                break;
            case ProbeKind::flow_rate:
            case ProbeKind::volume:
                values.push_back(solver_.fluid_in(sensor.box.value()));
                break;
            case ProbeKind::tension:
                values.push_back(
                    solver_.tension_in(probe.of - model_.solids.size(), probe.mooring));
                break;
            case ProbeKind::reaction:
                add_vector(reaction_of(model_, machines, probe));
                break;
            case ProbeKind::reaction_moment:
                add_vector(machines.read_joint(probe.of).reaction.moment);
                break;
            case ProbeKind::angle:
                values.push_back(machines.read_joint(probe.of).coordinate * 180 / std::numbers::pi);
                break;
            case ProbeKind::travel:
                values.push_back(machines.read_joint(probe.of).coordinate);
                break;
        }
    }
    return values;
}

}  // namespace springtide
