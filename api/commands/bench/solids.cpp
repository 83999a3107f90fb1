// The parts of bench that time solids, alone and in water.
#include <fmt/format.h>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/scenes.hpp"
#include "benchmarks/spring_benchmark.hpp"
#include "engine/base/errors.hpp"
#include "studies/ab/study.hpp"

namespace springtide::commands {
namespace {

int lattice_side(const Bench& bench) {
    return bench.own.lattice.value_or(bench.by_size(160, 48, 6));
}

}  // namespace

std::string bench_soft(Bench& bench) {
    StepColumns columns;
    for (const char* model : {"springs", "elastic"}) {
        bench.options.console.say_next(fmt::format("Timing a soft body: {}.", model));
        const StepBenchmark result =
            bench.time_steps(soft_body_scene(model, lattice_side(bench)), 300, bench.engine);
        columns.emplace_back(model, result);
        bench.report.json["soft"][model] = json_of(result);
        bench.summary.set(fmt::format("soft_{}", model), result.ms_per_step, count_of(result));
    }
    bench.print(step_table("A soft body, with contact", columns));
    return "";
}

std::string bench_stiff(Bench& bench) {
    std::vector<std::string> overrides;
    if (bench.size != BenchSize::full)
        overrides.push_back(
            fmt::format("simulation.spacing={}", bench.size == BenchSize::tiny ? 0.04 : 0.02));
    StepColumns columns;
    for (const std::string name : {"beam", "cloth", "plate"}) {
        bench.options.console.say_next(fmt::format("Timing the stiff {}.", name));
        const SceneDefinition scene = stiff_scene(name, overrides);
        const StepBenchmark result = bench.time_steps(scene, Solver::any_number, bench.engine);
        const double seconds = result.ms_per_step * double(result.steps + 1) / 1e3;
        columns.emplace_back(name, result);
        bench.report.json["stiff"][name] = json_of(result);
        bench.summary.set("stiff_" + name, seconds,
                          fmt::format("{}, for {:.3g} s", count_of(result), result.simulated));
    }
    bench.print(step_table("Stiff solids", columns));
    return "";
}

std::string bench_coupled(Bench& bench) {
    const double spacing = bench.by_size(0.01, 0.025, 0.1);
    StepColumns columns;
    const auto time = [&](const std::string& name, const SceneDefinition& scene) {
        bench.options.console.say_next(fmt::format("Timing the coupled scene: {}.", name));
        const StepBenchmark result = bench.time_steps(scene, 400, bench.engine);
        columns.emplace_back(name, result);
        bench.report.json["coupled"][name] = json_of(result);
        return result;
    };
    const StepBenchmark fluid = time("fluid", coupled_fluid_alone(spacing));
    for (const std::string model : {"elastic", "rigid"}) {
        const StepBenchmark body = time(model, coupled_body_alone(model, spacing));
        const StepBenchmark both = time(model + "_in_fluid", coupled_scene(model, spacing));
        bench.summary.set("coupled_" + model,
                          both.ms_per_step / (fluid.ms_per_step + body.ms_per_step),
                          count_of(both));
    }
    bench.print(step_table("Coupled and apart", columns));
    return "";
}

std::string bench_springs(Bench& bench) {
    const Engine& engine = bench.engine;
    std::string failure;
    for (SceneDefinition& scene : spring_benchmark_scenes(lattice_side(bench))) {
        bench.options.console.say_next(fmt::format("Timing the {}.", scene.object_names().front()));
        const SpringBenchmark result = benchmark_springs(std::move(scene), engine);
        double milliseconds = 0;
        for (const StrategyResult& one : result.comparison.strategies) {
            if (one.accumulate == result.chosen) milliseconds = one.forces.median;
            if (one.failure)
                failure =
                    fmt::format("{} by {}: {}", result.name, name_of(one.accumulate), *one.failure);
        }
        const double bandwidth = double(result.least_bytes) / milliseconds / 1e6;
        bench.print(fmt::format(
            "{}: {} points, {} springs, largest degree {}\n{}{} {}: {:.3g} ms for the forces, or "
            "{:.0f} GB/s of links and points.\n",
            result.name, with_commas(result.points), with_commas(result.springs),
            with_commas(result.largest_degree), text_table(table_of(result.comparison)),
            engine.options().accumulate ? "With" : "auto takes", name_of(result.chosen),
            milliseconds, bandwidth));
        bench.report.json["springs"].push_back(
            {{"name", result.name},
             {"points", result.points},
             {"springs", result.springs},
             {"largest_degree", result.largest_degree},
             {"accumulate", name_of(result.chosen)},
             {"ms_forces", milliseconds},
             {"gb_per_second", bandwidth},
             {"strategies", json_of(result.comparison)["strategies"]}});
    }
    if (!failure.empty()) throw RunError(failure);
    return "";
}

}  // namespace springtide::commands
