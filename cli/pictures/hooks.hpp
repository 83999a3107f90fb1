// The commands and benchmarks for pictures. Each command keeps its own options.
#pragma once

#include "cli/commands.hpp"

namespace CLI {
class App;
}

namespace springtide::cli {

// Adds the command's options, all but --json, and gives the closure that runs it.
Command add_render_options(CLI::App& command, Options& options);

// These append to the report's text, and set its key "passes", "network" or "render".
void bench_passes(const Options& options, const Engine& engine, Report& report);
void bench_network(const Options& options, const Engine& engine, Report& report);
void bench_render(const Options& options, const Engine& engine, Report& report);

}  // namespace springtide::cli
