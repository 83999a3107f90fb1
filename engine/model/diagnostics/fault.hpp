#pragma once

#include "engine/model/solver.hpp"

namespace springtide {

// Says when and where a run diverged, and what may cure it. `status.fault` must be set.
std::string explain_fault(const Model& model, const SolverStatus& status, const Particles& state);

}  // namespace springtide
