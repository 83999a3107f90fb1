#pragma once

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/step/probes/probes.hpp"
#include "solvers/simulation.hpp"
#include "studies/compare/traces.hpp"
#include "studies/validate/built_in.hpp"

namespace springtide {

// A whole run: each component of each probe against time, and the last state. `watch` sees the
// solver at each of those times. A run that loses particles is an error, unless it `may_lose` them.
struct History {
    using Series = std::vector<double>;

    History(Model built, const Engine& engine, const std::function<void(Solver&)>& watch = {},
            bool may_lose = false)
        : model(std::move(built)) {
        const StartedSolver simulation = start_simulation(model, engine);
        Solver& solver = *simulation.solver;
        Probes probes(model, solver);
        const double interval = model.scene.output.probe_interval;
        for (long k = 0; k <= std::lround(model.scene.simulation.duration / interval); ++k) {
            run_or_throw(model, solver, double(k) * interval);
            if (watch) watch(solver);
            times.push_back(solver.status().time);
            const Series values = probes.read();
            columns.resize(values.size());
            for (std::size_t column = 0; column < values.size(); ++column)
                columns[column].push_back(values[column]);
        }
        if (!may_lose && solver.status().lost(model) > 0)
            throw RunError("A built-in case lost particles.");
        last = solver.capture()();
    }

    // The samples of the last so many seconds, less the final one.
    [[nodiscard]] Series tail(const Series& series, double seconds) const {
        return {series.end() - 1 - std::lround(seconds / model.scene.output.probe_interval),
                series.end() - 1};
    }

    [[nodiscard]] Figure figure(std::string x_label, std::string y_label,
                                std::vector<Trace> traces) const {
        return {std::move(x_label), std::move(y_label), std::move(traces),
                fmt::format("{}-D, {}", model.dimensions(), resolution_of(model))};
    }

    // Their mean under a raised cosine, which leaves out nearly all of a vibration.
    [[nodiscard]] double mean(const Series& series, double seconds) const {
        const Series values = tail(series, seconds);
        double sum = 0;
        for (std::size_t k = 0; k < values.size(); ++k)
            sum += values[k] *
                   (1 - std::cos(2 * std::numbers::pi * double(k) / double(values.size())));
        return sum / double(values.size());
    }

    // A series that is to settle on a value.
    [[nodiscard]] Figure settling(std::string label, const Series& series, std::string theory,
                                  double value) const {
        return figure("time (s)", std::move(label),
                      {{"simulated", times, series},
                       {std::move(theory), {0, times.back()}, {value, value}, true}});
    }

    Model model;
    Series times;
    std::vector<Series> columns;
    Particles last;
};

}  // namespace springtide
