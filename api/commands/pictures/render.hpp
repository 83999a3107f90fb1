// springtide render, and the options that are its own.
#pragma once

#include "api/commands/common/command.hpp"
#include "engine/image/pass_request.hpp"

namespace springtide::commands {

struct RenderOptions {
    // Each option that stands for a key of [render]: as --set would have it, and as it was typed.
    std::vector<std::pair<std::string, std::string>> settings;
    std::vector<std::string> passes;
    PassOptions pass_options;
    std::optional<std::string> frames;
    std::optional<double> time;  // s
};

Report render(const Options& options, const RenderOptions& own);

}  // namespace springtide::commands
