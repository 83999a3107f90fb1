// Runs a solver for its probes alone, with no file.
#pragma once

#include "engine/base/errors.hpp"
#include "engine/io/run/run_summary.hpp"
#include "engine/model/solver.hpp"

namespace springtide {

// A failure that comes of a variant's own values, and not of the machine.
class VariantError : public RunError {
  public:
    using RunError::RunError;
};

// The scene's probes, with no samples.
RunSummary empty_history(const Model& model);

// Samples them as a run does, up to `until`. `on_the_way` is called after each batch of steps, and
// may throw. Throws VariantError if the run diverges.
RunSummary probe_history(const Model& model, Solver& solver, double until,
                         const std::function<void(const SolverStatus&)>& on_the_way = {});

}  // namespace springtide
