// springtide view, and the options that are its own.
#pragma once

#include "api/commands/common/command.hpp"
#include "api/player/request.hpp"

namespace springtide::commands {

struct ViewOptions {
    viewer::Viewer viewer;
    viewer::Request request;
    std::string status;               // a file
    std::optional<double> benchmark;  // s
};

Report view(const Options& options, const ViewOptions& own);

}  // namespace springtide::commands
