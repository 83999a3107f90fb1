#pragma once

#include "api/commands/common/console.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/io/run/recorder.hpp"

namespace springtide::commands {

// Shows a run's progress on the console's bar, or as messages if it has none.
class Progress {
  public:
    // A run that is resumed starts from where it had got to.
    Progress(RunLimits limits, const SolverStatus& start, const Console& console);

    // `frames` are those that readers of the file can see.
    void show(const SolverStatus& status, std::size_t frames);

  private:
    [[nodiscard]] double share_done(const SolverStatus& status) const;

    RunLimits limits_;
    SolverStatus start_;
    const Console& console_;
    Stopwatch stopwatch_;
    double next_seconds_;
};

}  // namespace springtide::commands
