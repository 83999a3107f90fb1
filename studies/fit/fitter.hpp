// Carries a fit out: the search asks for points, and an ensemble simulates them together.
#pragma once

#include "studies/fit/journal.hpp"
#include "studies/sweep/ensemble.hpp"

namespace springtide::fitting {

struct Trial {
    Numbers values;
    Outcome outcome;
};

struct FitState {
    std::vector<Trial> trials;  // as the search asked for them, from its very start
    std::size_t best = 0;       // among those
    std::size_t rounds = 0;     // generations, or gradients
    std::size_t simulated = 0;  // and not found in the journal
    bool interrupted = false;
};

struct Watcher {
    // It is given the share of the round that is done, by one thread at a time. False interrupts.
    std::function<bool(double)> carry_on;
    // After each round that simulated anything.
    std::function<void(const FitState&)> after_round;
};

class Fitter {
  public:
    // The plan may leave the population and the number of evaluations open. Every rank makes the
    // same search, and simulates some of each round.
    Fitter(const Problem& problem, Ensemble& ensemble, Journal& journal, Watcher watcher,
           const Ranks& ranks = Ranks::alone());

    [[nodiscard]] const FitState& state() const { return state_; }
    [[nodiscard]] std::size_t population() const { return journal_.population; }

    // The journal is written after every round.
    Ending run();
    // Simulates the best variant again, or gives nothing if that is interrupted.
    std::optional<Recording> record_best();

  private:
    // Gives `take` the recording of each that gets to its end, and gives what the others threw.
    std::vector<std::exception_ptr> simulate(
        const std::vector<Numbers>& variants,
        const std::function<void(std::size_t, Recording)>& take);
    void fill_journal(const std::vector<Numbers>& variants);
    std::optional<std::vector<Outcome>> answer(const std::vector<Numbers>& points);

    const Problem& problem_;
    const Plan& plan_;
    Ensemble& ensemble_;
    Journal& journal_;
    Watcher watcher_;
    const Ranks& ranks_;
    std::size_t most_evaluations_ = 0;
    FitState state_;
};

}  // namespace springtide::fitting
