#include "solvers/reference/fluid/neighbourhood.hpp"

#include <cmath>
#include <numbers>

namespace springtide::reference {

Neighbourhood::Neighbourhood(const Model& of_model, const Particles& of_fluid)
    : model(of_model),
      fluid(of_fluid),
      h(model.numerics.smoothing_length),
      spacing(model.scene.simulation.spacing),
      normalisation_((model.dimensions() == 2 ? 7.0 / 4 : 21.0 / 16) / std::numbers::pi /
                     std::pow(h, model.dimensions())),
      gravity_(model.numerics.balanced_gravity) {}

void Neighbourhood::set_boundary(std::vector<BoundaryPoint> boundary, double time) {
    boundary_ = std::move(boundary);
    gravity_ = model.balanced_gravity_at(time);
    focus_.reset();
}

void Neighbourhood::focus_on(const Vector& point) {
    const auto is_near = [&](const Vector& other) {
        return periods_.nearest_image(other - point).squaredNorm() < 36 * h * h;
    };
    focus_ = point;
    focused_fluid_.clear();
    focused_walls_.clear();
    for (std::size_t j = 0; j < fluid.size(); ++j) {
        if (is_near(fluid.position[j])) focused_fluid_.push_back(j);
    }
    for (std::size_t w = 0; w < boundary_.size(); ++w) {
        if (is_near(boundary_[w].position)) focused_walls_.push_back(w);
    }
}

double Neighbourhood::kernel(double distance) const {
    const double q = std::min(distance / h, 2.0);
    return normalisation_ * std::pow(1 - q / 2, 4) * (2 * q + 1);
}

double Neighbourhood::slope(double distance) const {
    return 5 * normalisation_ / (h * h) * std::pow(1 - distance / h / 2, 3);
}

// This is dW/dt - (dt / 2) d²W/dt², at a constant velocity.
double Neighbourhood::convergence(const Vector& offset, const Vector& velocity,
                                  double time_step) const {
    const double r = offset.norm();
    const double radial = r > 0 ? velocity.dot(offset) / r : 0;
    const double q = r / h;
    const double curvature = 5 * normalisation_ / (h * h) * std::pow(1 - q / 2, 2) * (2 * q - 1);
    const double first = -slope(r) * r * radial;
    const double second =
        curvature * radial * radial - slope(r) * (velocity.squaredNorm() - radial * radial);
    return first - time_step / 2 * second;
}

Vector Neighbourhood::viscous_pull(const Vector& offset, const Vector& velocity) const {
    const double second_moment = (model.dimensions() == 2 ? 5.0 / 9 : 4.0 / 5) * h * h;  // of W
    return 2 * model.dimensions() / second_moment * model.mean_volume * model.mean_volume *
           slope(offset.norm()) * velocity.dot(offset) * offset;
}

double Neighbourhood::sound_speed(double density) const {
    return std::sqrt(model.numerics.bulk_modulus / density);
}

}  // namespace springtide::reference
