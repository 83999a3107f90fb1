// springtide fit: find the scene parameters that best match measurements, or minimise an
// expression.
#include "cli/fit.hpp"

#include <fmt/ranges.h>

#include "api/inside.hpp"
#include "cli/interruption.hpp"
#include "engine/compute/stopwatch.hpp"
#include "engine/io/run_claim.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"
#include "solvers/fit/figures.hpp"

namespace springtide::cli {
namespace {

using fitting::Ending;
using fitting::FitDefinition;
using fitting::FitState;
using fitting::Problem;
using fitting::Trial;

FitDefinition fit_asked_for(const Options& options, const FitOptions& own) {
    FitDefinition definition = fitting::read_fit_file(options.input);
    std::ranges::copy(options.overrides, std::back_inserter(definition.overrides));
    fitting::Plan& plan = definition.plan;
    if (own.by_gradients)
        plan.method = *own.by_gradients ? fitting::Method::lbfgs : fitting::Method::cma_es;
    if (own.population) plan.population = own.population;
    if (own.evaluations) plan.evaluations = own.evaluations;
    plan.seed = own.seed.value_or(plan.seed);
    return definition;
}

struct FitOutputs {
    std::filesystem::path journal;
    std::filesystem::path plot;
    bool resumed = false;
};

FitOutputs outputs_of(const FitDefinition& definition, Options options, const FitOptions& own) {
    namespace fs = std::filesystem;
    FitOutputs outputs{options.output, own.plot};
    if (outputs.journal.empty()) {
        outputs.journal = fs::path(options.input).stem();
        outputs.journal += outputs.journal.extension() == ".fit" ? ".csv" : ".fit.csv";
    }
    if (outputs.plot.empty()) outputs.plot = fs::path(outputs.journal).replace_extension(".svg");
    check_extension(outputs.journal, ".csv");
    check_extension(outputs.plot, ".svg");
    if (definition.data) options.compare.data = definition.data->file.string();
    const bool may_exist = std::exchange(options.overwrite, true);
    check_output(outputs.journal, options);
    outputs.resumed = fs::exists(outputs.journal) && own.resume;
    if (fs::exists(outputs.journal) && !own.resume && !may_exist) {
        throw InputError(outputs.journal.string(),
                         "it already exists. Add --resume to continue it or --overwrite to replace "
                         "it, or name another file.");
    }
    options.overwrite = may_exist || outputs.resumed;
    check_output(outputs.plot, options);
    return outputs;
}

// A line for each round, and within a long one every so often.
class FitProgress {
  public:
    explicit FitProgress(const Problem& problem)
        : problem_(problem),
          round_(problem.definition().plan.method == fitting::Method::cma_es ? "generation"
                                                                             : "gradient") {}

    void within_round(double share) {
        if (share <= 0 || stopwatch_.seconds() < next_seconds_) return;
        say(fmt::format("  this {} is {:.0f}% done", round_, std::floor(100 * share)));
        put_off();
    }

    void after_round(const FitState& state) {
        const Trial& best = state.trials[state.best];
        const auto failed = [](const Trial& trial) { return trial.outcome.failed(); };
        const auto failures = std::ranges::count_if(state.trials, failed);
        if (failures > 0 && !std::exchange(warned_, true)) {
            const Trial& first = *std::ranges::find_if(state.trials, failed);
            say(fmt::format("warning: with {}: {}\nThe search goes on without such variants.",
                            problem_.describe(first.values), first.outcome.failure));
        }
        say(fmt::format(
            "{} {}: {} evaluations{}, {:.1f} s. {}", round_, state.rounds,
            with_commas(state.trials.size()),
            failures > 0 ? fmt::format(" ({} failed)", failures) : "", stopwatch_.seconds(),
            best.outcome.failed()
                ? "None has a result yet."
                : fmt::format("Best {:.5g} at {}{}.", best.outcome.objective,
                              problem_.describe(best.values),
                              best.outcome.violation() > 0 ? ", which breaks a constraint" : "")));
        put_off();
    }

  private:
    void put_off() {
        next_seconds_ = stopwatch_.seconds() + std::clamp(stopwatch_.seconds() / 10, 3.0, 600.0);
    }

    const Problem& problem_;
    const char* round_;
    Stopwatch stopwatch_;
    double next_seconds_ = 3;
    bool warned_ = false;
};

void report_best(const Problem& problem, const Trial& best, Report& report) {
    const FitDefinition& definition = problem.definition();
    TextRows rows{{"parameter", "value", "min", "max"}};
    for (std::size_t k = 0; k < best.values.size(); ++k) {
        const fitting::Parameter& parameter = definition.parameters[k];
        rows.push_back({parameter.name, fmt::format("{:.6g}", best.values[k]),
                        fmt::format("{:g}", parameter.least), fmt::format("{:g}", parameter.most)});
        report.json["parameters"][parameter.name] = best.values[k];
        if (std::abs(parameter.share_of(best.values[k]) - 0.5) > 0.5 - definition.plan.tolerance)
            say(fmt::format("warning: {} is at a bound, and may be better beyond it.",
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

// Gives the status.
const char* tell_ending(Ending ending, const FitState& state, const Problem& problem) {
    const std::string count = with_commas(state.trials.size());
    if (state.interrupted) {
        say(fmt::format("{} after {} evaluations. With --resume it goes on from there.",
                        interrupted ? "Interrupted" : "Stopped by --wall-time", count));
        return "interrupted";
    }
    const Trial& best = state.trials[state.best];
    if (best.outcome.failed()) {
        throw RunError(fmt::format("No variant could be run to its end. With {}: {}",
                                   problem.describe(best.values), best.outcome.failure));
    }
    if (best.outcome.violation() > 0) {
        say(fmt::format("None of {} evaluations met the constraints. This is the nearest.", count));
        return "infeasible";
    }
    if (ending == Ending::stopped) {
        say(
            fmt::format("Stopped at the limit of {} evaluations. With --resume and more "
                        "--evaluations it goes on.",
                        count));
        return "stopped";
    }
    if (ending == Ending::stalled) {
        say(
            fmt::format("Stalled after {} evaluations: nothing better turns up, but some parameter "
                        "is not settled.",
                        count));
        return "stalled";
    }
    say(fmt::format("Converged after {} evaluations.", count));
    return "converged";
}

}  // namespace

Report fit(const Options& options, const FitOptions& own) {
    const Stopwatch total;
    const Problem problem(fit_asked_for(options, own));
    const FitDefinition& definition = problem.definition();
    const FitOutputs outputs = outputs_of(definition, options, own);
    const RunClaim claim(outputs.journal);
    fitting::Journal journal(outputs.journal, problem);
    if (outputs.resumed) journal.read();
    for (const std::string& warning : problem.warnings()) say("warning: " + warning);

    // Sums in no fixed order would make the objective rough.
    SolverOptions solver = options.solver;
    solver.accumulate = solver.accumulate.value_or(Accumulate::gather);
    const Engine engine = engine_of(api::open(solver));
    Report report;
    announce(engine, report);
    Ensemble ensemble(engine);
    FitProgress progress(problem);
    const auto carry_on = [&](double share) {
        progress.within_round(share);
        return !interrupted && total.seconds() < own.wall_time.value_or(never);
    };
    fitting::Fitter fitter(problem, ensemble, journal,
                           {carry_on, [&](const FitState& now) { progress.after_round(now); }});
    const fitting::Method method = definition.plan.method;
    say(fmt::format("Searching by {}{}; variants of {} particles run {}.", name_of(method),
                    method == fitting::Method::cma_es
                        ? fmt::format(", {} in a generation", fitter.population())
                        : "",
                    with_commas(problem.particles()), ensemble.manner()));
    if (outputs.resumed)
        say(fmt::format("Resuming with {} variants done.", with_commas(journal.size())));

    stop_on_signals();
    std::signal(SIGPIPE, SIG_IGN);
    const Ending ending = fitter.run();
    const FitState& state = fitter.state();
    const bool found = !state.trials.empty() && !state.trials[state.best].outcome.failed();
    const std::optional<fitting::Recording> best =
        found && !state.interrupted ? fitter.record_best() : std::nullopt;
    const std::string status = tell_ending(ending, state, problem);
    report.exit_status = int(status == "infeasible" || (state.interrupted && interrupted));
    report.json.update(
        Json{{"accumulate", name_of(ensemble.strategy())},
             {"method", name_of(method)},
             {"status", status},
             {"parameters", Json::object()},
             {"objective", nullptr},
             {"evaluations", state.trials.size()},
             {"simulated", state.simulated},
             {"failed", std::ranges::count_if(
                            state.trials, [](const Trial& one) { return one.outcome.failed(); })},
             {"output", outputs.journal.string()},
             {"plot", best ? Json(outputs.plot.string()) : Json()}});
    if (found) report_best(problem, state.trials[state.best], report);
    if (best) {
        if (problem.misfit()) report_columns(*problem.misfit(), *best, report);
        const std::string caption = fmt::format("{}: {}.", definition.scene.filename().string(),
                                                problem.describe(state.trials[state.best].values));
        write_text_file(outputs.plot, plot_svg(figures_of(problem, state, *best), caption));
        say(fmt::format("The plot is in {}, and every variant in {}.", outputs.plot.string(),
                        outputs.journal.string()));
    }
    report.json["seconds"] = total.seconds();
    return report;
}

}  // namespace springtide::cli
