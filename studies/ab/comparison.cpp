#include "studies/ab/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "engine/model/diagnostics/fault.hpp"

namespace springtide {
namespace {

constexpr int steps_to_repeat = 3;

// The forces at the start and the velocities a few steps on, as bytes. It leaves the solver at the
// start.
std::string bits_of_run(const Model& model, DeviceSolver& solver, Accumulate accumulate) {
    const std::vector<Rates> rates = solver.rates();
    repeated_steps(model, solver)(steps_to_repeat);
    const Particles state = solver.capture()();
    solver.load(model.particles);
    solver.start(accumulate);
    return std::string(reinterpret_cast<const char*>(rates.data()), rates.size() * sizeof(Rates))
        .append(reinterpret_cast<const char*>(state.velocity.data()),
                state.size() * sizeof(Vector));
}

Transfers time_transfers(const Model& model, const Engine& engine) {
    ComputeDevice& device = *engine.device();
    const std::size_t bytes =
        model.particles.size() * (engine.precision() == Precision::single ? 32 : 64);
    const Memory there = device.allocate(bytes);
    const Memory here = device.allocate_pinned(bytes);
    std::memset(here.get(), 1, bytes);
    const std::vector<Timing> timings =
        time_in_turns({[&](int times) {
                           for (int k = 0; k < times; ++k)
                               device.upload(there.get(), here.get(), bytes);
                       },
                       [&](int times) {
                           for (int k = 0; k < times; ++k)
                               device.download(here.get(), there.get(), 0, bytes);
                       }},
                      quick_timing);
    return {bytes, timings[0], timings[1]};
}

}  // namespace

Repeatable repeated_steps(const Model& model, Solver& solver) {
    const double step =
        model.scene.simulation.time_step.value_or(std::min(model.numerics.step_at_rest(), 1.0));
    return [step, &solver](int times) {
        solver.run_to(solver.status().time + 1e3 * times * step, solver.status().steps + times);
    };
}

const StrategyResult* Comparison::ranked(std::size_t place) const {
    std::vector<const StrategyResult*> order;
    for (const StrategyResult& result : strategies) {
        if (result.counts()) order.push_back(&result);
    }
    std::stable_sort(order.begin(), order.end(),
                     [](auto* a, auto* b) { return a->step.median < b->step.median; });
    return place < order.size() ? order[place] : nullptr;
}

std::string Comparison::verdict() const {
    const StrategyResult* first = ranked(0);
    const StrategyResult* second = ranked(1);
    if (first == nullptr) return "No strategy ran this scene correctly.";
    const std::string_view name = name_of(first->accumulate);
    if (second == nullptr)
        return fmt::format("{} takes {:.3g} ms a step.", name, first->step.median);
    const double ratio = second->step.median / first->step.median;
    const bool tie = ratio < 1.02 || second->step.median - first->step.median <
                                         std::max(first->step.spread, second->step.spread);
    std::string text =
        tie ? fmt::format("{} and {} are too close to call, at {:.3g} and {:.3g} ms a step.", name,
                          name_of(second->accumulate), first->step.median, second->step.median)
            : fmt::format("{} is fastest, at {:.3g} ms a step; {} takes {:.2f} times as long.",
                          name, first->step.median, name_of(second->accumulate), ratio);
    for (std::size_t place = 0; const StrategyResult* result = ranked(place); ++place) {
        if (!repeatable(result->accumulate)) continue;
        if (place > 0) {
            text += fmt::format(" For the same bits on every run, use {}, at {:.3g} ms.",
                                name_of(result->accumulate), result->step.median);
        }
        break;
    }
    return text;
}

Comparison compare_strategies(const RateComparison& reference, const Engine& engine,
                              const TimingPlan& plan) {
    const Model& model = reference.model();
    ComputeDevice& device = *engine.device();
    Comparison comparison{
        "", engine.backend_name(),        engine.device_name(), engine.precision(),
        {}, time_transfers(model, engine)};
    std::vector<std::pair<std::size_t, std::unique_ptr<DeviceSolver>>> solvers;
    std::vector<Repeatable> forces;
    std::vector<Repeatable> steps;
    for (const Accumulate accumulate : every_strategy) {
        if (engine.options().accumulate.value_or(accumulate) != accumulate) continue;
        StrategyResult& result = comparison.strategies.emplace_back();
        result.accumulate = accumulate;
        result.obstacle = obstacle_to(accumulate, device.info(), engine.precision());
        if (result.obstacle) continue;

        const std::size_t before = device.bytes_in_use();
        DeviceSolver& solver =
            *solvers
                 .emplace_back(comparison.strategies.size() - 1,
                               start_on_device(model, engine.with(accumulate)).solver)
                 .second;
        result.bytes = device.bytes_in_use() - before;
        const Check check = reference.check(solver.rates(), engine.precision()).front();
        result.error = check.error;
        if (!check.holds())
            result.failure = fmt::format("Its forces are out by {:.2g}, and the limit is {:g}.",
                                         check.error, check.limit);
        const std::string first_run = bits_of_run(model, solver, accumulate);
        result.repeatable = first_run == bits_of_run(model, solver, accumulate);
        forces.push_back(repeated_forces(solver, device));
        steps.push_back(repeated_steps(model, solver));
    }

    // The forces come first, while they still leave the state as it is.
    const std::vector<Timing> force_times = time_in_turns(forces, plan);
    const std::vector<Timing> step_times = time_in_turns(steps, plan);
    for (std::size_t k = 0; k < solvers.size(); ++k) {
        StrategyResult& result = comparison.strategies[solvers[k].first];
        Solver& solver = *solvers[k].second;
        result.forces = force_times[k];
        result.step = step_times[k];
        for (const auto& [name, time] : device.profile([&] { steps[k](steps_to_repeat); }))
            result.kernel_ms[name] = 1e3 * time.seconds / steps_to_repeat;
        if (solver.status().fault)
            result.failure = explain_fault(model, solver.status(), solver.capture()());
    }
    return comparison;
}

}  // namespace springtide
