// Built-in cases for ordinary set-ups of fluid, each with a right answer and default numerics.
#pragma once

#include "studies/validate/range_case.hpp"

namespace springtide {

// The scenes in scenes/cases/, whose first lines derive their answers.
std::vector<RangeCase> fluid_cases();

// Published experiments and benchmarks, which mean nothing at a coarser spacing.
std::vector<RangeCase> experiment_cases();

}  // namespace springtide
