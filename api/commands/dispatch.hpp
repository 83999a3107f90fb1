// Runs one command, and turns its end into an exit status.
#pragma once

#include "api/player/request.hpp"
#include "include/springtide/commands.hpp"

namespace springtide::commands {

// As api::command, with a viewer for `view`. It gives its text to `print`, which may change the
// exit status. If a launcher has started several ranks, they share `run` and `fit`, and rank 0
// speaks.
int run_program(const std::vector<std::string>& words, const api::Monitor& monitor,
                const viewer::Viewer& viewer,
                const std::function<int(const api::CommandResult&)>& print);

}  // namespace springtide::commands
