#include "benchmarks/batch_benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/stopwatch.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/sweep/ensemble.hpp"
#include "studies/sweep/probe_history.hpp"

namespace springtide {
namespace {

struct BatchCase {
    const char* name;
    const char* key;
    double from;  // the variants have up to twice this
    double duration;
    const char* scene;
};

constexpr std::array batch_cases{BatchCase{"fluid", "fluid.water.viscosity", 1e-3, 0.5, R"(
simulation = { dimensions = 2, spacing = 0.005, duration = 1 }
output = { interval = 1, probe_interval = 0.01 }
fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.2, 0, 0.25] } }]
wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.6, 0, 0.4] }, container = true }]
probes.front = { kind = "front", of = "water", direction = "+x" }
probes.depth = { kind = "height", at = [0.05, 0, 0] }
)"},
                                 BatchCase{"beam", "body.beam.youngs_modulus", 1e6, 0.1, R"(
simulation = { dimensions = 2, spacing = 0.0025, duration = 1, gravity = [0, 0, -2] }
output = { interval = 1, probe_interval = 0.005 }
probes.tip = { kind = "position", of = "beam", at = [0.295, 0, 0] }
[[body]]
name = "beam"
model = "elastic"
box = { min = [0, 0, -0.01], max = [0.295, 0, 0.01] }
density = 1000
youngs_modulus = 1e6
poisson_ratio = 0.4
pin = { box = { min = [-1, -1, -1], max = [0, 1, 1] } }
self_contact = false
)"}};

double difference_between(const RunSummary& one, const RunSummary& other) {
    double worst = 0;
    for (std::size_t p = 0; p < one.probes.size(); ++p) {
        const std::vector<double>& values = one.probes[p].values;
        const auto [least, most] = std::ranges::minmax(values);
        for (std::size_t k = 0; k < values.size(); ++k) {
            const double error = std::abs(values[k] - other.probes[p].values.at(k));
            if (!(error <= worst * (most - least))) worst = error / (most - least);
        }
    }
    return worst;
}

BatchBenchmark benchmark_batch(const BatchCase& the_case, const Engine& engine) {
    // A CPU gains by its threads alone, and would take minutes over the whole.
    const DeviceInfo& device = engine.device()->info();
    BatchBenchmark result{the_case.name, ""};
    result.variants = device.gpu ? 256 : 2 * std::size_t(device.units);
    const std::size_t stride = device.gpu ? 16 : 1;
    double until = 0;

    const auto build = [&](std::size_t k) {
        const double value = the_case.from * (1 + double(k) / double(result.variants));
        return build_model(parse_scene(the_case.scene, the_case.name,
                                       {fmt::format("{}={}", the_case.key, value)}));
    };
    std::vector<RunSummary> histories(result.variants);
    Ensemble ensemble(engine);
    const auto together = [&](std::size_t count) {
        const auto run = [&](std::size_t k, const Model& model, Solver& solver) {
            histories[k] = probe_history(model, solver, until);
        };
        for (const std::exception_ptr& failure : ensemble.run({count, build, run})) {
            if (failure) std::rethrow_exception(failure);
        }
    };
    const auto alone = [&](std::size_t k) {
        const Model model = build(k);
        result.particles = model.particles.size();
        return probe_history(
            model, *start_simulation(model, engine.with(ensemble.strategy())).solver, until);
    };

    // The strategy is chosen, and the kernels are loaded, before either is timed.
    until = 1e-3;
    together(2);
    alone(0);
    result.accumulate = name_of(ensemble.strategy());
    until = the_case.duration / (device.gpu ? 1 : 20);

    const std::uint64_t launches_before = ensemble.launches();
    const Stopwatch batch_time;
    together(result.variants);
    result.seconds = batch_time.seconds();
    result.launches = ensemble.launches() - launches_before;
    for (const RunSummary& history : histories) result.steps += std::uint64_t(history.steps);

    double steps_alone = 0;
    const Stopwatch lone_time;
    for (std::size_t k = stride / 2; k < result.variants; k += stride, ++result.timed_alone) {
        const RunSummary history = alone(k);
        steps_alone += double(history.steps);
        const double difference = difference_between(history, histories[k]);
        if (!(difference <= result.difference)) result.difference = difference;
    }
    result.seconds_alone = lone_time.seconds() * double(result.steps) / steps_alone;
    return result;
}

}  // namespace

std::vector<BatchBenchmark> benchmark_batches(
    const Engine& engine, const std::function<void(const std::string&)>& starting) {
    std::vector<BatchBenchmark> results;
    for (const BatchCase& the_case : batch_cases) {
        starting(the_case.name);
        results.push_back(benchmark_batch(the_case, engine));
    }
    return results;
}

}  // namespace springtide
