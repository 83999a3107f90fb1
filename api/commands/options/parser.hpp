// The commands and their options.
#pragma once

#include "api/commands/common/command.hpp"
#include "api/player/request.hpp"

namespace springtide::commands {

// Fills in the options, and gives the command to run. The words are those after the program's name.
// Throws InputError for bad usage.
Command parse_command_line(const std::vector<std::string>& words, Options& options,
                           const viewer::Viewer& viewer);

}  // namespace springtide::commands
