// springtide validate: check a back end against the reference solver and against exact solutions.
#include <fmt/ranges.h>

#include "api/commands/common/command.hpp"
#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/io/text/text_file.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/validate/agreement.hpp"
#include "studies/validate/cases.hpp"
#include "studies/validate/catalogue.hpp"
#include "studies/validate/coupled_cases.hpp"
#include "studies/validate/fluid_cases.hpp"
#include "studies/validate/report.hpp"
#include "studies/validate/solid_cases.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

// Every strategy that the device has, unless one was asked for.
std::vector<Check> check_agreement(Model model, const Engine& engine, const std::string& prefix,
                                   const Console& console) {
    Model coarse = coarsened(model);
    if (coarse.particles.size() != model.particles.size()) {
        console.say(
            fmt::format("The 100 steps are compared at spacing {:.3g} m, since the reference "
                        "takes all pairs.",
                        coarse.scene.simulation.spacing));
    }
    stir(model);
    stir(coarse);
    const std::optional<Accumulate> asked = engine.options().accumulate;
    const auto strategies =
        asked ? std::vector{*asked} : strategies_of(engine.device()->info(), engine.precision());
    const RateComparison rates(std::move(model));
    const TrajectoryComparison trajectory(std::move(coarse));
    std::vector<Check> checks;
    for (const Accumulate strategy : strategies) {
        std::vector<Check> found = rates.check(engine.with(strategy));
        found.push_back(trajectory.check(engine.with(strategy)));
        for (Check& check : found) {
            check.name = fmt::format("{}{}: {}", prefix, name_of(strategy), check.name);
            checks.push_back(check);
        }
    }
    return checks;
}

Case agreement_case(const char* name, SceneDefinition (*scene)(int), int dimensions,
                    const Console& console) {
    const std::string full = fmt::format("{} in {}-D", name, dimensions);
    return {full, [=, &console](const Engine& engine, bool) {
                return check_agreement(build_model(scene(dimensions)), engine, full + ", ",
                                       console);
            }};
}

std::vector<Case> chosen_cases(const Options& options) {
    if (!options.input.empty()) {
        return {
            {options.input, [&options, model = load_model(options)](const Engine& engine, bool) {
                 return check_agreement(model, engine, "", options.console);
             }}};
    }
    std::vector<Case> cases;
    for (const int dimensions : {2, 3}) {
        if (options.solver.reference) break;
        cases.push_back(
            agreement_case("every term", every_term_scene, dimensions, options.console));
        cases.push_back(
            agreement_case("every solid", every_solid_scene, dimensions, options.console));
        cases.push_back(
            agreement_case("every coupling", every_coupling_scene, dimensions, options.console));
    }
    for (Case& known : catalogue()) cases.push_back(std::move(known));
    if (options.validate.fine) {
        for (const RangeCase& known : experiment_cases()) cases.push_back({known.name, known});
    }

    const std::vector<std::string>& only = options.validate.only;
    Words names;
    for (const Case& known : cases) names.push_back(known.name);
    for (const std::string& text : only) {
        if (std::none_of(names.begin(), names.end(),
                         [&](auto name) { return contains_ignoring_case(name, text); })) {
            throw InputError(
                fmt::format("--only {}", text),
                fmt::format("no case has that in its name. The cases are: {}.{}",
                            fmt::join(names, "; "),
                            options.validate.fine ? "" : " --fine adds the experiments."));
        }
    }
    std::erase_if(cases, [&](const Case& known) {
        return !only.empty() && std::none_of(only.begin(), only.end(), [&](const auto& text) {
            return contains_ignoring_case(known.name, text);
        });
    });
    return cases;
}

// The plots' names are not known until the cases have run, which is too late to refuse.
void check_plot_folder(const Options& options) {
    fs::path folder = options.validate.plots;
    if (!folder.has_filename()) folder = folder.parent_path();
    std::error_code ignored;
    if (!fs::exists(folder, ignored)) return check_output(folder, options);
    if (!fs::is_directory(folder, ignored))
        throw InputError(folder.string(), "this is a file; name a folder.");
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == ".svg" && !options.overwrite) {
            throw InputError(folder.string(),
                             "it already holds plots. Add --overwrite to replace those of the same "
                             "names, or name another folder.");
        }
    }
}

void write_plots(const fs::path& folder, const std::vector<Check>& checks, const Console& console) {
    std::error_code error;
    fs::create_directory(folder, error);
    if (error)
        throw InputError(folder.string(), fmt::format("cannot create it: {}.", error.message()));
    const std::map<std::string, std::string> files = plot_files(checks);
    for (const auto& [name, svg] : files) write_text_file(folder / name, svg);
    console.say(fmt::format("Wrote {} plot{} to {}.", files.size(), files.size() == 1 ? "" : "s",
                            folder.string()));
}

// A case that cannot finish fails, and leaves the others to run.
std::vector<Check> run_case(const Case& known, const Engine& engine, bool fine,
                            const Console& console) {
    console.say_next(fmt::format("Running {}.", known.name));
    try {
        return known.run(engine, fine);
    } catch (const RunError& error) {
        console.say(error.what());
        return {{fmt::format("{}: {}", known.name, error.what()), INFINITY, 0}};
    }
}

}  // namespace

Report validate(const Options& options) {
    if (options.input.empty() && !options.overrides.empty())
        throw InputError("--set", "it needs a scene to apply to.");
    if (options.solver.reference && !options.input.empty()) {
        throw InputError("--backend reference",
                         "a scene is checked against the reference; choose another back end.");
    }
    const std::vector<Case> cases = chosen_cases(options);
    if (!options.output.empty()) check_output(options.output, options);
    if (!options.validate.plots.empty()) check_plot_folder(options);
    const Engine engine = engine_of(api::open(options.solver));
    Report report;
    announce(options.console, engine, report);

    std::vector<Check> checks;
    for (const Case& known : cases) {
        for (Check& check : run_case(known, engine, options.validate.fine, options.console))
            checks.push_back(std::move(check));
    }
    report.json["checks"] = Json::array();
    for (const Check& check : checks) {
        report.text +=
            fmt::format("{:<5}{:<56} {:.2e}  (limit {:.2e})\n", check.holds() ? "ok" : "FAIL",
                        check.name, check.error, check.limit);
        report.json["checks"].push_back({{"name", check.name},
                                         {"error", check.error},
                                         {"limit", check.limit},
                                         {"passed", check.holds()}});
        if (check.figure) report.json["checks"].back()["resolution"] = check.figure->resolution;
        if (!check.holds()) report.exit_status = 1;
    }
    report.json["passed"] = report.exit_status == 0;

    if (!options.output.empty()) {
        const std::string device = fmt::format("{} ({}), in {} precision", engine.device_name(),
                                               engine.backend_name(), name_of(engine.precision()));
        write_text_file(options.output, validation_page(checks, device, options.command_line));
        options.console.say(fmt::format("The report is in {}.", options.output));
    }
    if (!options.validate.plots.empty())
        write_plots(options.validate.plots, checks, options.console);
    return report;
}

}  // namespace springtide::commands
