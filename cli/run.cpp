// springtide run: simulate a scene into a file.
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "cli/progress.hpp"
#include "engine/image/render/replay.hpp"
#include "engine/model/errors.hpp"
#include "solvers/pictures/filming.hpp"
#include "solvers/pictures/live.hpp"

namespace springtide::cli {
namespace {

namespace fs = std::filesystem;

fs::path output_path(const Options& options) {
    fs::path path = options.output;
    if (path.empty()) path = fs::path(options.input).filename().replace_extension(".h5");
    check_output(path, options);
    return path;
}

// Those that the scene's [render] table asks for, if it has one. The paths in it are the scene's.
std::optional<Script> script_of(const Model& model, const Options& options, const fs::path& run) {
    const auto settings = parse_render_settings(model.scene.text, options.input, options.overrides);
    if (!settings) return std::nullopt;
    if (settings->interval && model.scene.simulation.horizon() / *settings->interval > 1e6)
        throw InputError(settings->places.at("interval"),
                         "this would make over a million pictures.");
    const fs::path folder = fs::path(options.input).parent_path();
    Script script{*settings,
                  parse_passes(settings->passes),
                  {},
                  {settings->output.empty() ? default_folder_for(run) : folder / settings->output,
                   options.overwrite,
                   settings->frame_rate,
                   {}}};
    for (PassRequest& pass : script.passes) {
        for (auto& [key, value] : pass.settings) {
            if (key == "kernel" || key == "model") value = (folder / value).string();
        }
    }
    check_output(script.output);
    return script;
}

std::string contents_of(const Model& model) {
    const Structure& structure = *model.structure;
    std::vector<std::string> parts;
    if (!model.scene.fluids.empty()) {
        parts.push_back(fmt::format("{} fluid and {} wall particles",
                                    with_commas(structure.first_id),
                                    with_commas(model.walls.size())));
    }
    if (structure.size() > 0)
        parts.push_back(fmt::format("{} solid points", with_commas(structure.size())));
    if (!structure.springs.list.empty())
        parts.push_back(fmt::format("{} springs", with_commas(structure.springs.list.size())));
    if (!structure.elements.empty())
        parts.push_back(fmt::format("{} elements", with_commas(structure.elements.size())));
    return fmt::format("{}", fmt::join(parts, ", "));
}

void tell_outcome(const RunResult& result, const Status& status, std::size_t lost,
                  const fs::path& path, double seconds) {
    if (lost > 0) {
        say(
            fmt::format("warning: {} of {} particles left the domain and were dropped. A larger "
                        "simulation.domain "
                        "keeps them longer.",
                        with_commas(lost), with_commas(lost + status.let_out + status.particles)));
    }
    if (result.outcome == "failed") {
        say(result.failure);
    } else {
        say(fmt::format("{} at t = {:g} s, after {} steps in {:.1f} s.",
                        result.outcome == "finished" ? "Finished" : "Interrupted", status.time,
                        with_commas(status.steps), seconds));
    }
    if (result.frames == 0) return;
    say(result.frames == 1 ? fmt::format("The frame at t = 0 s is in {}.", path.string())
                           : fmt::format("The {} frames up to t = {:g} s are in {}.", result.frames,
                                         result.last_frame_time, path.string()));
}

}  // namespace

Report run(const Options& options) {
    const Stopwatch total;
    const Model model = load_model(options);
    const fs::path path = output_path(options);
    const std::optional<Script> script = script_of(model, options, path);
    const Engine engine(options.solver);
    Report report;
    announce(engine, report);
    const Simulation simulation = start_simulation(model, engine);
    say(fmt::format("{}; forces are summed by {}.", contents_of(model), simulation.accumulate));

    Scenery scenery = scenery_with_grid(model);
    std::unique_ptr<Device> spare;  // The reference solver has no device to draw with.
    std::optional<Filming> filming;
    std::optional<Errand> errand;
    if (script) {
        if (engine.device() == nullptr) spare = open_device(choose_device(Backend::cpu, {}), {});
        filming.emplace(spare ? *spare : *engine.device(), scenery, *script);
        errand = {script->settings.interval.value_or(model.scene.output.interval), [&] {
                      load_state(filming->renderer(), model, *simulation.solver);
                      filming->make_room();
                      filming->shoot(filming->pictures());
                  }};
    }

    stop_on_signals();
    RunFile file(path, options.overwrite, model,
                 {options.command_line, engine.backend_name(), engine.device_name(),
                  simulation.accumulate, engine.precision() == Precision::double_});
    file.add([&](hid_t root) { write_scenery(root, std::exchange(scenery, {})); });
    const double setup = total.seconds();
    const RunLimits limits{options.until.value_or(model.scene.simulation.duration), options.steps};
    RunResult result = [&] {
        Progress progress(limits);
        return record_run(
            model, *simulation.solver, file, limits,
            [&](const Status& status) {
                progress.show(status);
                return !interrupted;
            },
            errand);
    }();
    const Stopwatch finishing;
    if (filming) filming->finish();
    result.output_seconds += finishing.seconds();

    const double seconds = total.seconds();
    const Status& status = simulation.solver->status();
    const std::size_t lost = status.lost(model);
    tell_outcome(result, status, lost, path, seconds);
    report.exit_status = result.outcome == "finished" ? 0 : 1;
    report.json.update(Json{{"accumulate", simulation.accumulate},
                            {"status", result.outcome},
                            {"output", path.string()},
                            {"particles", model.particles.size()},
                            {"wall_particles", model.walls.size()},
                            {"steps", status.steps},
                            {"time", status.time},
                            {"frames", result.frames},
                            {"lost", lost},
                            {"let_in", status.let_in},
                            {"let_out", status.let_out},
                            {"seconds",
                             {{"setup", setup},
                              {"stepping", seconds - setup - result.output_seconds},
                              {"output", result.output_seconds},
                              {"total", seconds}}}});
    if (filming) {
        say(filming->summary());
        report.json["pictures"] = {{"output", script->output.path.string()},
                                   {"count", filming->pictures()}};
    }
    if (!result.failure.empty()) report.json["error"] = result.failure;
    return report;
}

}  // namespace springtide::cli
