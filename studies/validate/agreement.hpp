// Compares a back end with the reference solver.
#pragma once

#include "engine/model/diagnostics/stir.hpp"
#include "solvers/simulation.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

// Each of these runs the reference once, and then checks any number of engines against it.

// The forces and the rates of compression in a model's initial state, as relative L2 errors. In a
// large model, an even sample of the particles is compared.
class RateComparison {
  public:
    explicit RateComparison(Model model);
    [[nodiscard]] std::vector<Check> check(const Engine& engine) const;
    // The first check is always that of the forces.
    [[nodiscard]] std::vector<Check> check(const std::vector<Rates>& found,
                                           Precision precision) const;

    [[nodiscard]] const Model& model() const { return model_; }
    [[nodiscard]] std::size_t sample_size() const { return rows_.size(); }

  private:
    Model model_;
    std::vector<std::size_t> rows_;
    std::vector<Rates> exact_;
};

// The same scene at a spacing at which the reference can take 100 steps, as far as the scene
// allows.
Model coarsened(Model model);

// The velocities after 100 steps, as a relative L2 error.
class TrajectoryComparison {
  public:
    explicit TrajectoryComparison(Model model);
    [[nodiscard]] Check check(const Engine& engine) const;

  private:
    [[nodiscard]] std::optional<Particles> end_state(Solver& solver) const;

    Model model_;
    std::optional<Particles> exact_;
};

}  // namespace springtide
