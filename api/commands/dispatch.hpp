// Runs one command, and turns its end into an exit status.
#pragma once

#include "api/player/request.hpp"
#include "include/springtide/commands.hpp"

namespace springtide::commands {

// As api::command, with a viewer for `view`.
api::CommandResult dispatch(const std::vector<std::string>& words, const api::Monitor& monitor,
                            const viewer::Viewer& viewer);

}  // namespace springtide::commands
