// springtide bench: time a step at several sizes.
#include <fmt/core.h>

#include <algorithm>

#include "benchmarks/step_benchmark.hpp"
#include "cli/commands.hpp"
#include "engine/model/errors.hpp"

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

}  // namespace

Report bench(const Options& options) {
    if (options.solver.reference)
        throw InputError("--backend reference",
                         "the reference is not built for speed; choose another back end.");
    const Engine engine(options.solver);
    Report report;
    announce(engine, report);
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
    return report;
}

}  // namespace springtide::cli
