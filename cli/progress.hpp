#pragma once

#include "engine/compute/stopwatch.hpp"
#include "engine/io/recorder.hpp"

namespace springtide::cli {

// Shows a run's progress on standard error: a bar on a terminal, and plain lines elsewhere.
class Progress {
  public:
    // A run that is resumed starts from where it had got to.
    Progress(RunLimits limits, const Status& start);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    // `frames` are those that readers of the file can see.
    void show(const Status& status, std::size_t frames);

  private:
    [[nodiscard]] double share_done(const Status& status) const;

    RunLimits limits_;
    Status start_;
    bool terminal_;
    Stopwatch stopwatch_;
    double next_seconds_;
};

}  // namespace springtide::cli
