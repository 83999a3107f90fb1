#include "engine/model/formulas/drive.hpp"

#include <cmath>

#include "engine/model/formulas/samples.hpp"
#include "engine/scene/formula.hpp"

namespace springtide {
namespace {

constexpr int drive_samples = 1024;

// The derivatives of a vector by the three inputs from `slot`, by columns.
class Jacobian {
  public:
    Jacobian(const Formula& formula, std::uint32_t slot) {
        for (std::uint32_t k = 0; k < 3; ++k) columns_[k] = formula.expression.derivative(slot + k);
    }

    [[nodiscard]] Eigen::Matrix3d at(std::span<const double> inputs) const {
        Eigen::Matrix3d slopes;
        for (int k = 0; k < 3; ++k) columns_[k].evaluate(inputs, {slopes.col(k).data(), 3});
        return slopes.allFinite() ? slopes : Eigen::Matrix3d::Zero();
    }

  private:
    std::array<expression::Expression, 3> columns_;
};

// Drag is taken implicitly, so that any is stable.
double speed_in_place(const Formula& formula, std::vector<double> inputs, double duration) {
    constexpr int steps = 251;
    const Jacobian drag(formula, slots::velocity);
    const double step = duration / steps;
    Vector velocity = Vector::Zero();
    double fastest = 0;
    for (int k = 0; k < steps; ++k) {
        inputs[slots::time] = (k + 0.5) * step;
        set_vector(inputs, slots::velocity, velocity);
        velocity += step * formula.vector_at(inputs) / (1 + step * drag.at(inputs).norm());
        if (!(velocity.norm() < 1e12)) break;
        fastest = std::max(fastest, velocity.norm());
    }
    return fastest;
}

double typical_mass(const SceneDefinition& scene, std::uint32_t object) {
    const double volume = std::pow(scene.simulation.spacing, scene.simulation.dimensions);
    if (object < scene.fluids.size()) return scene.fluids[object].density * volume;
    const std::size_t solid = object - scene.fluids.size();
    if (solid < scene.bodies.size()) return scene.bodies[solid].density * volume;
    return scene.networks[solid - scene.bodies.size()].mass.front();
}

}  // namespace

// A force that fills a share of a box of d dimensions acts over that share to the power 1/d of the
// way across it. So the mean that counts is that of the d-th power.
Drive drive_in(const SceneDefinition& scene, bool of_fluids, const Bounds& box) {
    Drive drive;
    const Formula total = total_acceleration(scene, of_fluids);
    if (total.expression.results.empty()) return drive;
    const Jacobian gradient(total, slots::position);
    const std::size_t first = of_fluids ? 0 : scene.fluids.size();
    const std::size_t objects =
        of_fluids ? scene.fluids.size() : scene.object_names().size() - first;
    const double power = scene.simulation.dimensions;
    const double duration = scene.simulation.horizon();

    std::vector<double> inputs = total.inputs;
    std::vector<double> strongest = inputs;
    for (int k = 0; k < drive_samples; ++k) {
        const auto object = std::uint32_t(first + std::size_t(k) % objects);
        Vector point = box.min() + box.sizes().cwiseProduct(
                                       Vector(scattered(k, 0), scattered(k, 1), scattered(k, 2)));
        if (scene.simulation.dimensions == 2) point.y() = 0;
        set_vector(inputs, slots::position, point);
        inputs[slots::time] = duration * scattered(k, 3);
        inputs[slots::object] = object;
        inputs[slots::mass] = typical_mass(scene, object);
        const Vector acceleration = total.vector_at(inputs);
        if (!(acceleration.norm() < 1e30)) continue;
        if (acceleration.norm() > drive.peak) strongest = inputs;
        drive.peak = std::max(drive.peak, acceleration.norm());
        drive.typical += acceleration.array().abs().pow(power).matrix();
        const Eigen::Matrix3d slopes = gradient.at(inputs);
        drive.curl += std::pow((slopes - slopes.transpose()).squaredNorm() / 2, power / 2);
    }
    drive.typical = (drive.typical / drive_samples).array().pow(1 / power);
    drive.curl = std::pow(drive.curl / drive_samples, 1 / power);
    drive.speed = speed_in_place(total, strongest, duration);
    return drive;
}

}  // namespace springtide
