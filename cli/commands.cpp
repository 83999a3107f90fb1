#include "cli/commands.hpp"

#include <fmt/core.h>

#include "engine/io/scene_file.hpp"

namespace springtide::cli {

void say(std::string_view message) { fmt::print(stderr, "{}\n", message); }

Model load_model(const Options& options) {
    Model model = build_model(read_scene(options.input, options.overrides));
    for (const std::string& warning : model.warnings) say("warning: " + warning);
    return model;
}

void announce(const Engine& engine, Report& report) {
    const Device* device = engine.device();
    say(fmt::format("Using {}: {} ({}), {} precision.", engine.backend_name(), engine.device_name(),
                    device == nullptr ? "all pairs" : device->info().detail,
                    name_of(engine.precision())));
    report.json["backend"] = engine.backend_name();
    report.json["device"] = engine.device_name();
    report.json["precision"] = name_of(engine.precision());
}

std::string with_commas(std::uint64_t number) {
    std::string digits = std::to_string(number);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
    return digits;
}

std::string in_bytes(std::size_t bytes) {
    const auto size = double(bytes);
    if (size < 999.5e3) return fmt::format("{:.3g} kB", size / 1e3);
    return size < 999.5e6 ? fmt::format("{:.3g} MB", size / 1e6)
                          : fmt::format("{:.3g} GB", size / 1e9);
}

}  // namespace springtide::cli
