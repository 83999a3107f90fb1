// springtide view, and the options that are its own.
#pragma once

#include "cli/commands.hpp"
#include "viewer/viewer.hpp"

namespace springtide::cli {

struct ViewOptions {
    viewer::Request request;
    std::string status;               // a file
    std::optional<double> benchmark;  // s
};

Report view(const Options& options, const ViewOptions& own);

}  // namespace springtide::cli
