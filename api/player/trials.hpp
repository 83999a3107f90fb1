// Measures back ends and strategies on one state, for the A/B panel.
#pragma once

#include "api/player/running.hpp"
#include "api/player/ui_state.hpp"

namespace springtide::viewer {

class Trials {
  public:
    // The reference has no clock, so a scene that goes by one is measured on its start, disturbed.
    // So is one that has not yet moved, since at rest most terms vanish.
    explicit Trials(Running& running);

    // Adds a column for the engine's back end and strategy, unless there is one.
    void measure(const Engine& engine, UiState& now) const;

  private:
    double time_;
    RateComparison reference_;
};

}  // namespace springtide::viewer
