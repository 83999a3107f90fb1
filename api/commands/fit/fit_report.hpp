// What a fit tells its user, on the way and at the end.
#pragma once

#include "api/commands/common/command.hpp"
#include "engine/base/stopwatch.hpp"
#include "studies/fit/fitter.hpp"

namespace springtide::commands {

// A line for each round, and within a long one every so often.
class FitProgress {
  public:
    FitProgress(const fitting::Problem& problem, const Console& console);

    void within_round(double share);
    void after_round(const fitting::FitState& state);

  private:
    void put_off();

    const fitting::Problem& problem_;
    const Console& console_;
    const char* round_;
    Stopwatch stopwatch_;
    double next_seconds_ = 3;
    bool warned_ = false;
};

void report_best(const fitting::Problem& problem, const fitting::Trial& best, Report& report,
                 const Console& console);
void report_columns(const fitting::Misfit& misfit, const fitting::Recording& best, Report& report);

// Gives the status. Throws RunError if no variant ran to its end.
const char* tell_ending(fitting::Ending ending, const fitting::FitState& state,
                        const fitting::Problem& problem, const Console& console);

}  // namespace springtide::commands
