// What `post` and the passes' benchmark share.
#pragma once

#include "api/commands/common/command.hpp"
#include "benchmarks/pass_benchmark.hpp"
#include "engine/image/passes/chain.hpp"
#include "engine/io/image/image_file.hpp"

namespace springtide::commands {

struct PostOptions {
    std::vector<std::string> passes;
    PassOptions for_passes;
    std::optional<int> depth;
    std::optional<ImageFileKind> format;  // of a folder's frames
    bool disable_gpu = false;
};

Report post(const Options& options, const PostOptions& own);

Json json_of(const DevicePeaks& peaks);

// The times of a prepared chain and of each stage, with their rates and shares of the peaks.
Json json_of(const Chain& chain, const ChainTiming& timing, const DevicePeaks& peaks);

}  // namespace springtide::commands
