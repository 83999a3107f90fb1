// springtide validate: check a back end against the reference solver and against exact solutions.
#include <fmt/core.h>

#include <cmath>

#include "cli/commands.hpp"
#include "engine/model/errors.hpp"
#include "solvers/validation/agreement.hpp"
#include "solvers/validation/cases.hpp"
#include "solvers/validation/solid_cases.hpp"

namespace springtide::cli {
namespace {

// The reference looks at no more pairs than this in each of its 100 steps.
constexpr double affordable_pairs = 1.5e7;

// The same scene at a spacing that the reference can follow, as far as the scene allows.
Model coarsened(Model model) {
    while (true) {
        const auto fluid = double(model.fluid_count(model.particles));
        const Structure& solids = *model.structure;
        // A surface has about half as many points as facets, and an element costs as much as 30
        // pairs.
        const double pairs = fluid * (fluid + double(model.walls.size())) +
                             std::pow(solids.facets.size(), 2) / 2 +
                             30 * double(solids.elements.size());
        const double excess = pairs / affordable_pairs;
        if (excess <= 1) return model;
        Scene scene = model.scene;
        scene.simulation.spacing *= excess > 100 ? 1.5 : 1.1;
        try {
            model = build_model(scene);
        } catch (const InputError&) {
            return model;  // A period or a fluid would be too small.
        }
    }
}

class Checklist {
  public:
    explicit Checklist(Report& report) : report_(report) { report.json["checks"] = Json::array(); }

    void add(const std::vector<Check>& checks, const std::string& prefix = "") {
        for (const Check& check : checks) {
            const std::string name = prefix + check.name;
            report_.text +=
                fmt::format("{:<5}{:<56} {:.2e}  (limit {:.2e})\n", check.holds() ? "ok" : "FAIL",
                            name, check.error, check.limit);
            report_.json["checks"].push_back({{"name", name},
                                              {"error", check.error},
                                              {"limit", check.limit},
                                              {"passed", check.holds()}});
            if (!check.holds()) report_.exit_status = 1;
        }
    }

    // Every strategy that the device has, unless one was asked for.
    void compare(Model model, const Engine& engine, const std::string& prefix) {
        Model coarse = coarsened(model);
        if (coarse.particles.size() != model.particles.size()) {
            say(
                fmt::format("The 100 steps are compared at spacing {:.3g} m, since the reference "
                            "takes all pairs.",
                            coarse.scene.simulation.spacing));
        }
        stir(model);
        stir(coarse);
        const std::optional<Accumulate> asked = engine.options().accumulate;
        const auto strategies = asked ? std::vector{*asked}
                                      : strategies_of(engine.device()->info(), engine.precision());
        const RateComparison rates(std::move(model));
        const TrajectoryComparison trajectory(std::move(coarse));
        for (const Accumulate strategy : strategies) {
            const std::string label = fmt::format("{}{}: ", prefix, name_of(strategy));
            add(rates.check(engine.with(strategy)), label);
            add({trajectory.check(engine.with(strategy))}, label);
        }
    }

  private:
    Report& report_;
};

}  // namespace

Report validate(const Options& options) {
    if (options.input.empty() && !options.overrides.empty())
        throw InputError("--set", "it needs a scene to apply to.");
    if (options.solver.reference && !options.input.empty()) {
        throw InputError("--backend reference",
                         "a scene is checked against the reference; choose another back end.");
    }
    const std::optional<Model> model =
        options.input.empty() ? std::nullopt : std::optional(load_model(options));
    const Engine engine(options.solver);
    Report report;
    announce(engine, report);
    Checklist list(report);
    if (model) {
        list.compare(*model, engine, "");
    } else {
        for (const int dimensions : {2, 3}) {
            if (options.solver.reference) break;
            list.compare(build_model(every_term_scene(dimensions)), engine,
                         fmt::format("every term in {}-D, ", dimensions));
            list.compare(build_model(every_solid_scene(dimensions)), engine,
                         fmt::format("every solid in {}-D, ", dimensions));
        }
        say("Running the cases with exact solutions.");
        list.add(check_still_water(engine, 2, 25));
        list.add(check_still_water(engine, 3, 16));
        list.add({check_poiseuille(engine)});
        list.add(check_taylor_green(engine));
        list.add(check_solids(engine));
    }
    report.json["passed"] = report.exit_status == 0;
    return report;
}

}  // namespace springtide::cli
