#pragma once

#include "cli/run.hpp"

namespace springtide::cli {

// springtide run with --sweep, which each of `axes` is a value of.
Report run_sweep(const Options& options, const RunOptions& own,
                 const std::vector<std::string>& axes);

}  // namespace springtide::cli
