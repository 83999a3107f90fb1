#include "viewer/play/dials.hpp"

#include <fmt/core.h>

#include <sstream>

#include "engine/io/overrides.hpp"
#include "engine/io/scene_file.hpp"
#include "engine/io/suggest.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"

namespace springtide::viewer {

std::vector<Dial> dials_of(const Scene& scene) {
    std::vector<Dial> dials;
    const SimulationDefinition& simulation = scene.simulation;
    const double most = std::max(20.0, 2 * simulation.gravity.norm());
    for (int axis = 0; axis < 3 && !simulation.gravity_change; ++axis) {
        if (axis == 1 && simulation.dimensions == 2) continue;
        dials.push_back({"gravity", fmt::format("{} (m/s²)", "xyz"[axis]), "simulation.gravity",
                         simulation.gravity[axis], -most, most, axis});
    }
    const auto add = [&](const char* table, const std::string& name, const char* key,
                         const char* label, double value, double least, double highest) {
        dials.push_back({name, label, fmt::format("{}.{}.{}", table, name, key), value,
                         std::min(least, value), std::max(highest, value)});
    };
    for (const FluidDefinition& fluid : scene.fluids) {
        add(fluid.inlet ? "inlet" : "fluid", fluid.name, "viscosity", "viscosity (m²/s)",
            fluid.viscosity, 1e-7, 1);
    }
    for (const BodyDefinition& body : scene.bodies) {
        if (body.model == BodyModel::rigid) continue;
        add("body", body.name, "youngs_modulus", "stiffness (Pa)", body.youngs_modulus, 1e3, 1e8);
        add("body", body.name, "damping", "damping (Pa s)", body.damping, 0, 1e3);
    }
    for (const NetworkDefinition& network : scene.networks) {
        if (network.stiffness.size() == 1)
            add("network", network.name, "stiffness", "stiffness (N/m)", network.stiffness[0], 0.1,
                1e5);
        if (network.damping.size() == 1)
            add("network", network.name, "damping", "damping (N s/m)", network.damping[0], 0, 100);
    }
    return dials;
}

std::vector<std::string> overrides_with(const Scene& scene, const Dial& dial) {
    std::vector<std::string> overrides = scene.overrides;
    const std::string start = dial.key + "=";
    std::erase_if(overrides, [&](const std::string& one) { return one.starts_with(start); });
    // A slider has no more digits than this.
    const std::string value = fmt::format("{:.6g}", dial.value);
    if (dial.axis < 0) {
        overrides.push_back(start + value);
        return overrides;
    }
    const auto part = [&](int axis) {
        return axis == dial.axis ? value : fmt::format("{}", scene.simulation.gravity[axis]);
    };
    overrides.push_back(fmt::format("{}[{}, {}, {}]", start, part(0), part(1), part(2)));
    return overrides;
}

void save_scene(const Scene& scene, const std::string& path) {
    std::error_code ignored;
    if (!same_ignoring_case(std::filesystem::path(path).extension().string(), ".toml"))
        throw InputError(path, "the name must end in .toml.");
    if (std::filesystem::exists(path, ignored))
        throw InputError(path, "it already exists. Name another file.");
    std::string text = scene.text;
    if (!scene.overrides.empty()) {
        toml::table table = toml::parse(text);
        for (const std::string& assignment : scene.overrides) apply_override(table, assignment);
        std::ostringstream written;
        written << toml::toml_formatter(table, toml::format_flags::allow_unicode_strings) << '\n';
        text = written.str();
    }
    try {
        parse_scene(text, path);
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}\nNothing was saved. Save it beside the scene.", error.what()));
    }
    write_text_file(path, text);
}

}  // namespace springtide::viewer
