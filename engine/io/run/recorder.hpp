// Runs a solver to its end, sampling probes and writing frames and checkpoints on the way.
#pragma once

#include "engine/io/run/run_file.hpp"

namespace springtide {

struct RunLimits {
    double until = 0;  // s
    std::uint64_t steps = Solver::any_number;
};

struct RunResult {
    std::string outcome;  // "finished", "interrupted" or "failed"
    std::string failure;  // what went wrong, if it failed
    std::size_t frames = 0;
    double last_frame_time = 0;
    double output_seconds = 0;  // that the simulation was held up by frames and checkpoints
    std::optional<double> checkpoint_time;  // s; of the last that is known to have been written
};

// Something more to do at each multiple of an interval, and at the end.
struct PeriodicCallback {
    double interval = 0;  // s
    std::function<void(std::size_t number)> run;
};

struct Checkpoints {
    std::optional<double> interval;         // s of wall-clock time; none are made if it is absent
    std::function<void(SavedState&)> note;  // adds what the caller will need to resume
    // What the solver and the file were restored from. Its intervals hold in place of the scene's.
    std::optional<SavedState> resumed;
};

// `carry_on` is called after each batch of steps; false interrupts the run. For checkpoints the
// solver must be Resumable.
RunResult record_run(const Model& model, Solver& solver, RunFile& file, RunLimits limits,
                     const std::function<bool(const SolverStatus&)>& carry_on,
                     const std::optional<PeriodicCallback>& callback = {},
                     Checkpoints checkpoints = {});

}  // namespace springtide
