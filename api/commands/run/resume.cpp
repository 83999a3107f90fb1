#include "api/commands/run/resume.hpp"

#include <fmt/ranges.h>

#include "api/objects/inside.hpp"
#include "engine/io/run/checkpoint.hpp"
#include "engine/io/run/run_format.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

void refuse_changes(const SceneSource& before, const SceneSource& now, const std::string& run) {
    constexpr std::size_t most_shown = 20;
    std::vector<std::string> changes;
    for (const SceneChange& change : changes_between(before, now, run))
        changes.push_back(fmt::format("{}: was {}, now {}", change.key, change.was, change.now));
    if (changes.empty()) return;
    if (const std::size_t count = changes.size(); count > most_shown) {
        changes.resize(most_shown);
        changes.push_back(fmt::format("and {} more", count - most_shown));
    }
    throw InputError(run,
                     fmt::format("it cannot be resumed, for the scene has changed:\n  {}\nOnly "
                                 "the duration may. Undo that, name another output, or use "
                                 "--overwrite to start again.",
                                 fmt::join(changes, "\n  ")));
}

SceneSource stored_source(const std::string& run) {
    return reading_run(run, [&] {
        const hdf5::Handle file = hdf5::open_file(run);
        return SceneSource{hdf5::get_text(file, "scene"), hdf5::get_text(file, "overrides"), ""};
    });
}

// With no checkpoint it is replaced, so it must be a run of this scene that ended before its first.
void check_restart(const RunClaim& claim, const SceneSource& source, const RecordingOptions& own) {
    const RunSummary run = summarise_run(claim.name());
    refuse_changes(stored_source(claim.name()), source, claim.name());
    if (run.texts.contains("started_from") && own.from.empty())
        throw InputError(
            claim.name(),
            fmt::format("it started from {}, and has no checkpoint. Give --from again.",
                        run.texts.at("started_from")));
    const bool finished = run.texts.at("status") == "finished";
    const bool awaited = reading_run(claim.name(), [&] {
        return hdf5::has_attribute(hdf5::open_file(claim.name()), awaits_checkpoint_attribute);
    });
    if (awaited || (run.frames <= 1 && !finished)) return;
    throw InputError(
        claim.name(),
        fmt::format("it {} at t = {:g} s, and cannot go on without {}. Put that back, or use "
                    "--overwrite to start again and lose its {} frames.",
                    finished ? "finished" : "stopped", run.time, claim.checkpoint().string(),
                    run.frames));
}

// One that does not open may still be mended from its checkpoint.
void check_version(const std::string& run) {
    try {
        check_format_version(hdf5::open_file(run), "format_version", run_format_version, run);
    } catch (const hdf5::Error&) {
        return;
    }
}

}  // namespace

SceneSource source_of(const SceneDefinition& scene, const Options& options) {
    SceneSource source{scene.text, lines_of_overrides(scene), ""};
    source.files = files_of(source, fs::path(options.input).parent_path());
    return source;
}

std::optional<SavedState> find_checkpoint(const RunClaim& claim, const SceneDefinition& scene,
                                          const SceneSource& source, const Options& options,
                                          const RecordingOptions& own) {
    if (!fs::exists(claim.run())) return std::nullopt;
    if (!fs::exists(claim.checkpoint())) {
        check_restart(claim, source, own);
        options.console.say(
            fmt::format("{} has no checkpoint, so it starts from the beginning.", claim.name()));
        return std::nullopt;
    }
    check_version(claim.name());
    const std::string done = options.ranks->leads() ? repair_checkpoint(claim.checkpoint()) : "";
    if (!done.empty())
        options.console.say(fmt::format("{} was damaged, and has been repaired: {}.",
                                        claim.checkpoint().string(), done));
    options.ranks->wait_for_all();
    SavedState state = read_checkpoint(claim.checkpoint(), *options.ranks);
    refuse_changes({state.text("scene"), state.text("overrides"), state.text("files")}, source,
                   claim.name());
    const SolverStatus status = saved_status(state);
    const double until = options.until.value_or(scene.simulation.duration);
    if (status.time > until || status.steps > options.steps) {
        throw InputError(claim.name(),
                         fmt::format("it has already reached t = {:g} s, after {} steps. Give a "
                                     "longer duration, --until or --steps.",
                                     status.time, with_commas(status.steps)));
    }
    return state;
}

std::optional<RunSummary> earlier_run(const fs::path& path, const SceneDefinition& scene) {
    if (!fs::exists(path)) return std::nullopt;
    RunSummary run;
    SceneSource before;
    try {
        run = summarise_run(path);
        before = stored_source(path.string());
    } catch (const InputError&) {
        return std::nullopt;  // Its checkpoint may still mend it.
    }
    refuse_changes(before, {scene.text, lines_of_overrides(scene), ""}, path.string());
    return run;
}

Engine engine_for(const Options& options, const std::optional<SavedState>& checkpoint) {
    SolverOptions solver = options.solver;
    if (!checkpoint) return engine_of(api::open(solver));
    if (!solver.precision && checkpoint->text("precision") == name_of(Precision::double_))
        solver.precision = Precision::double_;
    if (!solver.accumulate && checkpoint->text("deterministic") == "yes")
        solver.deterministic = true;
    Engine engine = engine_of(api::open(solver));
    if (solver.accumulate || engine.device() == nullptr) return engine;

    // A strategy that suits one device need not suit another.
    const bool same_device = engine.backend_name() == checkpoint->text("backend") &&
                             engine.device_name() == checkpoint->text("device");
    for (const Accumulate strategy : strategies_of(engine.device()->info(), engine.precision())) {
        if (name_of(strategy) == checkpoint->text("accumulate") &&
            (solver.deterministic ? repeatable(strategy) : same_device))
            return engine.with(strategy);
    }
    return engine;
}

void note_run(SavedState& state, const SceneSource& source, const Model& model,
              const Engine& engine, const Provenance& provenance) {
    state.texts = {
        {"scene", source.text},
        {"overrides", source.overrides},
        {"files", source.files},
        {"backend", provenance.backend},
        {"device", provenance.device},
        {"accumulate", provenance.accumulate},
        {"precision", std::string(name_of(engine.precision()))},
        {"deterministic", engine.options().deterministic ? "yes" : "no"},
        {"history",
         fmt::format("{}up to t = {:g} s on {} ({}), {}, {} precision: {}\n", provenance.history,
                     saved_status(state).time, provenance.backend, provenance.device,
                     provenance.accumulate, name_of(engine.precision()), provenance.command)}};
    if (!model.scene.started_from.empty()) state.texts["started_from"] = model.scene.started_from;
    state.put_one("fluid/sound_speed", model.numerics.sound_speed);
}

}  // namespace springtide::commands
