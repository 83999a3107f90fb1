// Starts a simulation, steps it and probes it.
#include <fmt/format.h>

#include <cmath>

#include "api/objects/device_lock.hpp"
#include "api/objects/earlier_run.hpp"
#include "api/objects/started.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"
#include "engine/step/probes/probes.hpp"
#include "solvers/joined_solver.hpp"

namespace springtide::api {
namespace {

constexpr double slice_seconds = 0.05;  // of steps, between two questions to the caller

// The domain and the room for particles are made for the duration.
bool is_planned(const Model& model) {
    return !model.inlets.empty() || std::ranges::any_of(model.solids, &WallSolid::moves);
}

void refuse_fault(SimulationParts& parts) {
    const SolverStatus& status = parts.solver->status();
    if (status.fault)
        throw RunError(explain_fault(*parts.model, status, parts.solver->capture()()));
}

// A batch that is cut short goes on in the next call, so timing never changes the result.
void take_slice(SimulationParts& parts, const DeviceLock& lock, double time,
                std::uint64_t most_steps) {
    parts.settle(lock);
    parts.lent = false;
    const std::uint64_t before = parts.solver->status().steps;
    const Stopwatch stopwatch;
    parts.solver->advance(time, std::min(most_steps, parts.slice));
    refuse_fault(parts);
    const auto taken = double(parts.solver->status().steps - before);
    parts.slice = std::uint64_t(
        std::clamp(taken * slice_seconds / std::max(stopwatch.seconds(), 1e-9), 1.0, 1e6));
}

// Far enough ahead to leave steps their natural length. Where nothing limits that, frames do.
double next_aim(const SimulationParts& parts) {
    const Model& model = *parts.model;
    const SimulationDefinition& simulation = model.scene.simulation;
    const double time = parts.solver->status().time;
    const double step = model.longest_step();
    const double interval = model.scene.output.interval;
    const double aim = time + (!simulation.time_step && step > interval ? interval : 1000 * step);
    if (!is_planned(model)) return aim;
    if (time >= simulation.horizon()) parts.check_time(aim);
    return std::min(aim, simulation.horizon());
}

Simulation start_named(const Scene& scene, const Device& device,
                       const std::optional<std::filesystem::path>& from = {}) {
    SceneDefinition definition = scene.parts()->definition;
    if (from) start_from_run(definition, *from);
    auto model = std::make_shared<const Model>(build_model(std::move(definition)));
    if (model->planned_ids() > std::numeric_limits<std::int32_t>::max())
        throw InputError(model->scene.simulation.place,
                         "with what the inlets let in, its ids outgrow the 32 bits of a "
                         "Simulation's. Use run_scene or a shorter duration.");
    Simulation simulation = start(std::move(model), device);
    simulation.parts().name = scene.name();
    return simulation;
}

}  // namespace

SimulationParts::SimulationParts(std::shared_ptr<const Model> of, Device on)
    : model(std::move(of)), device(std::move(on)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): a mutex that is sound can be locked.
SimulationParts::~SimulationParts() {
    const DeviceLock lock(device.parts());
    views.reset();
    probes.reset();
    solver.reset();
}

Status SimulationParts::status() const {
    const SolverStatus& now = solver->status();
    return {now.time, now.steps, now.particles, now.lost(*model)};
}

std::vector<double> SimulationParts::read_probes() {
    if (!probes) probes = std::make_unique<Probes>(*model, *solver);
    return probes->read();
}

void SimulationParts::settle(const DeviceLock& lock) const {
    if (lent) lock.wait_for_others();
}

void SimulationParts::check_time(double time) const {
    const double now = solver->status().time;
    if (!std::isfinite(time) || time < now - 1e-9 * now) {
        throw InputError(fmt::format(
            "A simulation cannot go to t = {:g} s: it is at {:g} s, and only goes on.", time, now));
    }
    const SimulationDefinition& simulation = model->scene.simulation;
    if (time <= simulation.horizon() * (1 + 1e-9) || !is_planned(*model)) return;
    throw InputError(simulation.place,
                     fmt::format("the moving walls and inlets are planned up to t = {:g} s. Give a "
                                 "longer duration to go further.",
                                 simulation.horizon()));
}

Simulation start(std::shared_ptr<const Model> model, const Device& device, const Joins* joins) {
    auto parts = std::make_unique<SimulationParts>(std::move(model), device);
    const Model& started = *parts->model;
    const Engine& engine = device.parts().engine;
    const DeviceLock lock(device.parts());
    if (joins != nullptr) {
        const std::optional<Accumulate> asked = engine.options().accumulate;
        const Accumulate accumulate = asked ? *asked : start_on_device(started, engine).accumulate;
        auto solver = make_joined_solver(started, *engine.device(),
                                         engine.suited_to(started).precision(), *joins);
        solver->load(started.particles);
        solver->start(accumulate);
        parts->solver = std::move(solver);
        parts->accumulate = name_of(accumulate);
    } else {
        StartedSolver simulation = start_simulation(started, engine);
        parts->solver = std::move(simulation.solver);
        parts->accumulate = std::move(simulation.accumulate);
    }
    return Simulation(std::move(parts));
}

Simulation::Simulation(const Scene& scene, const Device& device)
    : Simulation(start_named(scene, device)) {}
Simulation::Simulation(const Scene& scene, const Device& device, const std::filesystem::path& from)
    : Simulation(start_named(scene, device, from)) {}
Simulation::Simulation(std::unique_ptr<SimulationParts> parts) : parts_(std::move(parts)) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

void Simulation::step(std::uint64_t count, const CarryOn& carry_on) {
    const SolverStatus& now = parts_->solver->status();
    while (count > 0) {
        {
            const DeviceLock lock(parts_->device.parts());
            if (now.time >= parts_->aim) parts_->aim = next_aim(*parts_);
            const std::uint64_t before = now.steps;
            take_slice(*parts_, lock, parts_->aim, count);
            count -= std::min(count, now.steps - before);
        }
        if (carry_on && !carry_on(status())) return;
    }
}

void Simulation::advance_to(double time, const CarryOn& carry_on) {
    for (bool first = true;; first = false) {
        {
            const DeviceLock lock(parts_->device.parts());
            if (first) parts_->check_time(time);
            if (parts_->solver->status().time >= time) return;
            parts_->aim = 0;
            take_slice(*parts_, lock, time, Solver::any_number);
        }
        if (carry_on && !carry_on(status())) return;
    }
}

Status Simulation::status() const {
    const DeviceLock lock(parts_->device.parts());
    return parts_->status();
}

const std::string& Simulation::accumulate() const { return parts_->accumulate; }
const std::vector<std::string>& Simulation::warnings() const { return parts_->model->warnings; }

std::map<std::string, std::vector<double>> Simulation::probes() const {
    const DeviceLock lock(parts_->device.parts());
    parts_->settle(lock);
    const std::vector<double> values = parts_->read_probes();
    std::map<std::string, std::vector<double>> readings;
    auto next = values.begin();
    for (const ProbeDefinition& probe : parts_->model->scene.probes) {
        readings[probe.name].assign(next, next + components_of(probe.kind));
        next += components_of(probe.kind);
    }
    return readings;
}

}  // namespace springtide::api
