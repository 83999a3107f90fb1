#include "cli/run_pictures.hpp"

#include <fmt/core.h>

#include "engine/io/schedule.hpp"
#include "engine/model/errors.hpp"
#include "solvers/pictures/live.hpp"

namespace springtide::cli {
namespace {

namespace fs = std::filesystem;

// A film cannot be added to, so a run that is resumed makes another, named for its first picture.
Script going_on(Script script, const std::optional<SavedState>& checkpoint) {
    fs::path& path = script.output.path;
    if (!checkpoint || output_kind(path) != OutputKind::film) return script;
    Schedule pictures(0);
    pictures.restore(*checkpoint, "pictures");
    path.replace_filename(fmt::format("{}_from_{:05}{}", path.stem().string(), pictures.done(),
                                      path.extension().string()));
    return script;
}

std::vector<double> ends_of(const std::optional<Interval>& range) {
    return range ? std::vector{range->least, range->most} : std::vector<double>();
}

std::optional<Interval> range_in(const SavedState& state, const std::string& name) {
    const std::vector<double> ends = state.get<double>(name);
    if (ends.size() != 2) return std::nullopt;
    return Interval{ends[0], ends[1]};
}

}  // namespace

// The paths in the table are the scene's.
std::optional<Script> script_of(const Model& model, const Options& options, const fs::path& run,
                                bool overwrite) {
    const auto settings = parse_render_settings(model.scene.text, options.input, options.overrides);
    if (!settings) return std::nullopt;
    if (settings->interval && model.scene.simulation.horizon() / *settings->interval > 1e6)
        throw InputError(settings->places.at("interval"),
                         "this would make over a million pictures.");
    const fs::path folder = fs::path(options.input).parent_path();
    Script script{*settings,
                  passes_from(folder, settings->passes),
                  {},
                  {settings->output.empty() ? default_folder_for(run) : folder / settings->output,
                   overwrite,
                   settings->frame_rate,
                   {}}};
    check_output(script.output);
    return script;
}

RunPictures::RunPictures(Script script, const Model& model, const Engine& engine,
                         const Scenery& scenery, const std::optional<SavedState>& checkpoint)
    : model_(model),
      script_(going_on(std::move(script), checkpoint)),
      spare_(engine.device() == nullptr ? open_device(choose_device(Backend::cpu, {}), {})
                                        : nullptr),
      filming_(spare_ ? *spare_ : *engine.device(), scenery, script_) {
    if (!checkpoint) return;
    const std::vector<Vector> corners = checkpoint->get_vectors("pictures/bounds", 2);
    filming_.go_on_from({{corners[0], corners[1]},
                         range_in(*checkpoint, "pictures/range"),
                         range_in(*checkpoint, "pictures/strain_range")});
}

Errand RunPictures::errand(Solver& solver) {
    return {script_.settings.interval.value_or(model_.scene.output.interval),
            [this, &solver](std::size_t number) {
                load_state(filming_.renderer(), model_, solver);
                filming_.make_room();
                filming_.shoot(number);
            }};
}

void RunPictures::save(SavedState& state) {
    if (output_kind(script_.output.path) != OutputKind::film) filming_.finish();
    const Survey& seen = filming_.seen();
    state.put_vectors("pictures/bounds", {seen.bounds.min(), seen.bounds.max()});
    state.put("pictures/range", ends_of(seen.field));
    state.put("pictures/strain_range", ends_of(seen.strain));
}

void RunPictures::finish(RunResult& result) {
    try {
        filming_.finish();
    } catch (const std::runtime_error& error) {
        if (result.failure.empty()) result.failure = error.what();
        result.outcome = "failed";
    }
}

void RunPictures::report(Report& report) const {
    say(filming_.summary());
    report.json["pictures"] = {{"output", script_.output.path.string()},
                               {"count", filming_.pictures()}};
}

}  // namespace springtide::cli
