#include "benchmarks/step_benchmark.hpp"

#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"

namespace springtide {

StepBenchmark benchmark_step(const SceneDefinition& scene, const Engine& engine,
                             std::uint64_t most_steps) {
    ComputeDevice& device = *engine.device();
    StepBenchmark result;
    const Stopwatch setting_up;
    const Model model = build_model(scene);
    result.model_seconds = setting_up.seconds();
    const StartedSolver simulation = start_simulation(model, engine);
    Solver& solver = *simulation.solver;
    const SolverStatus& status = solver.status();
    result.setup_seconds = setting_up.seconds();
    result.spacing = scene.simulation.spacing;
    result.fluid_particles = model.fluid_count(model.particles);
    result.wall_particles = model.walls.size();
    result.solid_points = model.structure->size();
    result.accumulate = simulation.accumulate;

    // One step first: some drivers compile a kernel when it is first launched.
    solver.run_to(scene.simulation.duration, 1);
    result.first_step_seconds = setting_up.seconds();
    const Stopwatch stepping;
    solver.run_to(scene.simulation.duration, std::max(most_steps, most_steps + 1));
    const double seconds = stepping.seconds();
    result.device_bytes = device.bytes_in_use();
    if (status.steps < 2 && !status.fault)
        throw InputError(scene.simulation.place, "the duration is too short to time.");
    result.steps = status.steps - 1;
    result.ms_per_step = 1e3 * seconds / double(result.steps);
    result.simulated = status.time;

    const std::uint64_t profiled_steps = std::min<std::uint64_t>(result.steps, 10);
    const auto times = device.profile([&] {
        solver.run_to(status.time + 1e3 * status.time_step, status.steps + profiled_steps);
    });
    if (status.fault) throw RunError(explain_fault(model, status, solver.capture()()));
    for (const auto& [name, time] : times)
        result.kernel_ms[name] = 1e3 * time.seconds / double(profiled_steps);
    return result;
}

}  // namespace springtide
