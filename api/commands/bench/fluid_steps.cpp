// The parts of bench that time steps of the dam break.
#include <fmt/format.h>

#include <algorithm>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/scenes.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/host_limits.hpp"
#include "engine/base/stopwatch.hpp"

namespace springtide::commands {
namespace {

StepBenchmark time_dam_break(const Bench& bench, double spacing, std::uint64_t steps,
                             const Engine& engine) {
    bench.options.console.say_next(fmt::format("Timing spacing {:g} m on {} ({}).", spacing,
                                               engine.backend_name(),
                                               engine.device()->info().detail));
    return bench.time_steps(benchmark_scene(spacing, bench.options.overrides), steps, engine);
}

}  // namespace

std::string bench_sph(Bench& bench) {
    const bool named = !bench.own.spacings.empty();
    const std::vector<double> spacings =
        named ? bench.own.spacings
              : bench.by_size<std::vector<double>>({0.02, 0.0188, 0.0088, 0.0055, 0.00407}, {0.02},
                                                   {0.1});
    const std::map<double, const char*> names{
        {0.02, "step_82k"}, {0.0088, "step_1m"}, {0.0055, "step_4m"}};
    StepColumns columns;
    for (const double spacing : spacings) {
        bench.options.console.say_next(fmt::format("Timing spacing {:g} m.", spacing));
        const SceneDefinition scene = benchmark_scene(spacing, bench.options.overrides);
        const bool whole = named || bench.options.steps != Solver::any_number;
        const StepBenchmark result =
            whole ? benchmark_step(scene, bench.engine, bench.options.steps)
                  : bench.time_steps(scene, Solver::any_number, bench.engine);
        columns.emplace_back(fmt::format("{:g} m", spacing), result);
        bench.report.json["sph_step"].push_back(json_of(result));
        if (!names.contains(spacing)) continue;
        bench.summary.set(names.at(spacing), result.ms_per_step, count_of(result));
        if (spacing == 0.0055)
            bench.summary.set("bytes_4m",
                              double(result.device_bytes) / double(result.fluid_particles),
                              count_of(result));
    }
    bench.print(step_table("SPH step, at spacing", columns));
    return "its spacing was not run";
}

std::string bench_cpu(Bench& bench) {
    const double spacing = bench.size == BenchSize::tiny ? 0.1 : 0.02;
    const Engine all = bench.engine_on(Backend::cpu, 0);
    StepColumns columns;
    const auto time = [&](const char* name, double at, std::uint64_t steps, const Engine& engine) {
        const StepBenchmark result = time_dam_break(bench, at, steps, engine);
        const int threads = engine.device()->info().units;
        columns.emplace_back(fmt::format("{} thread{}", threads, threads == 1 ? "" : "s"), result);
        bench.report.json["cpu"][name] = json_of(result);
        bench.report.json["cpu"][name]["threads"] = threads;
        return result;
    };
    const StepBenchmark base = time("step", spacing, 200, all);
    bench.summary.set("cpu_step", base.ms_per_step,
                      fmt::format("{}, {}", count_of(base), all.device()->info().detail));

    const StepBenchmark large = time("tenfold", spacing / std::cbrt(10.0), 20, all);
    bench.summary.set("cpu_tenfold",
                      large.ms_per_step / double(large.fluid_particles) /
                          (base.ms_per_step / double(base.fluid_particles)),
                      count_of(large));

    if (list_devices(Backend::cpu).devices.front().units > 1) {
        const StepBenchmark one =
            time("one_thread", spacing, 20, bench.engine_on(Backend::cpu, 0, 1));
        const StepBenchmark two =
            time("two_threads", spacing, 20, bench.engine_on(Backend::cpu, 0, 2));
        bench.summary.set("two_threads", one.ms_per_step / two.ms_per_step, count_of(one));
    }
    bench.print(step_table("SPH step on the CPU", columns));
    return "this machine has one core";
}

std::string bench_opencl(Bench& bench) {
    const std::vector<Engine> engines = bench.cuda_and_opencl();
    if (engines.empty()) return needs_both;
    StepColumns columns;
    for (const Engine& engine : engines) {
        const StepBenchmark result =
            time_dam_break(bench, bench.by_size(0.0088, 0.02, 0.1), 500, engine);
        columns.emplace_back(engine.backend_name(), result);
        bench.report.json["opencl"][engine.backend_name()] = json_of(result);
    }
    bench.summary.set("opencl", columns[1].second.ms_per_step / columns[0].second.ms_per_step,
                      count_of(columns[0].second));
    bench.print(step_table("SPH step, on one card", columns));
    return "";
}

std::string bench_setup(Bench& bench) {
    const double spacing = bench.by_size(0.00407, 0.0088, 0.1);
    bench.options.console.say_next(fmt::format("Setting up spacing {:g} m.", spacing));
    const Stopwatch reading;
    const SceneDefinition scene = dam_break_scene(spacing, bench.options.overrides);
    const double before = bench.opening_seconds + reading.seconds();
    const StepBenchmark result = bench.time_steps(scene, 1, bench.engine);
    const double seconds = before + result.first_step_seconds;
    bench.report.json["setup"] = json_of(result);
    bench.report.json["setup"].update(
        Json{{"opening_seconds", bench.opening_seconds}, {"seconds", seconds}});
    bench.summary.set("setup", seconds, count_of(result));
    bench.print(fmt::format(
        "Set-up of {}: {:.2f} s.\n{:.2f} s to open the device and read the scene, {:.2f} s for the "
        "model, {:.2f} s to start and take a step.\n",
        count_of(result), seconds, before, result.model_seconds,
        result.first_step_seconds - result.model_seconds));
    return "";
}

std::string bench_capacity(Bench& bench) {
    const double spacing = bench.by_size(0.0015, 0.0088, 0.1);
    const SceneDefinition scene = benchmark_scene(spacing, bench.options.overrides);
    const double particles = Region(scene.fluids.at(0).shape, scene.simulation.dimensions)
                                 .estimate(Region::Part::whole, scene.simulation.spacing, 0);
    // What a particle takes on the device; and the model, with its copy on the way there.
    const auto on_device =
        std::size_t(particles * (bench.engine.precision() == Precision::single ? 320 : 620));
    const DeviceInfo& device = bench.engine.device()->info();
    const std::size_t on_host = std::size_t(particles * 170) + (device.gpu ? 0 : on_device);
    if (on_host > host_memory())
        return fmt::format("it needs {} of the host's memory, which has {}", in_bytes(on_host),
                           in_bytes(host_memory()));
    if (on_device > device.memory)
        return fmt::format("it needs {} of the device's memory, which has {}", in_bytes(on_device),
                           in_bytes(device.memory));

    const StepBenchmark result = time_dam_break(bench, spacing, 3, bench.engine);
    bench.report.json["capacity"] = json_of(result);
    bench.summary.set("capacity", double(result.fluid_particles) / 1e6,
                      fmt::format("{} of memory, {:.0f} ms a step", in_bytes(result.device_bytes),
                                  result.ms_per_step));
    bench.print(step_table("The largest SPH step", {{fmt::format("{:g} m", spacing), result}}));
    return "";
}

}  // namespace springtide::commands
