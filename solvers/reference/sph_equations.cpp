#include "solvers/reference/sph_equations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace springtide::reference {
namespace {

double harmonic_mean(double a, double b) { return a + b > 0 ? 2 * a * b / (a + b) : 0; }

}  // namespace

SphEquations::SphEquations(const Model& model, const Particles& state)
    : model_(model),
      state_(state),
      h_(model.numerics.smoothing_length),
      c_(model.numerics.sound_speed),
      normalisation_((model.dimensions() == 2 ? 7.0 / 4 : 21.0 / 16) / std::numbers::pi /
                     std::pow(h_, model.dimensions())),
      any_periodic_(model.scene.simulation.periodic != std::array<bool, 3>{}),
      wall_pressures_(model.walls.size()) {}

void SphEquations::forget_wall_pressures() {
    std::fill(wall_pressures_.begin(), wall_pressures_.end(), std::nullopt);
}

inline Vector SphEquations::nearest_image(Vector offset) const {
    for (int axis = 0; any_periodic_ && axis < 3; ++axis) {
        if (!model_.scene.simulation.periodic[axis]) continue;
        const double period = model_.domain.sizes()[axis];
        if (std::abs(offset[axis]) > period / 2)
            offset[axis] -= std::copysign(period, offset[axis]);
    }
    return offset;
}

template <class Meet>
void SphEquations::meet_fluid(const Vector& point, Meet meet) const {
    for (std::size_t j = 0; j < state_.size(); ++j) {
        const Vector offset = nearest_image(state_.position[j] - point);
        if (offset.squaredNorm() < 4 * h_ * h_) meet(j, offset);
    }
}

template <class Meet>
void SphEquations::meet_walls(const Vector& point, Meet meet) const {
    for (std::size_t w = 0; w < model_.walls.size(); ++w) {
        const Vector offset = nearest_image(model_.walls[w].position - point);
        if (offset.squaredNorm() < 4 * h_ * h_) meet(w, offset);
    }
}

double SphEquations::kernel(double distance) const {
    const double q = distance / h_;
    return normalisation_ * std::pow(1 - q / 2, 4) * (2 * q + 1);
}

double SphEquations::slope(double distance) const {
    return 5 * normalisation_ / (h_ * h_) * std::pow(1 - distance / h_ / 2, 3);
}

// How fast the kernel between two particles grew half a step ago: dW/dt - (dt / 2) d²W/dt².
double SphEquations::convergence(const Vector& offset, const Vector& velocity,
                                 double time_step) const {
    const double r = offset.norm();
    const double radial = r > 0 ? velocity.dot(offset) / r : 0;
    const double q = r / h_;
    const double curvature = 5 * normalisation_ / (h_ * h_) * std::pow(1 - q / 2, 2) * (2 * q - 1);
    const double first = -slope(r) * r * radial;
    const double second =
        curvature * radial * radial - slope(r) * (velocity.squaredNorm() - radial * radial);
    return first - time_step / 2 * second;
}

const FluidDefinition& SphEquations::fluid_of(std::size_t i) const {
    return model_.scene.fluids[state_.object[i]];
}

double SphEquations::compression(std::size_t i) const {
    return state_.density[i] / fluid_of(i).density - 1;
}

double SphEquations::pressure(std::size_t i) const {
    return model_.numerics.bulk_modulus / 7 *
           (std::pow(state_.density[i] / fluid_of(i).density, 7) - 1);
}

double SphEquations::volume(std::size_t i) const { return state_.mass[i] / state_.density[i]; }

Rates SphEquations::motion_rates(std::size_t i, double time_step) const {
    const FluidDefinition& own = fluid_of(i);
    const double rest_volume = state_.mass[i] / own.density;
    const double pair_volume = model_.mean_volume * model_.mean_volume;
    Rates rates;
    meet_fluid(state_.position[i], [&](std::size_t j, const Vector& offset) {
        const FluidDefinition& other = fluid_of(j);
        const Vector velocity = state_.velocity[j] - state_.velocity[i];
        const double weight = slope(offset.norm());
        rates.compression += rest_volume * convergence(offset, velocity, time_step);

        const double hydrostatic = (own.density + other.density) / 2 *
                                   model_.numerics.balanced_gravity.dot(offset) /
                                   model_.numerics.bulk_modulus;
        rates.compression += 2 * model_.scene.sph.density_diffusion * h_ * c_ * rest_volume *
                             weight * (compression(j) - compression(i) - hydrostatic);

        const double viscosity =
            harmonic_mean(own.density * own.viscosity, other.density * other.viscosity);
        rates.force += 2 * viscosity * pair_volume * weight * velocity;
        if (velocity.dot(offset) < 0) {
            rates.force += model_.numerics.artificial_viscosity * h_ * c_ *
                           harmonic_mean(own.density, other.density) * pair_volume * weight *
                           velocity.dot(offset) / offset.squaredNorm() * offset;
        }
    });
    meet_walls(state_.position[i], [&](std::size_t w, const Vector& offset) {
        rates.compression +=
            model_.walls[w].volume * convergence(offset, -state_.velocity[i], time_step);
        rates.force += wall_friction(i, w, offset);
    });
    return rates;
}

Vector SphEquations::wall_friction(std::size_t i, std::size_t w, const Vector& offset) const {
    const WallParticle& sample = model_.walls[w];
    const WallDefinition& wall = model_.scene.walls[sample.wall];
    const FluidDefinition& fluid = fluid_of(i);
    const Vector& normal = sample.normal;
    const Vector& velocity = state_.velocity[i];
    const double spacing = model_.scene.simulation.spacing;
    const double count = sample.volume * fluid.density / state_.mass[i];
    const double weight = count * model_.mean_volume * model_.mean_volume * slope(offset.norm());
    const double clearance = -offset.dot(normal) - sample.depth;

    Vector force = Vector::Zero();
    if (!wall.slip) {
        const Vector surface = wall.velocity - normal * normal.dot(wall.velocity);
        const double lever = 1 + sample.depth / std::max(clearance, spacing / 2);
        force += 2 * fluid.density * fluid.viscosity * weight * lever * (surface - velocity);
    }
    force -= 0.2 * h_ * c_ * fluid.density * weight * velocity.dot(normal) * normal;
    if (clearance < spacing / 4 && offset.norm() < spacing) {
        const double stiffness = state_.mass[i] * c_ * c_ / (2 * h_ * h_);
        force += count * stiffness * std::min(spacing / 4 - clearance, spacing) *
                 (1 - offset.squaredNorm() / (spacing * spacing)) * normal;
    }
    return force;
}

Vector SphEquations::wall_push(std::size_t i, std::size_t w, const Vector& offset) const {
    const WallParticle& wall = model_.walls[w];
    std::optional<double>& wall_pressure = wall_pressures_[w];
    if (!wall_pressure) wall_pressure = std::max(0.0, sample(wall.position).pressure);

    return -(pressure(i) + *wall_pressure) * volume(i) * wall.volume * slope(offset.norm()) *
           offset;
}

Vector SphEquations::pressure_force(std::size_t i) const {
    Vector force = Vector::Zero();
    meet_fluid(state_.position[i], [&](std::size_t j, const Vector& offset) {
        force -= (pressure(i) * volume(i) * volume(i) + pressure(j) * volume(j) * volume(j)) *
                 slope(offset.norm()) * offset;
    });
    meet_walls(state_.position[i],
               [&](std::size_t w, const Vector& offset) { force += wall_push(i, w, offset); });
    return force;
}

Vector SphEquations::force_from_wall(std::size_t i, std::size_t wall) const {
    Vector force = Vector::Zero();
    meet_walls(state_.position[i], [&](std::size_t w, const Vector& offset) {
        if (model_.walls[w].wall == wall)
            force += wall_friction(i, w, offset) + wall_push(i, w, offset);
    });
    return force;
}

Vector SphEquations::shifting_velocity(std::size_t i, double top_speed) const {
    Vector crowding = Vector::Zero();
    Vector moment = Vector::Zero();  // Of the neighbours, under a cone of height 1.
    double cone = 0;
    const auto add = [&](double share, const Vector& offset) {
        const double r = offset.norm();
        const double closeness = kernel(r) / kernel(model_.scene.simulation.spacing);
        crowding += share * (1 + 0.4 * std::pow(closeness, 4)) * slope(r) * offset;
        cone += share * (1 - r / (2 * h_));
        moment += share * (1 - r / (2 * h_)) * offset;
    };
    meet_fluid(state_.position[i],
               [&](std::size_t, const Vector& offset) { add(model_.mean_volume, offset); });
    meet_walls(state_.position[i],
               [&](std::size_t w, const Vector& offset) { add(model_.walls[w].volume, offset); });
    const double whole_cone = std::numbers::pi / 3 * std::pow(2 * h_, model_.dimensions());
    Vector shift = -4 * h_ * std::clamp((cone / whole_cone - 0.8) / 0.15, 0.0, 1.0) * crowding;
    const double lopsided = std::min(1.0, moment.norm() / (cone * 2 * h_) / 0.04);
    shift -= lopsided * lopsided * moment.normalized().dot(shift) * moment.normalized();
    return top_speed * (shift.norm() > 0.5 ? Vector(shift.normalized() / 2) : shift);
}

FieldSample SphEquations::sample(const Vector& point) const {
    FieldSample sample;
    double weights = 0;
    meet_fluid(point, [&](std::size_t j, const Vector& offset) {
        const double weight = kernel(offset.norm());
        weights += weight;
        sample.pressure +=
            weight *
            (pressure(j) - state_.density[j] * model_.numerics.balanced_gravity.dot(offset));
        sample.velocity += weight * state_.velocity[j];
        sample.fluid += weight * volume(j);
    });
    meet_walls(point, [&](std::size_t w, const Vector& offset) {
        sample.wall += kernel(offset.norm()) * model_.walls[w].volume;
    });
    if (weights > 0) {
        sample.pressure /= weights;
        sample.velocity /= weights;
    }
    return sample;
}

}  // namespace springtide::reference
