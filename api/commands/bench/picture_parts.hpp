// The parts of springtide bench that time pictures.
#pragma once

#include "api/commands/common/command.hpp"

namespace springtide::commands {

// These append to the report's text, and set its key "passes", "network" or "render".
void bench_passes(const Options& options, const Engine& engine, Report& report);
void bench_network(const Options& options, const Engine& engine, Report& report);
void bench_render(const Options& options, const Engine& engine, Report& report);

}  // namespace springtide::commands
