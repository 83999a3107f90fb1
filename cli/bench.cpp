// springtide bench: time an SPH step at several sizes, the forces of springs, and pictures.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/spring_benchmark.hpp"
#include "benchmarks/step_benchmark.hpp"
#include "cli/bench_batch.hpp"
#include "cli/pictures/hooks.hpp"
#include "engine/model/errors.hpp"
#include "solvers/ab/study.hpp"

namespace springtide::cli {
namespace {

// One row for each kernel, slowest first, and one column for each size.
std::string kernel_table(const std::vector<StepBenchmark>& results) {
    std::map<std::string, double> totals;
    std::string table = fmt::format("\n{:<22}", "ms per step, by kernel");
    for (const StepBenchmark& result : results) {
        table += fmt::format("{:>12}", with_commas(result.fluid_particles));
        for (const auto& [name, milliseconds] : result.kernel_ms) totals[name] += milliseconds;
    }
    std::vector<std::pair<std::string, double>> order(totals.begin(), totals.end());
    std::sort(order.begin(), order.end(),
              [](const auto& a, const auto& b) { return a.second > b.second; });
    for (const auto& [name, total] : order) {
        table += fmt::format("\n{:<22}", name);
        for (const StepBenchmark& result : results) {
            const auto found = result.kernel_ms.find(name);
            table += found == result.kernel_ms.end() ? fmt::format("{:>12}", "-")
                                                     : fmt::format("{:12.4f}", found->second);
        }
    }
    return table + "\n";
}

void bench_sph(const Options& options, const Engine& engine, Report& report) {
    report.text =
        "spacing       fluid       walls  accumulate   steps  ms/step  ns/particle    memory  "
        "bytes/particle  set-up\n";
    std::vector<StepBenchmark> results;
    for (const double spacing : options.spacings.empty()
                                    ? benchmark_spacings(engine.device()->info())
                                    : options.spacings) {
        say(fmt::format("Timing spacing {:g} m.", spacing));
        const StepBenchmark& result = results.emplace_back(
            benchmark_step(benchmark_scene(spacing, options.overrides), engine, options.steps));
        const auto particles = double(result.fluid_particles + result.wall_particles);
        const double nanoseconds = 1e6 * result.ms_per_step / particles;
        const double bytes = double(result.device_bytes) / particles;
        report.text += fmt::format(
            "{:<7g}{:>12}{:>12}{:>12}{:>8}{:9.3f}{:13.3f}{:>10}{:16.0f}{:6.1f} s\n", result.spacing,
            with_commas(result.fluid_particles), with_commas(result.wall_particles),
            result.accumulate, result.steps, result.ms_per_step, nanoseconds,
            in_bytes(result.device_bytes), bytes, result.setup_seconds);
        report.json["sph_step"].push_back({{"spacing", result.spacing},
                                           {"particles", result.fluid_particles},
                                           {"wall_particles", result.wall_particles},
                                           {"accumulate", result.accumulate},
                                           {"time", result.simulated},
                                           {"steps", result.steps},
                                           {"ms_per_step", result.ms_per_step},
                                           {"ns_per_particle", nanoseconds},
                                           {"device_bytes", result.device_bytes},
                                           {"bytes_per_particle", bytes},
                                           {"setup_seconds", result.setup_seconds},
                                           {"kernel_ms", result.kernel_ms}});
    }
    report.text += kernel_table(results);
}

void bench_springs(const Options& options, const Engine& engine, Report& report) {
    for (Scene& scene : spring_benchmark_scenes(
             options.lattice.value_or(spring_benchmark_side(engine.device()->info())))) {
        say(fmt::format("Timing the {}.", scene.object_names().front()));
        const SpringBenchmark result = benchmark_springs(std::move(scene), engine);
        double milliseconds = 0;
        for (const StrategyResult& one : result.comparison.strategies) {
            if (one.accumulate == result.chosen) milliseconds = one.forces.median;
            if (one.failure) report.exit_status = 1;
        }
        const double bandwidth = double(result.least_bytes) / milliseconds / 1e6;
        report.text += fmt::format(
            "{}{}: {} points, {} springs, largest degree {}\n{}{} {}: {:.3g} ms for the forces, or "
            "{:.0f} GB/s of links and points.\n",
            report.text.empty() ? "" : "\n", result.name, with_commas(result.points),
            with_commas(result.springs), with_commas(result.largest_degree),
            text_table(table_of(result.comparison)),
            engine.options().accumulate ? "With" : "auto takes", name_of(result.chosen),
            milliseconds, bandwidth);
        report.json["springs"].push_back(
            {{"name", result.name},
             {"points", result.points},
             {"springs", result.springs},
             {"largest_degree", result.largest_degree},
             {"accumulate", name_of(result.chosen)},
             {"ms_forces", milliseconds},
             {"gb_per_second", bandwidth},
             {"strategies", json_of(result.comparison)["strategies"]}});
    }
}

}  // namespace

Report bench(const Options& options) {
    if (options.solver.reference)
        throw InputError("--backend reference",
                         "the reference is not built for speed; choose another back end.");
    const Engine engine(options.solver);
    Report report;
    announce(engine, report);
    // An option of one benchmark asks for that one.
    const bool sph = options.suite == "sph" || !options.spacings.empty() ||
                     !options.overrides.empty() || options.steps != Solver::any_number;
    const bool springs = options.suite == "springs" || options.lattice;
    const bool all = !options.suite && !sph && !springs;
    if (all || sph) bench_sph(options, engine, report);
    if (all || springs) bench_springs(options, engine, report);
    if (all || options.suite == "passes") bench_passes(options, engine, report);
    if (all || options.suite == "network") bench_network(options, engine, report);
    if (all || options.suite == "render") bench_render(options, engine, report);
    if (all || options.suite == "batch") bench_batch(engine, report);
    return report;
}

}  // namespace springtide::cli
