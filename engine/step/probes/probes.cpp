#include "engine/step/probes/probes.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "engine/step/probes/wetness.hpp"

namespace springtide {

int components_of(ProbeKind kind) {
    return kind == ProbeKind::velocity || kind == ProbeKind::force || kind == ProbeKind::position
               ? 3
               : 1;
}

Probes::Probes(const Model& model, Solver& solver)
    : model_(model), solver_(solver), rung_(model.scene.simulation.spacing / 2) {
    const bool has_fluid = !model.scene.fluids.empty();
    std::vector<bool> loaded(model.solids.size());
    for (const ProbeDefinition& probe : model.scene.probes) {
        Sensor& sensor = sensors_.emplace_back();
        sensor.at = probe.at.cwiseMax(model.domain.min()).cwiseMin(model.domain.max());
        sensor.first = sensor_points_;
        if (probe.kind == ProbeKind::pressure || probe.kind == ProbeKind::velocity)
            sensor.count = 1;
        if (probe.kind == ProbeKind::height)
            sensor.count = std::size_t((model.domain.max().z() - sensor.at.z()) / rung_);
        if (probe.kind == ProbeKind::pressure && has_fluid) attach(sensor);
        if (probe.kind == ProbeKind::force && probe.of < loaded.size()) loaded[probe.of] = true;
        if (probe.follows_point) sensor.shares = shares_of(probe.of, probe.at);
        sensor_points_ += sensor.count;
    }
    junctions_ = find_junctions(model, loaded);
    points_move_ = scenery_.moves() && sensor_points_ + junctions_.size() > 0;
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

SamplePoint Probes::point_of(const Sensor& sensor) const {
    if (sensor.carrier) return scenery_.carried_by(*sensor.carrier, sensor.at);
    if (sensor.shares.empty()) return {.position = sensor.at};
    SamplePoint point;
    for (const Share& share : sensor.shares)
        point.position += share.weight * scenery_.position_of(share.id);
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
            const Vector lowest = sensor.at + rung_ / 2 * Vector::UnitZ();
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
        const double distance = (start.position[i] - at).norm() / spacing;
        if (start.object[i] == object && distance < 3) near.emplace_back(distance, i);
    }
    if (near.empty()) return {};
    std::sort(near.begin(), near.end());
    const bool body = !model_.is_fluid(object) &&
                      object < model_.scene.fluids.size() + model_.scene.bodies.size();
    if (!body || near[0].first < 1e-6) return {{start.id[near[0].second], 1}};

    near.resize(std::min<std::size_t>(near.size(), model_.dimensions() == 2 ? 5 : 10));
    Eigen::MatrixXd basis(4, near.size());
    for (std::size_t k = 0; k < near.size(); ++k) {
        basis.col(Eigen::Index(k)) << 1,
            (start.position[near[k].second] - start.position[near[0].second]) / spacing;
        basis.col(Eigen::Index(k)) /= near[k].first;
    }
    Eigen::Vector4d wanted;
    wanted << 1, (at - start.position[near[0].second]) / spacing;
    const Eigen::VectorXd scaled = basis.completeOrthogonalDecomposition().solve(wanted);
    std::vector<Share> shares(near.size());
    for (std::size_t k = 0; k < near.size(); ++k)
        shares[k] = {start.id[near[k].second], scaled[Eigen::Index(k)] / near[k].first};
    return shares;
}

Vector Probes::position_of(const ProbeDefinition& probe, const std::vector<Share>& shares) {
    if (shares.empty()) return solver_.centre_of(probe.of);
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
Vector Probes::force_on(std::size_t wall, const std::vector<FieldSample>& samples) {
    Vector force = solver_.force_on(wall);
    for (std::size_t k = 0; k < junctions_.size(); ++k) {
        const WallJunction& junction = junctions_[k];
        if (wall != junction.through && wall != junction.standing) continue;
        if (points_move_ &&
            !scenery_.wall_contains(
                junction.through, scenery_.carried_by(junction.standing, junction.anchor).position))
            continue;
        const FieldSample& sample = samples[sensor_points_ + k];
        force += (wall == junction.through ? 1 : -1) * sample.pressure * presence(sample) *
                 scenery_.turned_with(junction.standing, junction.transfer);
    }
    return force;
}

std::vector<double> Probes::read() {
    if (points_move_) {
        scenery_.update(solver_, solver_.status().time);
        place_points();
    }
    const std::vector<FieldSample> samples = solver_.sample();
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
                add_vector(position_of(probe, sensor.shares));
                break;
            case ProbeKind::force:
                add_vector(force_on(probe.of, samples));
                break;
        }
    }
    return values;
}

}  // namespace springtide
