#include "benchmarks/scenes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "engine/io/scene/scene_file.hpp"

namespace springtide {

// NOLINTBEGIN(readability-redundant-declaration)
extern const char* const kleefsman_scene;
extern const char* const soft_body_text;
extern const char* const coupled_text;
extern const char* const stiff_beam_text;
extern const char* const stiff_cloth_text;
extern const char* const stiff_plate_text;
extern const char* const still_water_text;
extern const char* const dam_break_on_wall_text;
extern const char* const rising_bubble_text;
// NOLINTEND(readability-redundant-declaration)

namespace {

SceneDefinition scene_at_spacing(const char* text, const std::string& name, double spacing,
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

// So many boxes of one size in a square array, as tables of an array such as [[wall]].
struct BoxArray {
    int count;
    double pitch;  // m

    [[nodiscard]] int side() const { return int(std::ceil(std::sqrt(count))); }
    // A box over the whole array.
    [[nodiscard]] std::string cover(double height) const {
        return fmt::format("box = {{ min = [0, 0, 0], max = [{0}, {0}, {1}] }}\n", side() * pitch,
                           height);
    }
    [[nodiscard]] std::string tables(std::string_view head, const Vector& min,
                                     const Vector& max) const {
        std::string text;
        for (int k = 0; k < count; ++k) {
            const int row = k / side();
            const double x = k % side() * pitch;
            const double y = row * pitch;
            text += fmt::format(
                "{}\nname = \"box_{}\"\nbox = {{ min = [{}, {}, {}], max = [{}, {}, {}] }}\n", head,
                k, x + min.x(), y + min.y(), min.z(), x + max.x(), y + max.y(), max.z());
        }
        return text;
    }
};

SceneDefinition scaling_scene(const std::string& tables) {
    return parse_scene("simulation = { spacing = 0.02, duration = 1 }\n" + tables,
                       "a scene of bench");
}

SceneDefinition on_tiles(int count, const std::string& head) {
    const BoxArray tiles{count, 0.04};
    return scaling_scene(head + tiles.cover(0.06) +
                         tiles.tables("[[wall]]", {0, 0, -0.04}, {0.038, 0.038, 0}));
}

}  // namespace

SceneDefinition stiff_scene(const std::string& name, const std::vector<std::string>& overrides) {
    const std::map<std::string, const char*> texts{
        {"beam", stiff_beam_text}, {"cloth", stiff_cloth_text}, {"plate", stiff_plate_text}};
    return parse_scene(texts.at(name), fmt::format("stiff_{}.toml", name), overrides);
}

SceneDefinition still_water_scene(const std::string& feature, double spacing) {
    const std::map<std::string, std::vector<std::string>> changes{
        {"plain", {}},
        {"second_fluid",
         {"fluid=[{name='water',box={min=[0,0,0],max=[2,1,0.3]}},"
          "{name='oil',density=850,box={min=[0,0,0.3],max=[2,1,0.5]}}]"}},
        {"periodic", {"simulation.periodic=['x']"}},
        {"shifting", {"sph.shifting=true"}},
        {"tension", {"fluid.water.surface_tension=0.072"}},
        {"non_newtonian", {"fluid.water.viscosity={consistency=0.01,index=0.8}"}}};
    return scene_at_spacing(still_water_text, "still_water.toml", spacing, changes.at(feature));
}

SceneDefinition small_scene(const std::string& name, const std::vector<std::string>& overrides) {
    const std::map<std::string, const char*> texts{{"dam_break_on_wall", dam_break_on_wall_text},
                                                   {"rising_bubble", rising_bubble_text}};
    return parse_scene(texts.at(name), name + ".toml", overrides);
}

SceneDefinition soft_body_on_tiles(int count) {
    return on_tiles(count, "[[body]]\nname = \"mat\"\nmodel = \"elastic\"\n");
}

SceneDefinition fluid_on_tiles(int count) {
    return on_tiles(count, "[[fluid]]\nname = \"water\"\n");
}

SceneDefinition blocks_in_fluid(int count) {
    const BoxArray blocks{count, 0.08};
    return scaling_scene("[[fluid]]\nname = \"water\"\n" + blocks.cover(0.08) +
                         "[[wall]]\nname = \"tank\"\ncontainer = true\n" + blocks.cover(0.2) +
                         blocks.tables("[[body]]\nmodel = \"rigid\"\ndensity = 600",
                                       Vector::Constant(0.02), Vector::Constant(0.06)));
}

SceneDefinition dam_break_scene(double spacing, const std::vector<std::string>& overrides) {
    return scene_at_spacing(kleefsman_scene, "kleefsman.toml", spacing, overrides);
}

SceneDefinition benchmark_scene(double spacing, const std::vector<std::string>& overrides) {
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

SceneDefinition soft_body_scene(const std::string& model, int side) {
    return scene_at_spacing(soft_body_text, "soft_body.toml", 1.0 / (side - 1),
                            {"body.cube.model=" + model});
}

SceneDefinition coupled_scene(const std::string& model, double spacing) {
    return scene_at_spacing(coupled_text, "coupled.toml", spacing, {"body.cube.model=" + model});
}

SceneDefinition coupled_body_alone(const std::string& model, double spacing) {
    return scene_at_spacing(coupled_text, "coupled.toml", spacing,
                            {"body.cube.model=" + model, "fluid=[]"});
}

SceneDefinition coupled_fluid_alone(double spacing) {
    SceneDefinition scene = coupled_scene("rigid", spacing);
    const Box body = std::get<Box>(scene.bodies.front().shape);
    Box& water = std::get<Box>(scene.fluids.front().shape);
    water.max.z() -= (body.max - body.min).prod() / (water.max - water.min).head(2).prod();
    scene.bodies.clear();
    return scene;
}

}  // namespace springtide
