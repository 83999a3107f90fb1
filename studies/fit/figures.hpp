#pragma once

#include "studies/compare/plot.hpp"
#include "studies/fit/fitter.hpp"

namespace springtide::fitting {

// The best variant's probes beside the measurements, the course of the search, and the objective
// against each parameter.
std::vector<Panel> figures_of(const Problem& problem, const FitState& state, const Recording& best);

}  // namespace springtide::fitting
