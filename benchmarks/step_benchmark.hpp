// The time and memory of a scene's step. docs/performance.md gives the method.
#pragma once

#include "solvers/simulation.hpp"

namespace springtide {

struct StepBenchmark {
    double spacing = 0;  // m
    std::size_t fluid_particles = 0;
    std::size_t wall_particles = 0;
    std::size_t solid_points = 0;
    std::string accumulate;
    double simulated = 0;  // s
    std::uint64_t steps = 0;
    double model_seconds = 0;       // to build the model
    double setup_seconds = 0;       // and to start the simulation
    double first_step_seconds = 0;  // and to take one step
    double ms_per_step = 0;
    std::size_t device_bytes = 0;
    std::map<std::string, double> kernel_ms;  // per step, from the steps after the timed ones
};

// Times the scene from its start to its end, or for `most_steps`. The engine must have a device.
StepBenchmark benchmark_step(const SceneDefinition& scene, const Engine& engine,
                             std::uint64_t most_steps);

}  // namespace springtide
