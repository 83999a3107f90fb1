#include "engine/step/probes.hpp"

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
    return kind == ProbeKind::velocity || kind == ProbeKind::force ? 3 : 1;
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
    }
    // A gauge that stands against a wall is not inside it.
    for (const Vector& point : points) {
        in_wall_.push_back(
            model.inside_wall(point + Vector(1, model.dimensions() - 2, 0) * rung_ / 8) &&
            model.inside_wall(point - Vector(1, model.dimensions() - 2, 0) * rung_ / 8));
    }
    solver.watch(points);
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
                // A particle stands for the fluid up to half a spacing ahead of it.
                values.push_back(solver_.front(probe.of, probe.direction) +
                                 probe.direction.sign * model_.scene.simulation.spacing / 2);
                break;
            case ProbeKind::force:
                add_vector(solver_.force_on(probe.of));
                break;
        }
    }
    return values;
}

}  // namespace springtide
