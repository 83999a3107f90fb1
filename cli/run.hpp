#pragma once

#include "cli/commands.hpp"

namespace springtide::cli {

struct RunOptions {
    bool resume = false;
    bool checkpoints = true;
    double checkpoint_interval = 300;  // s of wall-clock time
    std::optional<double> wall_time;   // s
};

Report run(const Options& options, const RunOptions& own);

}  // namespace springtide::cli
