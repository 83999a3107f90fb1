// The options of springtide fit.
#pragma once

#include "api/commands/fit/fit.hpp"
#include "api/commands/options/run_options.hpp"

namespace springtide::commands {

inline Command add_fit_options(CLI::App& command, Options& options) {
    const auto own = std::make_shared<FitOptions>();
    command.add_option("fit", options.input, "A fit file")->required()->type_name("FIT.toml");
    command
        .add_option("-o,--output", options.output,
                    "Every variant tried. Default: the fit's name with .fit.csv, in this folder")
        ->type_name("OUT.csv");
    command.add_option("--plot", own->plot, "Default: the output's name with .svg")
        ->type_name("OUT.svg");
    CLI::Option* overwrite =
        command.add_flag("--overwrite", options.overwrite, "Replace an existing output and plot");
    command.add_flag("--resume", own->resume, "Go on from the output, or start if there is none")
        ->excludes(overwrite);
    add_choice<bool>(command, "--method", "Default: as the file says, or cma-es",
                     {{"cma-es", false}, {"l-bfgs", true}},
                     [own](bool gradients) { own->by_gradients = gradients; });
    const auto add_count = [&](const char* name, std::optional<std::size_t>& count, double least,
                               double most, const char* help) {
        command.add_option(name, count, help)
            ->transform(whole_between(least, most))
            ->type_name("N");
    };
    add_count("--population", own->population, 4, 4096, "Variants in a generation of cma-es");
    add_count("--evaluations", own->evaluations, 1, 1e6, "Stop after this many variants in all");
    add_count("--seed", own->seed, 0, 4294967295, "Another seed gives another search by cma-es");
    command
        .add_option_function<std::string>(
            "--wall-time",
            [own](const std::string& text) { own->wall_time = seconds_in("--wall-time", text); },
            "Stop after this long: 90, 45m, 12h or 11:50:00")
        ->type_name("TIME");
    add_overrides(command, options);
    add_solver_options(command, options.solver);
    command.get_option("--accumulate")
        ->description("How forces are summed; auto takes gather, which is repeatable");
    return [own](const Options& all) { return fit(all, *own); };
}

}  // namespace springtide::commands
