// Runs a solver to its end, sampling probes and writing frames on the way.
#pragma once

#include "engine/io/run_file.hpp"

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
    double output_seconds = 0;  // that the simulation was held up by frames
};

// Something more to do at each multiple of an interval, and at the end.
struct Errand {
    double interval = 0;  // s
    std::function<void()> run;
};

// `carry_on` is called after each batch of steps; false interrupts the run.
RunResult record_run(const Model& model, Solver& solver, RunFile& file, RunLimits limits,
                     const std::function<bool(const Status&)>& carry_on,
                     const std::optional<Errand>& errand = {});

}  // namespace springtide
