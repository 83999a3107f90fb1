// springtide bench.
#pragma once

#include "api/commands/common/command.hpp"

namespace springtide::commands {

enum class BenchSize { tiny, small, full };

struct BenchOptions {
    std::vector<std::string> only;  // parts; all but "ranks", if nothing asks for one
    std::optional<BenchSize> size;  // the one that suits the device, if absent
    std::vector<double> spacings;
    std::optional<int> lattice;
    std::string data;  // the heights of water that were measured in the dam break
};

// What --only takes.
std::vector<std::string> bench_part_names();

Report run_bench(const Options& options, const BenchOptions& own);

}  // namespace springtide::commands
