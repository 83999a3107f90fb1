#include "api/commands/fit/fit_report.hpp"

#include <fmt/ranges.h>

#include "engine/base/errors.hpp"
#include "studies/fit/figures.hpp"

namespace springtide::commands {

using fitting::Ending;
using fitting::FitDefinition;
using fitting::FitState;
using fitting::Problem;
using fitting::Trial;

FitProgress::FitProgress(const Problem& problem, const Console& console)
    : problem_(problem),
      console_(console),
      round_(problem.definition().plan.method == fitting::Method::cma_es ? "generation"
                                                                         : "gradient") {}

void FitProgress::put_off() {
    next_seconds_ = stopwatch_.seconds() + std::clamp(stopwatch_.seconds() / 10, 3.0, 600.0);
}

void FitProgress::within_round(double share) {
    if (share <= 0 || stopwatch_.seconds() < next_seconds_) return;
    console_.say(fmt::format("  this {} is {:.0f}% done", round_, std::floor(100 * share)));
    put_off();
}

void FitProgress::after_round(const FitState& state) {
    const Trial& best = state.trials[state.best];
    const auto failed = [](const Trial& trial) { return trial.outcome.failed(); };
    const auto failures = std::ranges::count_if(state.trials, failed);
    if (failures > 0 && !std::exchange(warned_, true)) {
        const Trial& first = *std::ranges::find_if(state.trials, failed);
        console_.say(fmt::format("warning: with {}: {}\nThe search goes on without such variants.",
                                 problem_.describe(first.values), first.outcome.failure));
    }
    console_.say(fmt::format(
        "{} {}: {} evaluations{}, {:.1f} s. {}", round_, state.rounds,
        with_commas(state.trials.size()), failures > 0 ? fmt::format(" ({} failed)", failures) : "",
        stopwatch_.seconds(),
        best.outcome.failed()
            ? "None has a result yet."
            : fmt::format("Best {:.5g} at {}{}.", best.outcome.objective,
                          problem_.describe(best.values),
                          best.outcome.violation() > 0 ? ", which breaks a constraint" : "")));
    put_off();
}

void report_best(const Problem& problem, const Trial& best, Report& report,
                 const Console& console) {
    const FitDefinition& definition = problem.definition();
    TextRows rows{{"parameter", "value", "min", "max"}};
    for (std::size_t k = 0; k < best.values.size(); ++k) {
        const fitting::Parameter& parameter = definition.parameters[k];
        rows.push_back({parameter.name, fmt::format("{:.6g}", best.values[k]),
                        fmt::format("{:g}", parameter.least), fmt::format("{:g}", parameter.most)});
        report.json["parameters"][parameter.name] = best.values[k];
        if (std::abs(parameter.share_of(best.values[k]) - 0.5) > 0.5 - definition.plan.tolerance)
            console.say(fmt::format("warning: {} is at a bound, and may be better beyond it.",
                                    parameter.name));
    }
    report.text = fmt::format("{}\nobjective: {:.6g}\n", text_table(rows), best.outcome.objective);
    report.json["objective"] = best.outcome.objective;
    report.json["overrides"] = problem.overrides_at(best.values);
    report.json["constraints"] = Json::array();
    for (std::size_t k = 0; k < definition.constraints.size(); ++k) {
        const std::string& text = definition.constraints[k].text;
        double gap = -HUGE_VAL;
        for (std::size_t part = 0; part < best.outcome.gaps.size(); ++part) {
            if (problem.goals().owners()[part] == k) gap = std::max(gap, best.outcome.gaps[part]);
        }
        report.text +=
            fmt::format("{}: {} by {:.3g}\n", text, gap > 0 ? "BROKEN" : "holds", std::abs(gap));
        report.json["constraints"].push_back(
            {{"constraint", text}, {"holds", gap <= 0}, {"gap", gap}});
    }
}

void report_columns(const fitting::Misfit& misfit, const fitting::Recording& best, Report& report) {
    for (const fitting::Misfit::Column& column : misfit.columns()) {
        const Channel& channel = best.channels[column.channel];
        const double rms = misfit.score_of(column, best).rms;
        report.text +=
            fmt::format("{}: RMS error {} {}, or {} of the measurements' spread\n", channel.name,
                        four_digits(rms), channel.units, in_percent(rms / column.spread));
        report.json["probes"].push_back({{"name", channel.name},
                                         {"units", channel.units},
                                         {"rms", rms},
                                         {"spread", column.spread}});
    }
}

const char* tell_ending(Ending ending, const FitState& state, const Problem& problem,
                        const Console& console) {
    const std::string count = with_commas(state.trials.size());
    if (state.interrupted) {
        console.say(fmt::format("{} after {} evaluations. With --resume it goes on from there.",
                                console.stop_requested() ? "Interrupted" : "Stopped by --wall-time",
                                count));
        return "interrupted";
    }
    const Trial& best = state.trials[state.best];
    if (best.outcome.failed()) {
        throw RunError(fmt::format("No variant could be run to its end. With {}: {}",
                                   problem.describe(best.values), best.outcome.failure));
    }
    if (best.outcome.violation() > 0) {
        console.say(
            fmt::format("None of {} evaluations met the constraints. This is the nearest.", count));
        return "infeasible";
    }
    if (ending == Ending::stopped) {
        console.say(
            fmt::format("Stopped at the limit of {} evaluations. With --resume and more "
                        "--evaluations it goes on.",
                        count));
        return "stopped";
    }
    if (ending == Ending::stalled) {
        console.say(
            fmt::format("Stalled after {} evaluations: nothing better turns up, but some parameter "
                        "is not settled.",
                        count));
        return "stalled";
    }
    console.say(fmt::format("Converged after {} evaluations.", count));
    return "converged";
}

}  // namespace springtide::commands
