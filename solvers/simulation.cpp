#include "solvers/simulation.hpp"

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "solvers/device_memory.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "solvers/shared_solver.hpp"

namespace springtide {
namespace {

// It goes by the scene and the device alone, so that a busy machine cannot change a result.
// docs/accumulation.md has the timings behind it.
Accumulate usual_strategy(const Model& model, const Engine& engine, DeviceSolver& solver) {
    const Structure& structure = *model.structure;
    const DeviceInfo& device = engine.device()->info();
    const bool adds_four_floats =
        device.float_atomics && device.nvidia >= 90 && engine.precision() == Precision::single;
    const bool mostly_cells = 2 * structure.elastic_cells.size() > structure.size();
    if (!adds_four_floats || !mostly_cells || !model.scene.fluids.empty())
        return Accumulate::gather;
    // Coasting needs gather, and gains far more.
    solver.load(model.particles);
    solver.start(Accumulate::gather);
    return solver.may_coast() ? Accumulate::gather : Accumulate::atomic;
}

}  // namespace

Repeatable repeated_forces(DeviceSolver& solver, ComputeDevice& device) {
    return [&solver, &device](int times) {
        for (int k = 0; k < times; ++k) solver.repeat_forces();
        device.finish();
    };
}

Precision precision_for(const Model& model, const SolverOptions& options) {
    return options.precision.value_or(model.numerics.solid.too_stiff ? Precision::double_
                                                                     : Precision::single);
}

Engine::Engine(const SolverOptions& options) : options_(options) {
    if (!options.reference)
        device_ = open_device(choose_device(options.backend, options.device, options.gpu_turn),
                              options.device_options);
    if (device_ && options.precision == Precision::double_ && !device_->info().double_precision) {
        throw InputError("--precision double", device_name() + " has no double precision.");
    }
    if (options.deterministic && !options.accumulate) options_.accumulate = Accumulate::gather;
    check_strategy();
}

Engine Engine::with(PointLayout layout) const {
    Engine other = *this;
    other.options_.point_layout = layout;
    return other;
}

Engine Engine::with(Accumulate accumulate) const {
    Engine other = *this;
    other.options_.accumulate = accumulate;
    other.check_strategy();
    return other;
}

Engine Engine::suited_to(const Model& model) const {
    if (!device_ || precision_for(model, options_) == precision()) return *this;
    if (!device_->info().double_precision) {
        const std::size_t object =
            model.scene.fluids.size() + model.numerics.solid.too_stiff.value_or(0);
        throw InputError(
            model.scene.simulation.place,
            fmt::format("\"{}\" is too stiff for single precision, and {} has no double "
                        "precision. Use --backend cpu.",
                        model.scene.object_names()[object], device_name()));
    }
    Engine other = *this;
    other.options_.precision = Precision::double_;
    other.check_strategy();
    return other;
}

void Engine::check_strategy() const {
    const Accumulate accumulate = options_.accumulate.value_or(Accumulate::gather);
    if (accumulate == Accumulate::gather) return;
    const std::string place = fmt::format("--accumulate {}", name_of(accumulate));
    if (!device_) throw InputError(place, "the reference solver only gathers.");
    if (const auto obstacle = obstacle_to(accumulate, device_->info(), precision()))
        throw InputError(place, *obstacle + ".");
    if (options_.deterministic && !repeatable(accumulate))
        throw InputError(place,
                         "its sums come in no fixed order, so it cannot be --deterministic.");
}

std::string Engine::backend_name() const {
    return std::string(device_ ? name_of(device_->info().backend) : "reference");
}

std::string Engine::device_name() const { return device_ ? device_->info().name : "CPU"; }

Precision Engine::precision() const {
    return device_ ? options_.precision.value_or(Precision::single) : Precision::double_;
}

StartedDeviceSolver start_on_device(const Model& model, const Engine& engine) {
    const Engine suited = engine.suited_to(model);
    const std::size_t needed =
        estimate_device_bytes(model, suited.precision(), suited.device()->info().tiles);
    if (const DeviceInfo& info = suited.device()->info(); needed > info.memory) {
        throw InputError(
            model.scene.simulation.place,
            fmt::format(
                "the scene needs {:.3g} GB, and {} has {:.3g} GB. Use a larger spacing or a "
                "smaller domain.",
                double(needed) / 1e9, info.name, double(info.memory) / 1e9));
    }
    auto solver = make_device_solver(model, *suited.device(), suited.precision(),
                                     suited.options().point_layout);
    const std::optional<Accumulate> asked = suited.options().accumulate;
    const Accumulate accumulate = asked ? *asked : usual_strategy(model, suited, *solver);
    solver->load(model.particles);
    solver->start(accumulate);
    return {std::move(solver), accumulate};
}

StartedSolver start_simulation(const Model& model, const Engine& engine) {
    if (engine.device() == nullptr) return {make_reference_solver(model), "gather"};
    if (model.ranks->several()) {
        const Accumulate accumulate = engine.options().accumulate.value_or(Accumulate::gather);
        return {std::make_unique<SharedSolver>(model, engine.suited_to(model), accumulate),
                std::string(name_of(accumulate))};
    }
    StartedDeviceSolver started = start_on_device(model, engine);
    return {std::move(started.solver), std::string(name_of(started.accumulate))};
}

}  // namespace springtide
