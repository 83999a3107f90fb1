// springtide fit: find the scene parameters that best match measurements, or minimise an
// expression.
#include "api/commands/fit/fit.hpp"

#include <fmt/ranges.h>

#include "api/commands/common/sharing.hpp"
#include "api/commands/fit/fit_report.hpp"
#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/io/run/run_claim.hpp"
#include "engine/io/text/text_file.hpp"
#include "studies/fit/figures.hpp"

namespace springtide::commands {
namespace {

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
    check_resumable_output(outputs.journal, options, own.resume);
    outputs.resumed = fs::exists(outputs.journal) && own.resume;
    options.overwrite |= outputs.resumed;
    check_output(outputs.plot, options);
    return outputs;
}

}  // namespace

Report fit(const Options& options, const FitOptions& own) {
    const Stopwatch total;
    const Problem problem(fit_asked_for(options, own));
    const FitDefinition& definition = problem.definition();
    const FitOutputs outputs = outputs_of(definition, options, own);
    const Ranks& ranks = *options.ranks;
    require_the_same(
        ranks, "fit and output",
        fmt::format("{} {} {} {}", problem.fingerprint(), name_of(definition.plan.method),
                    definition.plan.seed, outputs.journal.string()));
    const RunClaim claim(outputs.journal, true, ranks);
    fitting::Journal journal(outputs.journal, problem,
                             options.solver.reference
                                 ? Precision::double_
                                 : options.solver.precision.value_or(Precision::single));
    if (outputs.resumed) journal.read();
    for (const std::string& warning : problem.warnings())
        options.console.say("warning: " + warning);

    // Sums in no fixed order would make the objective rough.
    SolverOptions solver = options.solver;
    solver.accumulate = solver.accumulate.value_or(Accumulate::gather);
    const Engine engine = engine_of(api::open(solver));
    Report report;
    announce(options.console, engine, report);
    Ensemble ensemble(engine);
    FitProgress progress(problem, options.console);
    const auto carry_on = [&](double share) {
        progress.within_round(share);
        return !options.console.stop_requested() && total.seconds() < own.wall_time.value_or(never);
    };
    fitting::Fitter fitter(problem, ensemble, journal,
                           {carry_on, [&](const FitState& now) { progress.after_round(now); }},
                           ranks);
    const fitting::Method method = definition.plan.method;
    options.console.say(fmt::format(
        "Searching by {}{}; variants of {} particles run {}.", name_of(method),
        method == fitting::Method::cma_es ? fmt::format(", {} in a generation", fitter.population())
                                          : "",
        with_commas(problem.particles()), ensemble.manner()));
    if (outputs.resumed)
        options.console.say(
            fmt::format("Resuming with {} variants done.", with_commas(journal.size())));

    // An earlier fit's plot would pass for this one's, if this one is cut short.
    if (std::error_code ignored; ranks.leads() && !outputs.resumed &&
                                 std::filesystem::is_regular_file(outputs.plot, ignored))
        std::filesystem::remove(outputs.plot, ignored);

    options.console.allow_stop();
    const fitting::Ending ending = fitter.run();
    if (!ranks.leads()) return report;
    const FitState& state = fitter.state();
    const bool found = !state.trials.empty() && !state.trials[state.best].outcome.failed();
    const std::optional<fitting::Recording> best =
        found && !state.interrupted ? fitter.record_best() : std::nullopt;
    const std::string status = tell_ending(ending, state, problem, options.console);
    report.exit_status =
        int(status == "infeasible" || (state.interrupted && options.console.stop_requested()));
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
    if (found) report_best(problem, state.trials[state.best], report, options.console);
    if (best) {
        if (problem.misfit()) report_columns(*problem.misfit(), *best, report);
        const std::string caption = fmt::format("{}: {}.", definition.scene.filename().string(),
                                                problem.describe(state.trials[state.best].values));
        write_text_file(outputs.plot, plot_svg(figures_of(problem, state, *best), caption));
        options.console.say(fmt::format("The plot is in {}, and every variant in {}.",
                                        outputs.plot.string(), outputs.journal.string()));
    }
    report.json["seconds"] = total.seconds();
    return report;
}

}  // namespace springtide::commands
