// springtide bench --only features: what each feature adds to a step of still water.
#include <fmt/format.h>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/scenes.hpp"

namespace springtide::commands {

std::string bench_features(Bench& bench) {
    const double spacing = bench.by_size(0.01, 0.025, 0.1);
    StepColumns columns;
    const auto time = [&](const std::string& name, const std::string& feature,
                          const Engine& engine) {
        bench.options.console.say_next(fmt::format("Timing still water: {}.", name));
        const StepBenchmark result =
            bench.time_steps(still_water_scene(feature, spacing), Solver::any_number, engine);
        columns.emplace_back(name, result);
        bench.report.json["features"][name] = json_of(result);
        bench.summary.set("with_" + name, result.ms_per_step / columns.front().second.ms_per_step,
                          count_of(result));
    };
    for (const char* feature : still_water_features) time(feature, feature, bench.engine);
    if (bench.engine.device()->info().double_precision) {
        SolverOptions in_double = bench.engine.options();
        in_double.precision = Precision::double_;
        time("double", "plain", Engine(in_double));
    }
    bench.print(step_table("Still water, with", columns));
    return "the device has no double precision";
}

}  // namespace springtide::commands
