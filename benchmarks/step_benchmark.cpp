#include "benchmarks/step_benchmark.hpp"

#include <fmt/core.h>

#include "engine/compute/stopwatch.hpp"
#include "engine/io/scene_file.hpp"
#include "engine/model/diagnostics.hpp"
#include "engine/model/errors.hpp"

namespace springtide {

extern const char* const kleefsman_scene;  // NOLINT(readability-redundant-declaration)

Scene benchmark_scene(double spacing, const std::vector<std::string>& overrides) {
    const double fine_duration = spacing > 0.007 ? 0.1 : 0.05;
    std::vector<std::string> settings{
        fmt::format("simulation.spacing={}", spacing),
        fmt::format("simulation.duration={}", spacing > 0.015 ? 0.2 : fine_duration),
        "sph.smoothing_ratio=1.732",
        "sph.sound_speed=46.5",
        "sph.cfl=0.2",
        "sph.artificial_viscosity=0.01",
        "sph.density_diffusion=0.1",
        "probes={}"};
    settings.insert(settings.end(), overrides.begin(), overrides.end());
    return parse_scene(kleefsman_scene, "kleefsman.toml", settings);
}

std::vector<double> benchmark_spacings(const DeviceInfo& device) {
    if (!device.gpu) return {0.02};
    std::vector<double> spacings{0.02, 0.0188, 0.0088};
    if (device.memory > 2'000'000'000) spacings.push_back(0.0055);
    if (device.memory > 6'000'000'000) spacings.push_back(0.00407);
    return spacings;
}

StepBenchmark benchmark_step(const Scene& scene, const Engine& engine, std::uint64_t most_steps) {
    Device& device = *engine.device();
    const Stopwatch setting_up;
    const Model model = build_model(scene);
    const Simulation simulation = start_simulation(model, engine);
    Solver& solver = *simulation.solver;
    const Status& status = solver.status();

    StepBenchmark result;
    result.setup_seconds = setting_up.seconds();
    result.spacing = scene.simulation.spacing;
    result.fluid_particles = model.particles.size();
    result.wall_particles = model.walls.size();
    result.accumulate = simulation.accumulate;
    result.device_bytes = device.bytes_in_use();

    // One step first: some drivers compile a kernel when it is first launched.
    solver.run_to(scene.simulation.duration, 1);
    const Stopwatch stepping;
    solver.run_to(scene.simulation.duration, std::max(most_steps, most_steps + 1));
    if (status.steps < 2)
        throw InputError(scene.simulation.place, "the duration is too short to time.");
    result.steps = status.steps - 1;
    result.ms_per_step = 1e3 * stepping.seconds() / double(result.steps);
    result.simulated = status.time;

    constexpr int profiled_steps = 10;
    const auto times = device.profile([&] {
        solver.run_to(status.time + 1e3 * status.time_step, status.steps + profiled_steps);
    });
    if (status.fault) throw RunError(explain_fault(model, status, solver.capture()()));
    for (const auto& [name, time] : times)
        result.kernel_ms[name] = 1e3 * time.seconds / profiled_steps;
    return result;
}

}  // namespace springtide
