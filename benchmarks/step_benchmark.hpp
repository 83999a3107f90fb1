// The time and memory of an SPH step. docs/performance.md gives the method.
#pragma once

#include "solvers/simulation.hpp"

namespace springtide {

struct StepBenchmark {
    double spacing = 0;  // m
    std::size_t fluid_particles = 0;
    std::size_t wall_particles = 0;
    std::string accumulate;
    double simulated = 0;  // s
    std::uint64_t steps = 0;
    double setup_seconds = 0;
    double ms_per_step = 0;
    std::size_t device_bytes = 0;
    std::map<std::string, double> kernel_ms;  // per step, from the steps after the timed ones
};

// The Kleefsman dam break at the settings of the comparison with DualSPHysics, with no probes. Its
// duration is the stretch that is timed.
Scene benchmark_scene(double spacing, const std::vector<std::string>& overrides);

// The spacings worth running on a device, coarsest first.
std::vector<double> benchmark_spacings(const DeviceInfo& device);

// Times the scene from its start to its end, or for `most_steps`. The engine must have a device.
StepBenchmark benchmark_step(const Scene& scene, const Engine& engine, std::uint64_t most_steps);

}  // namespace springtide
