// Compares a back end with the reference solver.
#pragma once

#include "solvers/simulation.hpp"
#include "solvers/validation/check.hpp"

namespace springtide {

// Disturbs positions, velocities and densities, always in the same way. On a lattice at rest most
// terms vanish or cancel, and a wrong one would go unseen.
void stir(Model& model);

// Each of these runs the reference once, and then checks any number of engines against it.

// The forces and the rates of compression in a model's initial state, as relative L2 errors. In a
// large model, an even sample of the particles is compared.
class RateComparison {
  public:
    explicit RateComparison(Model model);
    [[nodiscard]] std::vector<Check> check(const Engine& engine) const;

  private:
    Model model_;
    std::vector<std::size_t> rows_;
    std::vector<Rates> exact_;
};

// The velocities after 100 steps, as a relative L2 error.
class TrajectoryComparison {
  public:
    explicit TrajectoryComparison(Model model);
    [[nodiscard]] Check check(const Engine& engine) const;

  private:
    [[nodiscard]] Particles end_state(Solver& solver) const;

    Model model_;
    Particles exact_;
};

}  // namespace springtide
