// Puts a model on a device, or hands it to the reference solver.
#pragma once

#include "engine/compute/backends.hpp"
#include "engine/compute/timing.hpp"
#include "solvers/device_solver.hpp"

namespace springtide {

struct SolverOptions {
    bool reference = false;          // Use the reference solver, and ignore the rest.
    std::optional<Backend> backend;  // the best there is, if absent
    std::optional<int> device;
    int gpu_turn = 0;  // Without a device, the ranks of a machine take its GPUs in turn.
    ComputeOptions device_options;
    std::optional<Precision> precision;       // if absent, single unless a scene needs double
    std::optional<Accumulate> accumulate;     // by the scene and the device, if absent
    std::optional<PointLayout> point_layout;  // from the springs, if absent
    bool deterministic = false;               // the same bits on every run
};

// The precision that a device runs a model in.
Precision precision_for(const Model& model, const SolverOptions& options);

// A device that has been opened and can run what the options ask for. Opening one can be slow, so
// it serves any number of simulations.
class Engine {
  public:
    // Throws InputError if the options cannot be met.
    explicit Engine(const SolverOptions& options);

    // The same device with another strategy, or another layout.
    [[nodiscard]] Engine with(Accumulate accumulate) const;
    [[nodiscard]] Engine with(PointLayout layout) const;
    // The same device in the precision that a model needs, unless the options give one. Throws
    // InputError if the device lacks it.
    [[nodiscard]] Engine suited_to(const Model& model) const;

    [[nodiscard]] const SolverOptions& options() const { return options_; }
    [[nodiscard]] ComputeDevice* device() const { return device_.get(); }  // null for the reference
    [[nodiscard]] std::string backend_name() const;
    [[nodiscard]] std::string device_name() const;
    [[nodiscard]] Precision precision() const;

  private:
    void check_strategy() const;

    SolverOptions options_;
    std::shared_ptr<ComputeDevice> device_;
};

struct StartedSolver {
    std::unique_ptr<Solver> solver;
    std::string accumulate;  // the strategy in use
};

// The model and the engine must outlive the simulation.
StartedSolver start_simulation(const Model& model, const Engine& engine);

// The same, for what is to be timed. The engine must have a device.
struct StartedDeviceSolver {
    std::unique_ptr<DeviceSolver> solver;
    Accumulate accumulate;
};
StartedDeviceSolver start_on_device(const Model& model, const Engine& engine);
Repeatable repeated_forces(DeviceSolver& solver, ComputeDevice& device);

}  // namespace springtide
