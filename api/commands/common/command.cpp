#include "api/commands/common/command.hpp"

#include <fmt/format.h>

#include <utility>

#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/model/setup/build_model.hpp"

namespace springtide::commands {

SceneDefinition load_scene(const Options& options) {
    return definition_of(options.scene_text ? api::Scene::parse(*options.scene_text, options.input,
                                                                options.overrides)
                                            : api::Scene::load(options.input, options.overrides));
}

Model load_model(const Options& options) {
    SceneDefinition scene = load_scene(options);
    scene.simulation.until = options.until.value_or(0);
    Model model = build_model(std::move(scene));
    for (const std::string& warning : model.warnings) options.console.say("warning: " + warning);
    return model;
}

void check_output(const std::filesystem::path& path, const Options& options) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    if (fs::is_directory(path, ignored))
        throw InputError(path.string(), "this is a folder; name a file.");
    if (fs::equivalent(path, options.input, ignored) ||
        fs::equivalent(path, options.compare.data, ignored))
        throw InputError(path.string(), "the output would replace the input.");
    note_output(path);
    if (fs::exists(path, ignored) && !options.overwrite) {
        throw InputError(path.string(),
                         "it already exists. Add --overwrite to replace it, or name another file.");
    }
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored)) {
        throw InputError(path.string(),
                         fmt::format("there is no folder {}.", path.parent_path().string()));
    }
}

void check_resumable_output(const std::filesystem::path& path, Options options, bool resume) {
    const bool may_exist = std::exchange(options.overwrite, true) || resume;
    check_output(path, options);
    if (std::error_code ignored; may_exist || !std::filesystem::exists(path, ignored)) return;
    throw InputError(path.string(),
                     "it already exists. Add --resume to continue it or --overwrite to replace it, "
                     "or name another file.");
}

void check_extension(const std::filesystem::path& path, std::string_view extension) {
    if (path.has_extension() && !same_ignoring_case(path.extension().string(), extension))
        throw InputError(path.string(), fmt::format("the name must end in {}.", extension));
}

void announce(const Console& console, const Engine& engine, Report& report,
              const char* reference_method) {
    const ComputeDevice* device = engine.device();
    console.say(fmt::format(
        "Using {}: {} ({}), {} precision.", engine.backend_name(), engine.device_name(),
        device == nullptr ? reference_method : device->info().detail, name_of(engine.precision())));
    report.json["backend"] = engine.backend_name();
    report.json["device"] = engine.device_name();
    report.json["precision"] = name_of(engine.precision());
}

}  // namespace springtide::commands
