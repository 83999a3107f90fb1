#include "benchmarks/scenes.hpp"

#include <fmt/core.h>

#include "engine/io/scene_file.hpp"

namespace springtide {

// NOLINTBEGIN(readability-redundant-declaration)
extern const char* const kleefsman_scene;
extern const char* const soft_body_text;
extern const char* const coupled_text;
// NOLINTEND(readability-redundant-declaration)

namespace {

Scene scene_at_spacing(const char* text, const std::string& name, double spacing,
                       std::vector<std::string> overrides) {
    overrides.insert(overrides.begin(), fmt::format("simulation.spacing={}", spacing));
    return parse_scene(text, name, overrides);
}

// The peer's, for the sizes that it ran.
double seconds_to_time(double spacing) {
    if (spacing > 0.015) return 0.2;
    if (spacing > 0.007) return 0.1;
    return spacing > 0.005 ? 0.05 : 0.01;
}

}  // namespace

Scene dam_break_scene(double spacing, const std::vector<std::string>& overrides) {
    return scene_at_spacing(kleefsman_scene, "kleefsman.toml", spacing, overrides);
}

Scene benchmark_scene(double spacing, const std::vector<std::string>& overrides) {
    std::vector<std::string> settings{
        fmt::format("simulation.duration={}", seconds_to_time(spacing)),
        "sph.smoothing_ratio=1.732",
        "sph.sound_speed=46.5",
        "sph.cfl=0.2",
        "sph.artificial_viscosity=0.01",
        "sph.density_diffusion=0.1",
        "probes={}"};
    settings.insert(settings.end(), overrides.begin(), overrides.end());
    return dam_break_scene(spacing, settings);
}

Scene soft_body_scene(const std::string& model, int side) {
    return scene_at_spacing(soft_body_text, "soft_body.toml", 1.0 / (side - 1),
                            {"body.cube.model=" + model});
}

Scene coupled_scene(const std::string& model, double spacing) {
    return scene_at_spacing(coupled_text, "coupled.toml", spacing, {"body.cube.model=" + model});
}

Scene coupled_body_alone(const std::string& model, double spacing) {
    return scene_at_spacing(coupled_text, "coupled.toml", spacing,
                            {"body.cube.model=" + model, "fluid=[]"});
}

Scene coupled_fluid_alone(double spacing) {
    Scene scene = coupled_scene("rigid", spacing);
    const Box body = std::get<Box>(scene.bodies.front().shape);
    Box& water = std::get<Box>(scene.fluids.front().shape);
    water.max.z() -= (body.max - body.min).prod() / (water.max - water.min).head(2).prod();
    scene.bodies.clear();
    return scene;
}

}  // namespace springtide
