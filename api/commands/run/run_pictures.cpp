#include "api/commands/run/run_pictures.hpp"

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/io/run/schedule.hpp"
#include "studies/pictures/coarse_fluid.hpp"
#include "studies/pictures/live.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

std::uint64_t pictures_at(const std::optional<SavedState>& checkpoint) {
    Schedule pictures(0);
    if (checkpoint) pictures.restore(*checkpoint, "pictures");
    return pictures.done();
}

fs::path film_from(fs::path film, std::uint64_t start) {
    if (start == 0) return film;
    return film.replace_filename(
        fmt::format("{}_from_{:05}{}", film.stem().string(), start, film.extension().string()));
}

// The number of the film's first picture. It is 0 unless a run is resumed whose film is gone, or
// cannot be added to since version 0.1.0 made it.
std::uint64_t film_start_for(const fs::path& film, const std::optional<SavedState>& checkpoint) {
    if (!checkpoint) return 0;
    if (checkpoint->has("pictures/film_start")) {
        const auto start = checkpoint->get_one<std::uint64_t>("pictures/film_start");
        if (std::error_code ignored; fs::exists(film_from(film, start), ignored)) return start;
    }
    return pictures_at(checkpoint);
}

Script going_on(Script script, std::uint64_t film_start,
                const std::optional<SavedState>& checkpoint) {
    if (output_kind(script.output.path) != OutputKind::film) return script;
    script.output.path = film_from(script.output.path, film_start);
    script.output.film_so_far = pictures_at(checkpoint) - film_start;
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

Scenery coarsened(Scenery scenery, double coarseness) {
    scenery.coarseness = coarseness;
    return scenery;
}

double coarseness_of(const Script& script, const Model& model) {
    return coarseness_for(model, double(script.settings.look.width) * script.settings.look.height);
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

PeriodicCallback lend_particles(const Script& script, const Model& model, Solver& solver) {
    return {script.settings.interval.value_or(model.scene.output.interval),
            [&](std::size_t /*number*/) {
                gather_state(model, solver, script.settings.look.field,
                             coarseness_of(script, model));
            }};
}

RunPictures::RunPictures(Script script, const Model& model, const Engine& engine,
                         const Scenery& scenery, const std::optional<SavedState>& checkpoint)
    : model_(model),
      film_start_(film_start_for(script.output.path, checkpoint)),
      script_(going_on(std::move(script), film_start_, checkpoint)),
      spare_(engine.device() == nullptr ? open_device(choose_device(Backend::cpu, {}), {})
                                        : nullptr),
      filming_(spare_ ? *spare_ : *engine.device(),
               coarsened(scenery, coarseness_of(script_, model)), script_) {
    if (!checkpoint) return;
    const std::vector<Vector> corners = checkpoint->get_vectors("pictures/bounds", 2);
    filming_.go_on_from({{corners[0], corners[1]},
                         range_in(*checkpoint, "pictures/range"),
                         range_in(*checkpoint, "pictures/strain_range")});
}

PeriodicCallback RunPictures::callback(Solver& solver) {
    return {script_.settings.interval.value_or(model_.scene.output.interval),
            [this, &solver](std::size_t number) {
                load_state(filming_.renderer(), model_, solver, script_.settings.look.field);
                filming_.make_room();
                filming_.shoot(number);
            }};
}

void RunPictures::save(SavedState& state) {
    filming_.finish();
    state.put_one("pictures/film_start", film_start_);
    const Survey& seen = filming_.seen();
    state.put_vectors("pictures/bounds", {seen.bounds.min(), seen.bounds.max()});
    state.put("pictures/range", ends_of(seen.field));
    state.put("pictures/strain_range", ends_of(seen.strain));
}

void RunPictures::finish(RunResult& result) {
    try {
        filming_.finish();
    } catch (const std::runtime_error& error) {
        lost_ = true;
        if (result.failure.empty()) result.failure = error.what();
        result.outcome = "failed";
    }
}

void RunPictures::report(Report& report, const Console& console) const {
    if (lost_) return;
    console.say(filming_.summary());
    const double coarseness = coarseness_of(script_, model_);
    if (coarseness > 1)
        console.say(fmt::format(
            "They show the fluid at {:.3g} times its spacing, so that one rank could hold it.",
            coarseness));
    report.json["pictures"] = {{"output", script_.output.path.string()},
                               {"count", filming_.pictures()},
                               {"coarseness", coarseness}};
}

}  // namespace springtide::commands
