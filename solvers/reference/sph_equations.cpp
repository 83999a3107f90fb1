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
      gravity_(model.numerics.balanced_gravity) {}

void SphEquations::set_boundary(std::vector<BoundaryPoint> boundary, double time) {
    boundary_ = std::move(boundary);
    gravity_ = model_.balanced_gravity_at(time);
    forget();
}

void SphEquations::forget() { wall_pressures_.assign(boundary_.size(), std::nullopt); }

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
    if (compression(i) < 0 && !model_.numerics.holds_tension) return 0;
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

        const double hydrostatic =
            (own.density + other.density) / 2 * gravity_.dot(offset) / model_.numerics.bulk_modulus;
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
            boundary_[w].volume *
            convergence(offset, boundary_[w].velocity - state_.velocity[i], time_step);
        rates.force += wall_friction(i, w, offset);
    });
    return rates;
}

Vector SphEquations::wall_friction(std::size_t i, std::size_t w, const Vector& offset) const {
    const BoundaryPoint& sample = boundary_[w];
    const FluidDefinition& fluid = fluid_of(i);
    const Vector normal =
        (sample.two_sided && offset.dot(sample.normal) > 0 ? -1 : 1) * sample.normal;
    if (sample.area > 0) return sheet_force(i, sample, normal, offset);
    const Vector velocity = state_.velocity[i] - sample.velocity;
    const double spacing = model_.scene.simulation.spacing;
    const double count = sample.volume * fluid.density / state_.mass[i];
    const double weight = count * model_.mean_volume * model_.mean_volume * slope(offset.norm());
    const double clearance = -offset.dot(normal) - sample.depth;

    Vector force = Vector::Zero();
    if (!sample.slip) {
        const double lever = 1 + sample.depth / std::max(clearance, spacing / 2);
        force += 2 * fluid.density * fluid.viscosity * weight * lever * (sample.belt - velocity);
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
    return -(pressure(i) + wall_pressure(w)) * volume(i) * boundary_[w].volume *
           slope(offset.norm()) * offset;
}

double SphEquations::wall_pressure(std::size_t w) const {
    std::optional<double>& kept = wall_pressures_[w];
    if (kept) return *kept;
    double sum = 0;
    double weights = 0;
    meet_fluid(boundary_[w].position, [&](std::size_t j, const Vector& offset) {
        weights += kernel(offset.norm());
        sum +=
            kernel(offset.norm()) *
            (pressure(j) - state_.density[j] * (gravity_ - boundary_[w].acceleration).dot(offset));
    });
    return kept.emplace(sum > 0 ? sum / weights : 0);
}

Vector SphEquations::sheet_force(std::size_t i, const BoundaryPoint& sheet, const Vector& normal,
                                 const Vector& offset) const {
    const double spacing = model_.scene.simulation.spacing;
    const double clearance = -offset.dot(normal);
    const double aside = (offset + clearance * normal).norm() / spacing;
    const double whole =
        model_.dimensions() == 2 ? 4 * spacing / 3 : std::numbers::pi / 2 * spacing * spacing;
    const double share = sheet.area / whole * std::max(0.0, 1 - aside * aside) *
                         std::clamp(2 * (1 - clearance / spacing), 0.0, 1.0);
    const Vector velocity = sheet.velocity - state_.velocity[i];
    const double push = c_ / h_ *
                        (c_ / h_ * std::max(0.0, sheet_standoff * spacing - clearance) +
                         0.2 * velocity.dot(normal));
    const double drag =
        fluid_of(i).density * fluid_of(i).viscosity * model_.mean_volume / spacing / (spacing / 2);
    return share * (state_.mass[i] * push * normal + drag * velocity) +
           state_.mass[i] * kernel(offset.norm()) * 2 * sheet.depth * sheet.area * gravity_;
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

Vector SphEquations::load_on(std::size_t w) const {
    Vector force = Vector::Zero();
    meet_fluid(boundary_[w].position, [&](std::size_t i, const Vector& offset) {
        force -= wall_friction(i, w, -offset) + wall_push(i, w, -offset);
    });
    return force;
}

Shift SphEquations::shift(std::size_t i, double top_speed) const {
    Vector crowding = Vector::Zero();
    Vector gradient = Vector::Zero();  // Of the share that is filled.
    Vector moment = Vector::Zero();    // Of the neighbours, under a cone of height 1.
    double cone = 0;
    const auto add = [&](double share, const Vector& offset) {
        const double r = offset.norm();
        const double closeness = kernel(r) / kernel(model_.scene.simulation.spacing);
        crowding += share * (1 + 0.4 * std::pow(closeness, 4)) * slope(r) * offset;
        gradient += share * slope(r) * offset;
        cone += share * (1 - r / (2 * h_));
        moment += share * (1 - r / (2 * h_)) * offset;
    };
    meet_fluid(state_.position[i],
               [&](std::size_t, const Vector& offset) { add(model_.mean_volume, offset); });
    meet_walls(state_.position[i],
               [&](std::size_t w, const Vector& offset) { add(boundary_[w].volume, offset); });
    const double whole_cone = std::numbers::pi / 3 * std::pow(2 * h_, model_.dimensions());
    const double submerged = std::clamp((cone / whole_cone - 0.8) / 0.15, 0.0, 1.0);
    const double lopsided = std::pow(std::min(1.0, moment.norm() / (cone * 2 * h_) / 0.04), 2);
    Vector share = -2 * h_ * submerged * crowding;
    share -= lopsided * moment.normalized().dot(share) * moment.normalized();

    Shift shift;
    shift.velocity = top_speed * (share.norm() > 0.5 ? Vector(share.normalized() / 2) : share);
    shift.compression = shift.velocity.dot(gradient);
    shift.acceleration = submerged * (1 - lopsided) * 2 * pressure(i) * volume(i) * volume(i) /
                         (model_.mean_volume * state_.mass[i]) * gradient;
    meet_fluid(state_.position[i], [&](std::size_t j, const Vector& offset) {
        const double along = model_.mean_volume * slope(offset.norm()) * shift.velocity.dot(offset);
        shift.compression += along;
        shift.acceleration += along * (state_.velocity[j] - state_.velocity[i]);
    });
    shift.compression *= std::clamp(compression(i) / 0.01, 0.0, 1.0);
    return shift;
}

FieldSample SphEquations::sample(const SamplePoint& point) const {
    FieldSample sample;
    double weights = 0;
    meet_fluid(point.position, [&](std::size_t j, const Vector& offset) {
        const double weight = kernel(offset.norm());
        if (offset.dot(point.normal) < -point.screen_depth) {
            sample.wall += weight * volume(j);
            return;
        }
        weights += weight;
        sample.pressure += weight * (pressure(j) - state_.density[j] *
                                                       (gravity_ - point.acceleration).dot(offset));
        sample.velocity += weight * state_.velocity[j];
        sample.fluid += weight * volume(j);
    });
    meet_walls(point.position, [&](std::size_t w, const Vector& offset) {
        sample.wall += kernel(offset.norm()) * boundary_[w].volume;
    });
    if (weights > 0) {
        sample.pressure /= weights;
        sample.velocity /= weights;
    }
    return sample;
}

}  // namespace springtide::reference
