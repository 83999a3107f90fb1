// The forces between fluid and the points of walls, bodies and inlets, from docs/methods.md and
// docs/coupling-methods.md.
#pragma once

#include "solvers/reference/fluid/density_equations.hpp"

namespace springtide::reference {

// A weighted mean of the pressures and densities around a point. Each pressure is first carried to
// the point as it would be in still fluid.
struct Extrapolation {
    double weights = 0;
    double pressures = 0;
    double densities = 0;

    // `head` is gravity times the offset from the point to where this pressure is, m²/s².
    void add(double weight, double its_pressure, double its_density, double head) {
        weights += weight;
        pressures += weight * (its_pressure - its_density * head);
        densities += weight * its_density;
    }
    [[nodiscard]] double pressure() const { return weights > 0 ? pressures / weights : 0; }
    [[nodiscard]] double density() const { return weights > 0 ? densities / weights : 0; }
};

class WallEquations {
  public:
    WallEquations(const Neighbourhood& around, const DensityEquations& densities)
        : around_(around), densities_(densities) {}

    // Forgets the fluid that was extrapolated to each point, to begin a step.
    void begin() { extrapolated_.assign(around_.boundary().size(), std::nullopt); }

    // The fluid in front of point `w`, carried to it.
    [[nodiscard]] const Extrapolation& fluid_at(std::size_t w) const;

    // The force of the whole boundary on a particle.
    [[nodiscard]] Vector force_on(std::size_t i) const;
    // The reaction on a point of the boundary, and its buoyancy if it is of cloth.
    [[nodiscard]] Vector load_on(std::size_t w) const;

  private:
    // In these, the offset points from particle `i` at the point of the boundary.
    [[nodiscard]] Vector pair_force(std::size_t i, std::size_t w, const Vector& offset) const;
    [[nodiscard]] double pressure_between(std::size_t i, std::size_t w, const Vector& offset) const;
    [[nodiscard]] Vector friction(std::size_t i, const BoundaryPoint& wall,
                                  const Vector& offset) const;
    [[nodiscard]] Vector settling(std::size_t i, const BoundaryPoint& wall,
                                  const Vector& offset) const;
    [[nodiscard]] Vector contact(std::size_t i, const BoundaryPoint& wall,
                                 const Vector& offset) const;
    [[nodiscard]] Vector sheet_force(std::size_t i, const BoundaryPoint& sheet,
                                     const Vector& offset) const;

    const Neighbourhood& around_;
    const DensityEquations& densities_;
    mutable std::vector<std::optional<Extrapolation>> extrapolated_;
};

}  // namespace springtide::reference
