#pragma once

#include "api/commands/common/command.hpp"

namespace springtide::commands {

struct RecordingOptions {
    bool resume = false;
    bool checkpoints = true;
    double checkpoint_interval = 300;  // s of wall-clock time
    std::optional<double> wall_time;   // s
};

Report run(const Options& options, const RecordingOptions& own);

}  // namespace springtide::commands
