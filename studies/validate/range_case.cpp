#include "studies/validate/range_case.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

#include "studies/validate/history.hpp"

namespace springtide {
namespace {

const History::Series& readings_of(const History& run, const std::string& name, int component) {
    std::size_t column = component;
    for (const ProbeDefinition& probe : run.model.scene.probes) {
        if (probe.name == name) return run.columns[column];
        column += components_of(probe.kind);
    }
    throw RunError(fmt::format("A built-in case has no probe \"{}\".", name));
}

History::Series readings_of(const History& run, const Quantity& quantity) {
    History::Series values = readings_of(run, quantity.probe, quantity.component);
    if (!quantity.minus.empty()) {
        std::ranges::transform(values, readings_of(run, quantity.minus, quantity.component),
                               values.begin(), std::minus{});
    }
    return values;
}

Check judge_range(const std::string& title, const Measure& measure, const History& run,
                  const Trace& samples, bool fine) {
    const double value = measure.reduce(samples);
    const double middle = std::midpoint(measure.least, measure.greatest);
    const double limit = (measure.greatest - middle) * (fine ? 1 : measure.widening);
    Figure figure = run.figure("time (s)", measure.quantity.label, {samples});
    figure.resolution += fmt::format("; found {:.4g}, and {:.4g} to {:.4g} is right", value,
                                     middle - limit, middle + limit);
    if (measure.plots_range) {
        for (const auto& [name, level] :
             {std::pair{"least", middle - limit}, std::pair{"greatest", middle + limit}})
            figure.traces.push_back({name, {0, samples.x.back()}, {level, level}, true});
    }
    return {fmt::format("{}: {}", title, measure.name), std::abs(value - middle), limit,
            std::move(figure)};
}

}  // namespace

double final_value(const Trace& samples) { return samples.y.back(); }
double least_value(const Trace& samples) { return std::ranges::min(samples.y); }
double greatest_value(const Trace& samples) { return std::ranges::max(samples.y); }

Reduction mean_since(double time) {
    return [time](const Trace& samples) {
        const auto count = samples.x.end() - std::ranges::lower_bound(samples.x, time);
        return std::accumulate(samples.y.end() - count, samples.y.end(), 0.0) / double(count);
    };
}

Model RangeCase::model(bool fine) const {
    std::vector<std::string> all = overrides;
    if (!fine) all.insert(all.end(), cheaper.begin(), cheaper.end());
    return built_in_model(scene, all);
}

std::vector<Check> RangeCase::operator()(const Engine& engine, bool fine) const {
    const Model built = model(fine);
    std::vector<History::Series> series(measures.size());
    const auto watch = [&](Solver& solver) {
        for (std::size_t k = 0; k < measures.size(); ++k) {
            if (const auto& of_state = measures[k].quantity.of_state)
                series[k].push_back(of_state(built, solver.capture()()));
        }
    };
    const History run(built, engine, watch, may_lose_spray);

    std::string title = name;
    title[0] = char(std::toupper(title[0]));
    std::vector<Check> checks;
    for (std::size_t k = 0; k < measures.size(); ++k) {
        if (!measures[k].quantity.of_state) series[k] = readings_of(run, measures[k].quantity);
        checks.push_back(
            judge_range(title, measures[k], run, {"simulated", run.times, series[k]}, fine));
    }
    if (must_not_warn) checks.push_back({title + ": warnings", double(built.warnings.size()), 0});
    return checks;
}

}  // namespace springtide
