#include "studies/sweep/probe_history.hpp"

#include "engine/io/run/probe_units.hpp"
#include "engine/io/run/schedule.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/step/probes/probes.hpp"

namespace springtide {

RunSummary empty_history(const Model& model) {
    RunSummary history;
    for (const ProbeDefinition& definition : model.scene.probes) {
        ProbeSummary& probe = history.probes.emplace_back();
        probe.name = definition.name;
        probe.units = units_of(definition.kind, model);
        probe.components = std::size_t(components_of(definition.kind));
    }
    return history;
}

RunSummary probe_history(const Model& model, Solver& solver, double until,
                         const std::function<void(const SolverStatus&)>& on_the_way) {
    RunSummary history = empty_history(model);
    Probes probes(model, solver);
    Schedule times(model.scene.output.probe_interval);
    const SolverStatus& status = solver.status();
    while (!status.fault) {
        if (times.take(status.time) || status.time >= until) {
            history.probe_times.push_back(status.time);
            const std::vector<double> readings = probes.read();
            const double* next = readings.data();
            for (ProbeSummary& probe : history.probes) {
                probe.values.insert(probe.values.end(), next, next + probe.components);
                next += probe.components;
                ++probe.samples;
            }
        }
        if (status.time >= until) {
            history.steps = std::int64_t(status.steps);
            return history;
        }
        solver.advance(times.next() < until * (1 - 1e-12) ? times.next() : until,
                       Solver::any_number);
        if (on_the_way) on_the_way(status);
    }
    throw VariantError(explain_fault(model, status, solver.capture()()));
}

}  // namespace springtide
