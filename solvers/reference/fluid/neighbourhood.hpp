// The fluid and its boundary at an instant: who is near whom, and the kernel between them.
#pragma once

#include <algorithm>

#include "solvers/reference/fluid/boundary_points.hpp"
#include "solvers/reference/solids/periods.hpp"

namespace springtide::reference {

inline double unit_clamp(double value) { return std::clamp(value, 0.0, 1.0); }

class Neighbourhood {
  public:
    // It reads both as they are at each call, since the solver moves the particles and may raise
    // the sound speed.
    Neighbourhood(const Model& of_model, const Particles& of_fluid);

    // Call this whenever anything has moved.
    void set_boundary(std::vector<BoundaryPoint> boundary, double time);
    [[nodiscard]] const std::vector<BoundaryPoint>& boundary() const { return boundary_; }
    // The part of gravity that pressure can balance.
    [[nodiscard]] const Vector& gravity() const { return gravity_; }

    // A particle's force depends on its neighbours' neighbours. This lists all that is within three
    // supports of a point, so that those searches need not each scan the whole scene. It changes
    // no result.
    void focus_on(const Vector& point);

    // Both call meet(index, offset) for all within the support; the offset points at the other.
    template <class Meet>
    void meet_fluid(const Vector& point, Meet meet) const {
        search(
            point, fluid.size(), focused_fluid_,
            [&](std::size_t j) -> const Vector& { return fluid.position[j]; }, meet);
    }
    template <class Meet>
    void meet_walls(const Vector& point, Meet meet) const {
        search(
            point, boundary_.size(), focused_walls_,
            [&](std::size_t w) -> const Vector& { return boundary_[w].position; }, meet);
    }

    [[nodiscard]] double kernel(double distance) const;
    // -W'(r) / r, so that the gradient of W at a particle is this times the offset.
    [[nodiscard]] double slope(double distance) const;
    // How fast the kernel between two particles grew half a step ago.
    [[nodiscard]] double convergence(const Vector& offset, const Vector& velocity,
                                     double time_step) const;
    // Central viscosity: the force per unit of dynamic viscosity between two mean particles.
    [[nodiscard]] Vector viscous_pull(const Vector& offset, const Vector& velocity) const;

    [[nodiscard]] const FluidDefinition& kind_of(std::size_t i) const {
        return model.scene.fluids[fluid.object[i]];
    }
    [[nodiscard]] double rest_volume(std::size_t i) const {
        return fluid.mass[i] / kind_of(i).density;
    }
    // The sound speed in fluid of this rest density.
    [[nodiscard]] double sound_speed(double density) const;

    const Model& model;
    const Particles& fluid;
    const double h;
    const double spacing;

  private:
    template <class PositionOf, class Meet>
    void search(const Vector& point, std::size_t count, const std::vector<std::size_t>& focused,
                PositionOf position_of, Meet meet) const {
        const auto consider = [&](std::size_t k) {
            const Vector offset = periods_.nearest_image(position_of(k) - point);
            if (offset.squaredNorm() < 4 * h * h) meet(k, offset);
        };
        if (focus_ && periods_.nearest_image(point - *focus_).norm() < 4 * h) {
            for (const std::size_t k : focused) consider(k);
        } else {
            for (std::size_t k = 0; k < count; ++k) consider(k);
        }
    }

    double normalisation_;
    Periods periods_{model};
    std::vector<BoundaryPoint> boundary_;
    Vector gravity_;
    std::optional<Vector> focus_;
    std::vector<std::size_t> focused_fluid_;
    std::vector<std::size_t> focused_walls_;
};

}  // namespace springtide::reference
