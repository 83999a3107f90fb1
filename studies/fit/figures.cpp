#include "studies/fit/figures.hpp"

#include <fmt/format.h>

#include "engine/io/text/readable.hpp"
#include "studies/compare/traces.hpp"

namespace springtide::fitting {
namespace {

constexpr std::size_t most_dots = 1500;

// An axis of the plot, which may show logarithms.
struct Quantity {
    std::string name;
    bool logarithmic;

    [[nodiscard]] std::string label() const { return logarithmic ? "log₁₀ " + name : name; }
    [[nodiscard]] double shown(double value) const {
        return logarithmic ? std::log10(value) : value;
    }
};

Panel history_panel(const Channel& channel, std::string note, std::vector<Trace> traces) {
    return {
        channel.name,
        std::move(note),
        {"time (s)", fmt::format("{} ({})", channel.name, channel.units), std::move(traces), ""}};
}

Panel course_panel(const FitState& state, const Quantity& objective) {
    Trace course{"best so far", {}, {}};
    Outcome best;
    for (std::size_t k = 0; k < state.trials.size(); ++k) {
        if (state.trials[k].outcome.beats(best)) best = state.trials[k].outcome;
        if (!best.failed()) add_point(course, double(k + 1), objective.shown(best.objective));
    }
    return {"The search",
            fmt::format("{} evaluations", with_commas(state.trials.size())),
            {"evaluation", objective.label(), {std::move(course)}, ""}};
}

Panel parameter_panel(const Parameter& parameter, std::size_t index, const FitState& state,
                      const Quantity& objective) {
    const Quantity across{parameter.name, parameter.logarithmic};
    const auto add = [&](Trace& trace, const Trial& trial) {
        add_point(trace, across.shown(trial.values[index]),
                  objective.shown(trial.outcome.objective));
    };
    std::vector<Trace> traces{
        {"tried", {}, {}}, {"breaks a constraint", {}, {}}, {"best", {}, {}, true}};
    for (std::size_t k = 0; k < state.trials.size(); k += 1 + state.trials.size() / most_dots) {
        const Trial& trial = state.trials[k];
        if (!trial.outcome.failed()) add(traces[trial.outcome.violation() > 0 ? 1 : 0], trial);
    }
    add(traces[2], state.trials[state.best]);
    std::erase_if(traces, [](const Trace& trace) { return trace.x.empty(); });
    return {fmt::format("{} = {:.5g}", parameter.name, state.trials[state.best].values[index]),
            fmt::format("from {:g} to {:g}", parameter.least, parameter.most),
            {across.label(), objective.label(), std::move(traces), ""}};
}

}  // namespace

std::vector<Panel> figures_of(const Problem& problem, const FitState& state,
                              const Recording& best) {
    std::vector<Panel> panels;
    std::vector<std::size_t> unmeasured = problem.goals().channels();
    if (const std::optional<Misfit>& misfit = problem.misfit()) {
        for (const Misfit::Column& column : misfit->columns()) {
            const Channel& channel = best.channels[column.channel];
            const Score scored = misfit->score_of(column, best);
            panels.push_back(history_panel(
                channel, fmt::format("RMS error {} {}", four_digits(scored.rms), channel.units),
                {scored.simulated, scored.measured}));
            std::erase(unmeasured, column.channel);
        }
    }
    for (const std::size_t index : unmeasured) {
        const Channel& channel = best.channels[index];
        panels.push_back(history_panel(channel, "", {{"best", best.times, channel.values}}));
    }

    const FitDefinition& fit = problem.definition();
    const auto is_zero = [](const Trial& trial) { return trial.outcome.objective == 0; };
    const Quantity objective{fit.objective ? fit.objective->text : "misfit",
                             !fit.objective && std::ranges::none_of(state.trials, is_zero)};
    panels.push_back(course_panel(state, objective));
    for (std::size_t k = 0; k < fit.parameters.size(); ++k)
        panels.push_back(parameter_panel(fit.parameters[k], k, state, objective));
    return panels;
}

}  // namespace springtide::fitting
