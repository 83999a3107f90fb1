#pragma once

#include "api/commands/run/run.hpp"

namespace springtide::commands {

// springtide run with --sweep, which each of `axes` is a value of.
Report run_sweep(const Options& options, const RecordingOptions& own,
                 const std::vector<std::string>& axes);

}  // namespace springtide::commands
