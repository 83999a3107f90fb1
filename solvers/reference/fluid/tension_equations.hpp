// Surface tension, from docs/coupling-methods.md.
#pragma once

#include <algorithm>
#include <cmath>

#include "engine/model/fluid/fluid_laws.hpp"
#include "solvers/reference/fluid/sph_equations.hpp"

namespace springtide::reference {

// It works each quantity out on demand and keeps it, so it serves for one state.
class TensionEquations {
  public:
    explicit TensionEquations(const SphEquations& sph)
        : around_(sph.around),
          densities_(sph.densities),
          gradients_(sph.around.fluid.size()),
          normals_(gradients_.size()),
          turnings_(gradients_.size()) {}

    [[nodiscard]] Vector force(std::size_t i) {
        const auto& fluids = around_.model.scene.fluids;
        if (std::none_of(fluids.begin(), fluids.end(),
                         [](const FluidDefinition& fluid) { return fluid.surface_tension > 0; }) ||
            exposure(i) == 0)
            return Vector::Zero();
        double sum = 0;
        double weights = 0;
        double sides = 0;
        around_.meet_fluid(around_.fluid.position[i], [&](std::size_t j, const Vector& offset) {
            if (exposure(j) == 0) return;
            // The other side of an interface sees it curve the other way.
            const double side = cone(offset) * exposure(j) * (tension(j) == tension(i) ? 1 : -1);
            sum += side * turning(j);
            sides += side;
            weights += cone(offset) * exposure(j);
        });
        // The surface lies further out than the particles that measure it from one side.
        const double depth = curvature_depth * around_.h * sides / weights;
        const double curvature = (around_.model.dimensions() - 1) * sum / weights /
                                 std::max(1 + depth * sum / weights, 0.5);
        const Vector pull = tension(i) * gradient(i) + unlike_slopes(i, [&](std::size_t j) {
                                // Each side of an interface bears its tension in proportion to its
                                // density.
                                const double density = around_.kind_of(i).density;
                                return tension(i) - std::abs(tension(j) - tension(i)) * density /
                                                        (density + around_.kind_of(j).density);
                            });
        return 2 * std::min(1.0, exposure(i) / 0.04) * curvature * densities_.of(i).volume *
               pull.dot(normal(i)) * normal(i);
    }

  private:
    [[nodiscard]] double tension(std::size_t i) const { return around_.kind_of(i).surface_tension; }
    [[nodiscard]] double cone(const Vector& offset) const {
        return 1 - offset.norm() / (2 * around_.h);
    }

    template <class Meet>
    void meet_alike(std::size_t i, Meet meet) const {
        around_.meet_fluid(around_.fluid.position[i], [&](std::size_t j, const Vector& offset) {
            if (tension(j) == tension(i)) meet(j, offset);
        });
    }

    // The gradient of a field that is `value(j)` at each particle of another tension, and else 0.
    template <class Value>
    [[nodiscard]] Vector unlike_slopes(std::size_t i, Value value) const {
        Vector sum = Vector::Zero();
        around_.meet_fluid(around_.fluid.position[i], [&](std::size_t j, const Vector& offset) {
            if (tension(j) != tension(i)) sum += value(j) * around_.slope(offset.norm()) * offset;
        });
        return densities_.of(i).earlier_volume * sum;
    }

    Vector gradient(std::size_t i) {
        std::optional<Vector>& kept = gradients_[i];
        if (kept) return *kept;
        return kept.emplace(densities_.of(i).colour -
                            unlike_slopes(i, [](std::size_t /*j*/) { return 1.0; }));
    }

    double exposure(std::size_t i) { return std::max(0.0, around_.h * gradient(i).norm() - 0.02); }

    Vector normal(std::size_t i) {
        std::optional<Vector>& kept = normals_[i];
        if (kept) return *kept;
        Vector sum = Vector::Zero();
        meet_alike(i,
                   [&](std::size_t j, const Vector& offset) { sum -= cone(offset) * gradient(j); });
        return kept.emplace(sum.normalized());
    }

    double turning(std::size_t i) {
        std::optional<double>& kept = turnings_[i];
        if (kept) return *kept;
        double sum = 0;
        double spread = std::pow(around_.spacing / 10, 2);
        meet_alike(i, [&](std::size_t j, const Vector& offset) {
            if (exposure(j) == 0) return;
            const Vector middle = (normal(i) + normal(j)).normalized();
            const Vector along = offset - middle * middle.dot(offset);
            const double weight =
                cone(offset) * exposure(j) * std::clamp(1 + 2 * normal(i).dot(normal(j)), 0.0, 1.0);
            sum += weight * (normal(j) - normal(i)).dot(along);
            spread += weight * along.squaredNorm();
        });
        return kept.emplace(sum / spread);
    }

    const Neighbourhood& around_;
    const DensityEquations& densities_;
    std::vector<std::optional<Vector>> gradients_;
    std::vector<std::optional<Vector>> normals_;
    std::vector<std::optional<double>> turnings_;
};

}  // namespace springtide::reference
