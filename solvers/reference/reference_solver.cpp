#include "solvers/reference/reference_solver.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/reference/sph_equations.hpp"

namespace springtide {
namespace {

class ReferenceSolver final : public Solver {
  public:
    explicit ReferenceSolver(const Model& model)
        : model_(model), state_(model.particles), equations_(model, state_) {
        find_forces(0);
        look_over_state();
    }

    [[nodiscard]] const Status& status() const override { return status_; }

    void advance(double time, std::uint64_t most_steps) override {
        if (status_.fault || time <= status_.time || most_steps == 0) return;
        const double remaining = time - status_.time;
        const double steps = std::max(1.0, std::ceil(remaining / longest_step() * (1 - 1e-5)));
        const double time_step = remaining / steps;

        kick(time_step / 2);
        drift(time_step);
        find_forces(time_step);
        kick(time_step / 2);
        look_over_state();

        status_.time = steps == 1 ? time : status_.time + time_step;
        status_.time_step = time_step;
        ++status_.steps;
    }

    std::function<Particles()> capture() override {
        return [state = state_] { return state; };
    }

    std::vector<Rates> rates() override {
        std::vector<Rates> by_id(model_.particles.id.back() + 1);
        for (std::size_t i = 0; i < state_.size(); ++i) by_id[state_.id[i]] = rates_[i];
        return by_id;
    }

    void watch(const std::vector<Vector>& points) override { points_ = points; }

    std::vector<FieldSample> sample() override {
        std::vector<FieldSample> samples;
        for (const Vector& point : points_) samples.push_back(equations_.sample(point));
        return samples;
    }

    double front(std::size_t fluid, Direction direction) override {
        double furthest = std::numeric_limits<double>::quiet_NaN();
        for (std::size_t i = 0; i < state_.size(); ++i) {
            if (state_.object[i] == fluid)
                furthest = std::fmax(furthest, direction.vector().dot(state_.position[i]));
        }
        return direction.sign * furthest;
    }

    Vector force_on(std::size_t wall) override {
        Vector force = Vector::Zero();
        for (std::size_t i = 0; i < state_.size(); ++i)
            force -= equations_.force_from_wall(i, wall);
        return force;
    }

  private:
    [[nodiscard]] Vector acceleration(std::size_t i) const {
        return rates_[i].force / state_.mass[i] + model_.scene.simulation.gravity;
    }

    [[nodiscard]] double longest_step() const {
        if (model_.scene.simulation.time_step) return *model_.scene.simulation.time_step;
        const Numerics& numerics = model_.numerics;
        double step = std::min(numerics.viscous_step,
                               numerics.courant_length / (numerics.fastest_sound + top_speed_));
        for (std::size_t i = 0; i < state_.size(); ++i) {
            step = std::min(step, std::sqrt(numerics.fall_length / acceleration(i).norm()));
        }
        return step;
    }

    void kick(double duration) {
        for (std::size_t i = 0; i < state_.size(); ++i)
            state_.velocity[i] += duration * acceleration(i);
    }

    // Moves the particles, wraps them around periodic axes, and drops those that leave the domain.
    void drift(double duration) {
        const Bounds& domain = model_.domain;
        std::size_t kept = 0;
        for (std::size_t i = 0; i < state_.size(); ++i) {
            Vector position = state_.position[i] + duration * (state_.velocity[i] + shifts_[i]);
            for (int axis = 0; axis < 3; ++axis) {
                if (!model_.scene.simulation.periodic[axis]) continue;
                const double period = domain.sizes()[axis];
                position[axis] -=
                    period * std::floor((position[axis] - domain.min()[axis]) / period);
                position[axis] = std::clamp(position[axis], domain.min()[axis], domain.max()[axis]);
            }
            if (!domain.contains(position)) continue;
            state_.id[kept] = state_.id[i];
            state_.object[kept] = state_.object[i];
            state_.mass[kept] = state_.mass[i];
            state_.velocity[kept] = state_.velocity[i];
            state_.density[kept] = state_.density[i];
            state_.position[kept++] = position;
        }
        state_.resize(kept);
    }

    void find_forces(double time_step) {
        rates_.resize(state_.size());
        for (std::size_t i = 0; i < state_.size(); ++i)
            rates_[i] = equations_.motion_rates(i, time_step);
        for (std::size_t i = 0; i < state_.size(); ++i) {
            const double rest = model_.scene.fluids[state_.object[i]].density;
            state_.density[i] =
                std::max(0.9 * rest, state_.density[i] + time_step * rates_[i].compression * rest);
        }
        equations_.forget_wall_pressures();
        for (std::size_t i = 0; i < state_.size(); ++i)
            rates_[i].force += equations_.pressure_force(i);
    }

    [[nodiscard]] std::optional<Fault::Kind> fault_of(std::size_t i) const {
        if (!state_.velocity[i].allFinite()) return Fault::Kind::not_finite;
        if (state_.velocity[i].norm() > model_.numerics.speed_limit) return Fault::Kind::speed;
        const double ratio = state_.density[i] / model_.scene.fluids[state_.object[i]].density;
        if (ratio > 2) return Fault::Kind::density;
        return std::nullopt;
    }

    void look_over_state() {
        status_.particles = state_.size();
        top_speed_ = 0;
        for (std::size_t i = state_.size(); i-- > 0;) {
            top_speed_ = std::max(top_speed_, state_.velocity[i].norm());
            if (const auto kind = fault_of(i)) status_.fault = Fault{*kind, state_.id[i]};
        }
        shifts_.assign(state_.size(), Vector::Zero());
        for (std::size_t i = 0; model_.scene.sph.shifting && i < state_.size(); ++i) {
            shifts_[i] = equations_.shifting_velocity(i, top_speed_);
        }
    }

    const Model& model_;
    Particles state_;
    reference::SphEquations equations_;
    std::vector<Rates> rates_;
    std::vector<Vector> shifts_;
    std::vector<Vector> points_;
    double top_speed_ = 0;
    Status status_;
};

}  // namespace

std::unique_ptr<Solver> make_reference_solver(const Model& model) {
    return std::make_unique<ReferenceSolver>(model);
}

std::vector<Rates> reference_rates(const Model& model, const std::vector<std::size_t>& rows) {
    const reference::SphEquations equations(model, model.particles);
    std::vector<Rates> rates;
    for (const std::size_t row : rows) {
        rates.push_back(equations.motion_rates(row, 0));
        rates.back().force += equations.pressure_force(row);
    }
    return rates;
}

}  // namespace springtide
