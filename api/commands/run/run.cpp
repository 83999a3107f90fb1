// springtide run: simulate a scene into a file.
#include "api/commands/run/run.hpp"

#include <fmt/ranges.h>

#include "api/commands/common/progress.hpp"
#include "api/commands/common/sharing.hpp"
#include "api/commands/run/recording.hpp"
#include "api/commands/run/resume.hpp"
#include "api/commands/run/run_pictures.hpp"
#include "api/objects/started.hpp"
#include "engine/base/errors.hpp"
#include "studies/pictures/live.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

// Another run may have the name, and that is the better thing to say.
std::unique_ptr<RunClaim> claim_output(const fs::path& path, const Options& options, bool resume) {
    check_resumable_output(path, options, true);
    auto claim = std::make_unique<RunClaim>(path, options.overwrite, *options.ranks);
    check_resumable_output(path, options, resume);
    return claim;
}

std::string contents_of(const Model& model) {
    const Structure& structure = *model.structure;
    std::vector<std::string> parts;
    if (!model.scene.fluids.empty()) {
        parts.push_back(fmt::format("{} fluid and {} wall particles",
                                    with_commas(structure.first_id),
                                    with_commas(model.wall_particle_count())));
    }
    if (structure.size() > 0)
        parts.push_back(fmt::format("{} solid points", with_commas(structure.size())));
    if (!structure.springs.list.empty())
        parts.push_back(fmt::format("{} springs", with_commas(structure.springs.list.size())));
    if (structure.element_count() > 0)
        parts.push_back(fmt::format("{} elements", with_commas(structure.element_count())));
    return fmt::format("{}", fmt::join(parts, ", "));
}

void tell_outcome(const RunResult& result, const SolverStatus& status, std::size_t lost,
                  const fs::path& path, double seconds, bool signalled, const Console& console) {
    if (lost > 0) {
        console.say(
            fmt::format("warning: {} of {} particles left the domain and were dropped. A larger "
                        "simulation.domain "
                        "keeps them longer.",
                        with_commas(lost), with_commas(lost + status.let_out + status.particles)));
    }
    if (result.outcome == "failed") {
        console.say(result.failure);
    } else {
        const char* const stopped = signalled ? "Interrupted" : "Stopped by --wall-time";
        console.say(fmt::format("{} at t = {:g} s, after {} steps in {:.1f} s.",
                                result.outcome == "finished" ? "Finished" : stopped, status.time,
                                with_commas(status.steps), seconds));
    }
    if (result.frames == 0) return;
    console.say(result.frames == 1
                    ? fmt::format("The frame at t = 0 s is in {}.", path.string())
                    : fmt::format("The {} frames up to t = {:g} s are in {}.", result.frames,
                                  result.last_frame_time, path.string()));
    if (result.outcome != "finished" && !status.fault && result.checkpoint_time)
        console.say(
            fmt::format("With --resume it goes on from t = {:g} s.", *result.checkpoint_time));
}

void add_outcome(Report& report, const RunResult& result, const Model& model,
                 const SolverStatus& status, bool signalled) {
    // To stop at --wall-time is to do as asked.
    report.exit_status =
        int(result.outcome == "failed" || (result.outcome != "finished" && signalled));
    report.json.update(Json{{"status", result.outcome},
                            {"particles", model.particle_count()},
                            {"wall_particles", model.wall_particle_count()},
                            {"steps", status.steps},
                            {"time", status.time},
                            {"frames", result.frames},
                            {"lost", status.lost(model)},
                            {"let_in", status.let_in},
                            {"let_out", status.let_out}});
    report.cut_short = !result.failure.empty();
    if (!result.failure.empty()) report.json["error"] = result.failure;
}

Report run_into(const fs::path& path, SceneDefinition scene, const Options& options,
                const RecordingOptions& own, const Stopwatch& total) {
    std::unique_ptr<RunClaim> claim = claim_output(path, options, own.resume);
    const fs::path checkpoint_path = claim->checkpoint();
    Recording recording(std::move(claim), scene, options, own);
    const auto built = std::make_shared<const Model>(recording.build(std::move(scene)));
    const Model& model = *built;
    for (const std::string& warning : model.warnings) options.console.say("warning: " + warning);
    const std::optional<Script> script =
        script_of(model, options, path, options.overwrite || (own.resume && fs::exists(path)));

    const Engine engine = engine_for(options, recording.checkpoint()).suited_to(model);
    Report report;
    announce(options.console, engine, report);
    const api::Simulation simulation = api::start(built, api::device_of(engine));
    Solver& solver = *simulation.parts().solver;
    const SolverStatus& status = solver.status();
    options.console.say(
        fmt::format("{}; forces are summed by {}.", contents_of(model), simulation.accumulate()));
    const auto* const shared = dynamic_cast<const SharedSolver*>(&solver);
    if (shared != nullptr)
        options.console.say(fmt::format("{} ranks share the run.", options.ranks->count()));
    recording.restore(solver);
    Scenery scenery = scenery_with_grid(model);
    std::optional<RunPictures> pictures;
    if (script && options.ranks->leads())
        pictures.emplace(*script, model, engine, scenery, recording.checkpoint());

    options.console.allow_stop();
    const std::unique_ptr<RunFile> file =
        recording.open(model, status, engine, simulation.accumulate(), scenery);
    scenery = {};
    if (recording.checkpoint()) {
        options.console.say(fmt::format("Resuming at t = {:g} s, after {} steps.", status.time,
                                        with_commas(status.steps)));
    }
    report.json.update(Json{{"accumulate", simulation.accumulate()},
                            {"output", path.string()},
                            {"resumed_from", recording.checkpoint() ? Json(status.time) : Json()}});
    Checkpoints checkpoints = recording.checkpoints(model, engine, [&](SavedState& state) {
        if (pictures) pictures->save(state);
    });

    const double setup = total.seconds();
    const RunLimits limits{options.until.value_or(model.scene.simulation.duration), options.steps};
    RunResult result = [&] {
        Progress progress(limits, status, options.console);
        const auto carry_on = [&](const SolverStatus& now) {
            progress.show(now, file->frames());
            return !options.console.stop_requested() &&
                   total.seconds() < own.wall_time.value_or(never);
        };
        std::optional<PeriodicCallback> callback;
        if (script)
            callback =
                pictures ? pictures->callback(solver) : lend_particles(*script, model, solver);
        return record_run(model, solver, *file, limits, carry_on, callback, std::move(checkpoints));
    }();
    const Stopwatch finishing;
    if (pictures) pictures->finish(result);
    result.output_seconds += finishing.seconds();

    const double seconds = total.seconds();
    // After a failure, the other ranks may not be there to answer.
    const bool signalled =
        result.failure.empty() && options.ranks->any(options.console.stop_requested());
    tell_outcome(result, status, status.lost(model), path, seconds, signalled, options.console);
    add_outcome(report, result, model, status, signalled);
    report.json["checkpoint"] = result.checkpoint_time ? Json(checkpoint_path.string()) : Json();
    report.json["seconds"] = {{"setup", setup},
                              {"stepping", seconds - setup - result.output_seconds},
                              {"output", result.output_seconds},
                              {"total", seconds}};
    if (pictures) pictures->report(report, options.console);
    if (shared != nullptr && !report.cut_short)
        report.json["sharing"] = json_of(*shared, *options.ranks);
    return report;
}

}  // namespace

Report run(const Options& options, const RecordingOptions& own) {
    fs::path path = options.output;
    if (path.empty()) path = fs::path(options.input).filename().replace_extension(".h5");
    try {
        const Stopwatch total;
        SceneDefinition scene = load_scene(options);
        require_the_same(
            *options.ranks, "scene and output",
            fmt::format("{}\n{}\n{} {} {} {} {} {}", scene.text, lines_of_overrides(scene),
                        path.string(), options.until.value_or(-1), options.steps, own.resume,
                        own.checkpoints, own.from));
        if (options.ranks->several() && options.solver.reference) {
            options.console.say("warning: the reference solver runs on rank 0 alone.");
            if (!options.ranks->leads()) return {};
            return run_into(path, std::move(scene), on_its_own(options), own, total);
        }
        return run_into(path, std::move(scene), options, own, total);
    } catch (const StateError& error) {
        throw InputError(path.string(), fmt::format("in its checkpoint, {}.", error.what()));
    }
}

}  // namespace springtide::commands
