#pragma once

#include "engine/compute/stopwatch.hpp"
#include "engine/io/recorder.hpp"

namespace springtide::cli {

// Shows a run's progress on standard error: a bar on a terminal, and plain lines elsewhere.
class Progress {
  public:
    explicit Progress(RunLimits limits);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    void show(const Status& status);

  private:
    RunLimits limits_;
    bool terminal_;
    Stopwatch stopwatch_;
    double next_seconds_;
};

}  // namespace springtide::cli
