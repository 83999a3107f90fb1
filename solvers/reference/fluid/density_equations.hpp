// What the motion does to each particle's density, air and pressure, from docs/methods.md.
#pragma once

#include <functional>

#include "solvers/reference/fluid/shear_equations.hpp"

namespace springtide::reference {

// A particle once its density has been advanced by a step.
struct Condition {
    double density = 0;      // kg/m³
    double volume = 0;       // m³
    double pressure = 0;     // Pa
    double air = 0;          // from 0 to 1
    double suction = 0;      // Pa; what it has lately had
    double strain_rate = 0;  // 1/s
    double cohesion = 0;     // Pa; the lowest pressure that it holds once air has reached it
    double settling = 0;     // Pa s; the viscosity that damps its motion across a wall
    double softness = 0;     // the share of its stiffness that a wall's contact starts with
    // Continuity and diffusion, 1/s. The volume correction is not in it.
    double compression_rate = 0;
    Vector force = Vector::Zero();  // N, of viscosity between particles and of the relief
    double earlier_volume = 0;      // m³; before the step
    // 1/m; the gradient of colour, if all its neighbours have its own surface tension
    Vector colour = Vector::Zero();
    // Pa m⁶; the stress that gives back artificial viscosity, times a volume squared
    Eigen::Matrix3d correction = Eigen::Matrix3d::Zero();
};

inline double harmonic_mean(double a, double b) { return a + b > 0 ? 2 * a * b / (a + b) : 0; }

class DensityEquations {
  public:
    DensityEquations(const Neighbourhood& around, const Air& air);

    // Forgets every condition, to begin a step of this length.
    void begin(double time_step);

    // It is worked out on demand, from the densities and the air before the step, and kept. So ask
    // for every particle's before storing any of them.
    [[nodiscard]] const Condition& of(std::size_t i) const;
    // The same holds for this, which goes by the elastic stress before the step.
    [[nodiscard]] const Resistance& resistance(std::size_t i) const;

    // If it is set, it gives the pressure that an outlet gives a particle, if one does.
    std::function<std::optional<double>(std::size_t)> held_pressure;

    // Call this once the step's forces are found. A force probe goes by the stored densities and
    // air.
    void end_step();

  private:
    // What a particle finds around it.
    struct Survey {
        double continuity = 0;  // 1/s
        double diffusion = 0;   // 1/s
        double concentration = 0;
        Vector gradient = Vector::Zero();  // of the concentration, 1/m
        double air = 0;                    // the share of the neighbours that it has reached
        double excess = 0;                 // of their mean compression over its own
        double dissipation = 0;            // W per unit of dynamic viscosity
        double solid = 0;                  // the part of the concentration that is walls
        Vector viscous_force = Vector::Zero();
    };

    [[nodiscard]] double compression(std::size_t i) const {
        return around_.model.compression_of(around_.fluid, i);
    }
    [[nodiscard]] Survey survey(std::size_t i) const;
    [[nodiscard]] double next_air(std::size_t i, const Survey& found) const;
    [[nodiscard]] double volume_correction(std::size_t i, const Survey& found) const;
    [[nodiscard]] double relief(const Survey& found) const;
    [[nodiscard]] double next_suction(std::size_t i, const Survey& found) const;
    [[nodiscard]] double back_pressure(const Condition& next, const Survey& found) const;
    [[nodiscard]] double settling_viscosity(std::size_t i) const;
    [[nodiscard]] double softness(std::size_t i, double air) const;
    [[nodiscard]] Condition advance(std::size_t i) const;

    const Neighbourhood& around_;
    const Air& air_;
    double even_packing_ = 1;  // the sum of volume × kernel on a lattice
    double time_step_ = 0;
    mutable std::vector<std::optional<Resistance>> resistances_;
    mutable std::vector<std::optional<Condition>> conditions_;
};

}  // namespace springtide::reference
