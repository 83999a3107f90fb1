// The scene reader and --set.
#include <random>

#include "engine/base/errors.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

const std::string tank = R"([simulation]
spacing = 0.1
duration = 2

[[fluid]]
name = "water"
box = { min = [0, 0, 0], max = [1, 1, 0.5] }

[[wall]]
name = "tank 1.5"
box = { min = [0, 0, 0], max = [1, 1, 1] }
container = true

[probes]
z = { kind = "height", at = [0.5, 0.5, 0] }
a = { kind = "front", of = "water", direction = "-y" }
)";

std::string error_of(const std::string& text, const std::vector<std::string>& overrides = {}) {
    try {
        model_of(text, overrides);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

TEST(Scene, HasTheDocumentedDefaultsAndKeepsTheOrderOfProbes) {
    const SceneDefinition scene = parse_scene(tank, "tank.toml");
    EXPECT_EQ(scene.simulation.dimensions, 3);
    EXPECT_EQ(scene.simulation.gravity, Vector(0, 0, -9.81));
    EXPECT_EQ(scene.output.interval, 0.02);
    EXPECT_EQ(scene.output.probe_interval, 0.02);
    EXPECT_EQ(scene.fluids.at(0).density, 1000);
    EXPECT_EQ(scene.fluids.at(0).viscosity, 1e-6);
    EXPECT_FALSE(scene.walls.at(0).slip);
    EXPECT_EQ(scene.probes.at(0).name, "z");
    EXPECT_EQ(scene.probes.at(1).direction.vector(), Vector(0, -1, 0));
}

TEST(Scene, EachMistakeIsReportedWithItsPlaceAndCause) {
    // What is replaced, by what, and how the message starts after the file's name.
    const std::vector<std::array<std::string, 3>> mistakes{
        {"name = \"water\"", "name = \"water\"\nviscocity = 1",
         R"(7:1: unknown key "viscocity" in [[fluid]] "water". Did you mean "viscosity"?)"},
        {"[probes]", "[probe]",
         R"(14:2: unknown key "probe" in the scene. Did you mean "probes"?)"},
        {"name = \"water\"", "nme = \"water\"",
         R"(6:1: unknown key "nme" in [[fluid]]. Did you mean "name"?)"},
        {"0.1", "0,1", "2:12: Error while parsing"},
        {"0.1", "\"0.1\"", R"(2:11: "spacing" in [simulation] needs a number, not the text "0.1")"},
        {"0.1", "nan", R"(2:11: "spacing" in [simulation] must be finite)"},
        {"0.1", "-1", R"(2:11: "spacing" in [simulation] must be at least)"},
        {"0.1", "1e-8", "1:1: spacing = 1e-08 m needs about 5e+23 particles"},
        {"duration = 2", "", R"(1:1: [simulation] needs "duration")"},
        {"duration = 2", "duration = 2\ndimensions = 4",
         R"(4:14: "dimensions" in [simulation] must be 2 or 3)"},
        {"spacing = 0.1", "spacing = 0.3\nperiodic = [\"x\"]", "1:1: the period along x is 1 m"},
        {"[1, 1, 0.5]", "[1, 0.5]",
         R"(7:32: "max" in "box" of [[fluid]] "water" needs three numbers)"},
        {"[1, 1, 0.5]", "[1, 0, 0.5]",
         R"(7:32: "max" in "box" of [[fluid]] "water" must be above "min", but along y)"},
        {"box = { min = [0, 0, 0], max = [1, 1, 0.5] }", "",
         R"(5:1: [[fluid]] "water" needs exactly one shape)"},
        {"[[fluid]]", "[fluid]", R"(5:1: "fluid" in the scene is a list)"},
        {"tank 1.5", "water", R"(10:8: "name" in [[wall]] is "water", which is already taken)"},
        {"container = true", "", R"(5:1: "water" has no particles)"},
        {"container = true", "container = 1",
         R"(12:13: "container" in [[wall]] "tank 1.5" needs true or false)"},
        {"container = true", "open = [\"+z\"]",
         R"(12:8: "open" in [[wall]] "tank 1.5" needs container = true)"},
        {"container = true", "motion = 1",
         R"(12:10: "motion" of [[wall]] "tank 1.5" must be a table)"},
        {"of = \"water\"", "of = \"watr\"",
         R"(16:28: "of" in probe "a" cannot be "watr". Did you mean "water"?)"},
        {"z = {", "time = {", R"(15:8: "time" in [probes] cannot name a probe)"},
        {"z = {", "\"a/b\" = {", R"(15:9: "a/b" in [probes] cannot name a probe)"},
        {"[0.5, 0.5, 0]", "[500, 0.5, 0]",
         R"(15:5: probe "z" at (500, 0.5, 0) is outside the domain)"},
    };
    for (const auto& [from, to, message] : mistakes) {
        std::string text = tank;
        text.replace(text.find(from), from.size(), to);
        EXPECT_THAT(error_of(text), testing::StartsWith("test.toml:" + message));
    }
}

TEST(Scene, OverridesReachTablesListsAndNewKeys) {
    const SceneDefinition scene =
        parse_scene(tank, "tank.toml",
                    {"simulation.spacing=0.05", "fluid.water.density = 700",
                     "fluid.water.box.max=[1, 1, 0.25]", "wall.tank 1.5.slip=true",
                     "sph.integrator=verlet", "probes.a.direction=+x", "simulation.spacing=0.2"});
    EXPECT_EQ(scene.simulation.spacing, 0.2);
    EXPECT_EQ(scene.fluids.at(0).density, 700);
    EXPECT_EQ(std::get<Box>(scene.fluids.at(0).shape).max.z(), 0.25);
    EXPECT_TRUE(scene.walls.at(0).slip);
    EXPECT_EQ(scene.probes.at(1).direction.vector(), Vector(1, 0, 0));
    EXPECT_EQ(scene.text, tank);
}

TEST(Scene, ABadOverrideIsBlamedRatherThanTheFile) {
    const std::vector<std::array<std::string, 2>> mistakes{
        {"simulation.spacing", "write it as KEY=VALUE"},
        {"simulation.spaceing=1", R"(Did you mean "spacing"?)"},
        {"simulaton.spacing=1", R"(Did you mean "simulation"?)"},
        {"simulation.spacing=0,01", R"(needs a number, not the text "0,01")"},
        {"simulation.spacing=-1", "must be at least"},
        {"simulation.spacing.x=1", "is not a table"},
        {"simulation.gravity=[1, 2", "not valid TOML"},
        {"fluid.watr.density=1", R"(no [[fluid]] is named "watr". Did you mean "water"?)"},
        {"fluid.water=1", "name a key"},
    };
    for (const auto& [assignment, cause] : mistakes) {
        EXPECT_THAT(error_of(tank, {assignment}),
                    testing::AllOf(testing::StartsWith("--set " + assignment + ": "),
                                   testing::HasSubstr(cause)));
    }
}

TEST(Scene, ADamagedFileIsReadOrRefusedWithAPlace) {
    std::mt19937 random(11);
    const std::string_view letters = "[]{}=,.\"#-+e019 \nxz";
    int refused = 0;
    for (int trial = 0; trial < 1000; ++trial) {
        std::string text = tank;
        const std::size_t at = random() % text.size();
        const std::size_t cut = random() % 3;
        text.replace(at, cut, 1, letters[random() % letters.size()]);
        try {
            parse_scene(text, "test.toml");
        } catch (const InputError& error) {
            ASSERT_THAT(error.what(), testing::ContainsRegex("^test.toml:[1-9][0-9]*:[0-9]+: "))
                << text;
            ++refused;
        }
    }
    EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace springtide
