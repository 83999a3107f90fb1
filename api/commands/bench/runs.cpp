// The parts of bench that write a run's file.
#include <fmt/format.h>

#include "api/commands/bench/parts.hpp"
#include "api/commands/run/run.hpp"
#include "benchmarks/run_benchmark.hpp"
#include "benchmarks/scenes.hpp"

namespace springtide::commands {
namespace {

Json json_of_run(const RunBenchmark& run) {
    return {{"particles", run.particles},
            {"accumulate", run.accumulate},
            {"steps", run.steps},
            {"time", run.simulated},
            {"lost", run.lost},
            {"frames", run.frames},
            {"file_bytes", run.file_bytes},
            {"setup_seconds", run.setup_seconds},
            {"stepping_seconds", run.stepping_seconds},
            {"closing_seconds", run.closing_seconds},
            {"output_seconds", run.output_seconds}};
}

}  // namespace

// Each is timed twice: its steps alone, and as a run with its probes and frames.
std::string bench_small(Bench& bench) {
    std::vector<std::string> overrides;
    if (bench.size != BenchSize::full)
        overrides.push_back(
            fmt::format("simulation.duration={}", bench.size == BenchSize::tiny ? 0.001 : 0.05));
    StepColumns columns;
    std::string runs;
    for (const std::string name : {"dam_break_on_wall", "rising_bubble"}) {
        bench.options.console.say_next(fmt::format("Timing {}.toml.", name));
        const SceneDefinition scene = small_scene(name, overrides);
        const StepBenchmark steps = bench.time_steps(scene, Solver::any_number, bench.engine);
        const RunBenchmark run = benchmark_run(scene, bench.engine);
        const double in_run = 1e6 * run.stepping_seconds / double(run.steps);
        columns.emplace_back(name, steps);
        bench.report.json["small"][name] = json_of(steps);
        bench.report.json["small"][name]["run"] = json_of_run(run);
        bench.summary.set(name, 1e3 * steps.ms_per_step, count_of(steps));
        runs += fmt::format("With its probes and frames, a step of {} takes {} µs.\n", name,
                            four_digits(in_run));
    }
    bench.print(step_table("Small scenes", columns) + runs);
    return "";
}

std::string bench_kleefsman(Bench& bench) {
    std::vector<std::string> overrides = bench.options.overrides;
    if (bench.size == BenchSize::tiny)
        overrides.insert(overrides.begin(), "simulation.duration=0.2");
    const SceneDefinition scene = dam_break_scene(bench.by_size(0.01, 0.05, 0.1), overrides);
    bench.options.console.say_next(
        fmt::format("Running the dam break for {:g} s, at spacing {:g} m.",
                    scene.simulation.duration, scene.simulation.spacing));
    const WholeRunBenchmark result = benchmark_whole_run(
        scene, bench.engine,
        bench.own.data.empty() ? std::vector<Trace>() : measured_heights(scene, bench.own.data));
    const RunBenchmark& run = result.run;
    const double seconds = bench.opening_seconds + run.seconds();
    Json& json = bench.report.json["kleefsman"] = json_of_run(run);
    json.update(Json{{"spacing", scene.simulation.spacing},
                     {"opening_seconds", bench.opening_seconds},
                     {"seconds", seconds},
                     {"share_near_rest_density", result.share_near_rest},
                     {"worst_frame", result.worst_frame},
                     {"share_compressed", result.share_compressed},
                     {"share_expanded", result.share_expanded},
                     {"height_errors", result.height_errors}});

    const std::string size =
        fmt::format("{} particles for {:g} s", with_commas(run.particles), run.simulated);
    bench.summary.set("whole_run", seconds, size);
    bench.summary.set("near_rest_density", 100 * result.share_near_rest,
                      fmt::format("frame {}, the worst of {}", result.worst_frame, run.frames));
    for (const auto& [probe, error] : result.height_errors)
        bench.summary.set("error_" + probe, 1e3 * error, size);
    bench.print(fmt::format(
        "The dam break, {}: {:.2f} s and {} steps, with {} particles lost.\nSet-up took {:.2f} s, "
        "and stepping waited {:.2f} s for {} frames ({}) and the checkpoint.\n",
        size, seconds, with_commas(run.steps), with_commas(run.lost),
        bench.opening_seconds + run.setup_seconds, run.output_seconds, run.frames,
        in_bytes(run.file_bytes)));
    bench.report.text += fmt::format(
        "At worst, {} of the particles were over 1% denser than at rest, and {} over 1% thinner.\n",
        in_percent(result.share_compressed), in_percent(result.share_expanded));
    return bench.own.data.empty() ? "it needs the measurements, from --data"
                                  : "the measurements do not cover it";
}

std::string bench_frames(Bench& bench) {
    const double spacing = bench.by_size(0.0055, 0.05, 0.1);
    const std::uint64_t apart =
        std::min(bench.options.steps, bench.by_size<std::uint64_t>(500, 500, 5));
    bench.options.console.say_next(fmt::format("Timing frames at spacing {:g} m.", spacing));
    const FrameBenchmark result =
        benchmark_frames(benchmark_scene(spacing, bench.options.overrides), bench.engine, apart, 2);
    const RunBenchmark& run = result.run;
    const double by_frames = run.stepping_seconds / result.bare_seconds - 1;
    // This is more than a checkpoint costs on the way, where stepping does not wait for its
    // writing.
    const double by_checkpoints = run.closing_seconds / RecordingOptions().checkpoint_interval;
    Json& json = bench.report.json["frames"] = json_of_run(run);
    json.update(Json{{"steps_a_frame", apart},
                     {"bare_seconds", result.bare_seconds},
                     {"added_by_frames", by_frames},
                     {"added_by_checkpoints", by_checkpoints}});
    const std::string size =
        fmt::format("{} particles, a frame every {} steps", with_commas(run.particles), apart);
    bench.summary.set("frames", 100 * (by_frames + by_checkpoints), size);
    bench.print(fmt::format(
        "With {}, {} steps took {:.3f} s, and {:.3f} s with no file.\nThe last frame and the "
        "checkpoint took {:.3f} s more.\n",
        size, with_commas(run.steps), run.stepping_seconds, result.bare_seconds,
        run.closing_seconds));
    return "";
}

}  // namespace springtide::commands
