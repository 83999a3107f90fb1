// The SPH equations of docs/methods.md, in metres and one particle at a time.
#pragma once

#include <cmath>

#include "engine/model/solver.hpp"
#include "solvers/reference/boundary_points.hpp"
#include "solvers/reference/periods.hpp"

namespace springtide::reference {

// What shifting adds to a particle's rates.
struct Shift {
    Vector velocity = Vector::Zero();
    Vector acceleration = Vector::Zero();
    double compression = 0;
};

class SphEquations {
  public:
    // It reads `state` as it is at each call.
    SphEquations(const Model& model, const Particles& state);

    // What follows from the motion: the rate of compression at the middle of a step of this length,
    // and the forces of viscosity and wall contact.
    [[nodiscard]] Rates motion_rates(std::size_t i, double time_step) const;
    [[nodiscard]] Vector pressure_force(std::size_t i) const;

    // The reaction to both forces on a point of the boundary, and the pressure there.
    [[nodiscard]] Vector load_on(std::size_t w) const;
    [[nodiscard]] double wall_pressure(std::size_t w) const;
    [[nodiscard]] Shift shift(std::size_t i, double top_speed) const;
    [[nodiscard]] FieldSample sample(const SamplePoint& point) const;

    void set_boundary(std::vector<BoundaryPoint> boundary, double time);
    [[nodiscard]] const std::vector<BoundaryPoint>& boundary() const { return boundary_; }

    // Wall pressures are worked out on demand and kept. Call this when the state has
    // changed.
    void forget();

  private:
    friend class TensionEquations;

    // Both call meet(index, offset) for all within the support; the offset points at the other.
    template <class Meet>
    void meet_fluid(const Vector& point, Meet meet) const;
    template <class Meet>
    void meet_walls(const Vector& point, Meet meet) const;

    [[nodiscard]] double kernel(double distance) const;
    // -W'(r) / r, so that the gradient of W at a particle is this times the offset.
    [[nodiscard]] double slope(double distance) const;
    [[nodiscard]] double convergence(const Vector& offset, const Vector& velocity,
                                     double time_step) const;

    [[nodiscard]] const FluidDefinition& fluid_of(std::size_t i) const;
    [[nodiscard]] double compression(std::size_t i) const;
    [[nodiscard]] double pressure(std::size_t i) const;
    [[nodiscard]] double volume(std::size_t i) const;
    [[nodiscard]] Vector wall_friction(std::size_t i, std::size_t w, const Vector& offset) const;
    [[nodiscard]] Vector sheet_force(std::size_t i, const BoundaryPoint& sheet,
                                     const Vector& normal, const Vector& offset) const;

    [[nodiscard]] Vector wall_push(std::size_t i, std::size_t w, const Vector& offset) const;

    const Model& model_;
    const Particles& state_;
    double h_;
    const double& c_;  // The solver may raise it between steps.
    double normalisation_;
    Periods periods_{model_};
    std::vector<BoundaryPoint> boundary_;
    Vector gravity_;  // what pressure can balance of it
    mutable std::vector<std::optional<double>> wall_pressures_;
};

template <class Meet>
void SphEquations::meet_fluid(const Vector& point, Meet meet) const {
    for (std::size_t j = 0; j < state_.size(); ++j) {
        const Vector offset = periods_.nearest_image(state_.position[j] - point);
        if (offset.squaredNorm() < 4 * h_ * h_) meet(j, offset);
    }
}

template <class Meet>
void SphEquations::meet_walls(const Vector& point, Meet meet) const {
    for (std::size_t w = 0; w < boundary_.size(); ++w) {
        const Vector offset = periods_.nearest_image(boundary_[w].position - point);
        if (offset.squaredNorm() < 4 * h_ * h_) meet(w, offset);
    }
}

}  // namespace springtide::reference
