#include "engine/step/probes.hpp"

#include <Eigen/QR>
#include <algorithm>

namespace springtide {
namespace {

// 0 in air, 1 under water, and a half at the surface. Saturating early at both ends keeps the
// ripple of the particle sum, and thin spray, out of a measurement.
double wetness(const FieldSample& sample) {
    const double share = sample.fluid / std::max(1 - sample.wall, 0.05);
    return std::clamp((share - 0.1) / 0.8, 0.0, 1.0);
}

// Point readings are full from the surface down, and fade out above it.
double presence(const FieldSample& sample) { return std::min(1.0, 2.5 * wetness(sample)); }

}  // namespace

int components_of(ProbeKind kind) {
    return kind == ProbeKind::velocity || kind == ProbeKind::force || kind == ProbeKind::position
               ? 3
               : 1;
}

Probes::Probes(const Model& model, Solver& solver)
    : model_(model), solver_(solver), rung_(model.scene.simulation.spacing / 2) {
    std::vector<Vector> points;
    for (const ProbeDefinition& probe : model.scene.probes) {
        const std::size_t first = points.size();
        const Vector at = probe.at.cwiseMax(model.domain.min()).cwiseMin(model.domain.max());
        if (probe.kind == ProbeKind::pressure || probe.kind == ProbeKind::velocity) {
            points.push_back(at);
        } else if (probe.kind == ProbeKind::height) {
            const auto rungs = long((model.domain.max().z() - at.z()) / rung_);
            for (long k = 0; k < rungs; ++k)
                points.emplace_back(at + (double(k) + 0.5) * rung_ * Vector::UnitZ());
        }
        points_.push_back({first, points.size() - first});
        shares_.push_back(probe.follows_point ? shares_of(probe) : std::vector<Share>());
    }
    const auto in_standing_wall = [&](const Vector& point) {
        return std::any_of(model.solids.begin(), model.solids.end(), [&](const WallSolid& wall) {
            return !wall.moves && wall.contains(point);
        });
    };
    // A gauge that stands against a wall is not inside it.
    for (const Vector& point : points) {
        in_wall_.push_back(
            in_standing_wall(point + Vector(1, model.dimensions() - 2, 0) * rung_ / 8) &&
            in_standing_wall(point - Vector(1, model.dimensions() - 2, 0) * rung_ / 8));
    }
    solver.watch(points);
}

// In a body, the weights that reproduce any uniform deformation and favour the nearest points. In a
// fluid or a network, the nearest particle alone.
auto Probes::shares_of(const ProbeDefinition& probe) const -> std::vector<Share> {
    const Particles& start = model_.particles;
    const double spacing = model_.scene.simulation.spacing;
    std::vector<std::pair<double, std::size_t>> near;
    for (std::size_t i = 0; i < start.size(); ++i) {
        const double distance = (start.position[i] - probe.at).norm() / spacing;
        if (start.object[i] == probe.of && distance < 3) near.emplace_back(distance, i);
    }
    std::sort(near.begin(), near.end());
    const bool body = !model_.is_fluid(probe.of) &&
                      probe.of < model_.scene.fluids.size() + model_.scene.bodies.size();
    if (!body || near[0].first < 1e-6) return {{start.id[near[0].second], 1}};

    near.resize(std::min<std::size_t>(near.size(), model_.dimensions() == 2 ? 5 : 10));
    Eigen::MatrixXd basis(4, near.size());
    for (std::size_t k = 0; k < near.size(); ++k) {
        basis.col(Eigen::Index(k)) << 1,
            (start.position[near[k].second] - start.position[near[0].second]) / spacing;
        basis.col(Eigen::Index(k)) /= near[k].first;
    }
    Eigen::Vector4d wanted;
    wanted << 1, (probe.at - start.position[near[0].second]) / spacing;
    const Eigen::VectorXd scaled = basis.completeOrthogonalDecomposition().solve(wanted);
    std::vector<Share> shares(near.size());
    for (std::size_t k = 0; k < near.size(); ++k)
        shares[k] = {start.id[near[k].second], scaled[Eigen::Index(k)] / near[k].first};
    return shares;
}

Vector Probes::position_of(const ProbeDefinition& probe, const std::vector<Share>& shares) {
    Vector sum = Vector::Zero();
    if (!model_.is_fluid(probe.of)) {
        if (shares.empty()) return solver_.centre_of(probe.of);
        for (const Share& share : shares) sum += share.weight * solver_.position_of(share.id);
        return sum;
    }
    const Particles state = solver_.capture()();
    double mass = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (shares.empty() ? state.object[i] != probe.of : state.id[i] != shares[0].id) continue;
        sum += state.mass[i] * state.position[i];
        mass += state.mass[i];
    }
    return sum / mass;
}

double Probes::front_of(const ProbeDefinition& probe) {
    // A particle stands for the fluid up to half a spacing ahead of it.
    const int sign = probe.direction.sign;
    if (model_.is_fluid(probe.of))
        return solver_.front(probe.of, probe.direction) +
               sign * model_.scene.simulation.spacing / 2;
    const Particles state = solver_.capture()();
    double furthest = NAN;
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (state.object[i] == probe.of)
            furthest = std::fmax(furthest, probe.direction.vector().dot(state.position[i]));
    }
    return sign * furthest;
}

// The wetted length, as a wire gauge measures it. A wall counts if there is water on top of it.
double Probes::height_of(Stretch column, const std::vector<FieldSample>& samples) const {
    double height = 0;
    double wet = 0;
    for (std::size_t k = column.first + column.count; k-- > column.first;) {
        wet = in_wall_[k] ? std::round(wet) : wetness(samples[k]);
        height += wet * rung_;
    }
    return height;
}

std::vector<double> Probes::read() {
    const std::vector<FieldSample> samples = solver_.sample();
    std::vector<double> values;
    const auto add_vector = [&](const Vector& vector) {
        values.insert(values.end(), vector.begin(), vector.end());
    };
    for (std::size_t k = 0; k < points_.size(); ++k) {
        const ProbeDefinition& probe = model_.scene.probes[k];
        const std::size_t point = points_[k].first;
        switch (probe.kind) {
            case ProbeKind::pressure:
                values.push_back(samples[point].pressure * presence(samples[point]));
                break;
            case ProbeKind::velocity:
                add_vector(samples[point].velocity * presence(samples[point]));
                break;
            case ProbeKind::height:
                values.push_back(height_of(points_[k], samples));
                break;
            case ProbeKind::front:
                values.push_back(front_of(probe));
                break;
            case ProbeKind::position:
                add_vector(position_of(probe, shares_[k]));
                break;
            case ProbeKind::force:
                add_vector(solver_.force_on(probe.of));
                break;
        }
    }
    return values;
}

}  // namespace springtide
