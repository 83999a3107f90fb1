// Decides when a run raises its sound speed, from counts of compressed particles. It reads no timer
// and no floating-point sum, so it decides the same on every run. docs/methods.md has the rule.
#pragma once

#include <span>

#include "engine/model/saved_state.hpp"
#include "engine/model/solver.hpp"

namespace springtide {

// A solver checks the compression after every so many steps, and ends a batch there.
constexpr std::uint64_t steps_between_checks = 32;

class SoundSpeedControl {
  public:
    explicit SoundSpeedControl(const Model& model);

    // The rising compressions that a solver counts particles by.
    [[nodiscard]] std::vector<double> levels() const;

    // Whether the solver must call check() before its next step.
    [[nodiscard]] bool is_due(const SolverStatus& status) const;

    // counts[k] is the number of fluid particles above level k and not above the next. Gives the
    // gain of the sound speed from now on, which is never less than that in `status`.
    double check(const SolverStatus& status, std::span<const double> counts);

    // Goes back to the start of a run.
    void reset();
    void save(SavedState& state) const;
    void restore(const SavedState& state);

  private:
    [[nodiscard]] double stable_gain(double present, double wanted) const;

    const Model& model_;
    double checked_at_ = 0;  // s
    // For each level, how long it has been exceeded less how long it has not, in the time that
    // sound takes to cross the scene. There is one such list for each extent of compression.
    std::vector<double> exposures_;
};

}  // namespace springtide
