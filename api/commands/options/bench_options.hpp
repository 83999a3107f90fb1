// The options of springtide bench.
#pragma once

#include "api/commands/bench/bench.hpp"
#include "api/commands/options/shared_options.hpp"

namespace springtide::commands {

inline Command add_bench_options(CLI::App& command, Options& options) {
    const auto own = std::make_shared<BenchOptions>();
    add_repeated(command, "--only", own->only,
                 fmt::format("Run these parts, separated by commas: {}",
                             fmt::join(bench_part_names(), ", ")))
        ->delimiter(',')
        ->type_name("PARTS");
    add_choice<BenchSize>(
        command, "--size", "Default: full on a GPU with over 6 GB, and small elsewhere",
        {{"full", BenchSize::full}, {"small", BenchSize::small}, {"tiny", BenchSize::tiny}},
        [own](BenchSize size) { own->size = size; });
    command.add_option("--data", own->data, "Score the dam break's heights of water against these")
        ->type_name("DATA.csv");
    command
        .add_option("--lattice", own->lattice,
                    "Points along the side of the lattice and the soft body")
        ->transform(whole_between(4, 280))
        ->type_name("N");
    command.add_option("--spacing", own->spacings, "The sizes of the SPH step")
        ->check(between(1e-4, 0.2))
        ->type_name("METRES");
    command.add_option("--steps", options.steps, "Time at most this many steps of each scene")
        ->transform(whole_between(1, 1e18))
        ->type_name("N");
    add_overrides(command, options);
    add_solver_options(command, options.solver);
    return [own](const Options& all) { return run_bench(all, *own); };
}

}  // namespace springtide::commands
