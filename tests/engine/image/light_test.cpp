// Facts about pictures: the surface of a liquid, and what light does.
#include <numbers>

#include "tests/engine/image/stage.hpp"

namespace springtide::staging {
namespace {

class Lighting : public OnTarget {
  protected:
    static ComputeDevice& device() { return *engine().device(); }
};

TEST_P(Lighting, ACalmSurfaceIsFlatAndWhereTheFluidEnds) {
    Stage stage(device(), calm_pool);
    stage.look.walls = false;
    stage.camera.elevation = 50;
    stage.camera.distance = 5;
    stage.draw();
    Interval heights{1, 0};
    for (int k = -20; k <= 20; ++k) {
        const Pick found = stage.pick({0.025 * k, 0.011 * k, 0.6}).value();
        heights = {std::min(heights.least, found.surface.z()),
                   std::max(heights.most, found.surface.z())};
        EXPECT_LT((found.particle.value().position - found.surface).norm(), 0.15);
    }
    // Spheres of this lattice would be half a spacing rough.
    EXPECT_LT(heights.most - heights.least, 0.005);
    EXPECT_NEAR(heights.most, 0.6, 0.03);
}

TEST_P(Lighting, LiquidAbsorbsByBeerAndLambertsLaw) {
    // Seen from above, what a white floor adds to a black one is what gets through.
    const auto through = [](const std::string& depth) -> Vector {
        Stage stage(device(), calm_pool, {"fluid.water.box.max=[1, 1, " + depth + "]"});
        stage.camera.elevation = 90;
        stage.look.clarity = 0.5;
        stage.look.colours = {{"water", {0.7354, 0.8808, 1}}, {"tank", {0, 0, 0}}};  // 1/2, 3/4, 1
        const Vector dark = stage.light_at({0.1, 0.1, 0});
        stage.look.colours["tank"] = {0.9, 0.9, 0.9};
        return stage.light_at({0.1, 0.1, 0}) - dark;
    };
    const Vector kept = through("1.0").cwiseQuotient(through("0.5"));
    EXPECT_NEAR(kept.x() / kept.z(), 0.5, 0.03);
    EXPECT_NEAR(kept.y() / kept.z(), 0.75, 0.03);
}

TEST_P(Lighting, LiquidBendsLightBySnellsLawAndMirrorsWhatIsAboveIt) {
    Stage stage(device(), calm_pool + R"([[wall]]
name = "coin"
box = { min = [-0.1, 0.3, -0.15], max = [0.1, 0.5, 0.05] }
[[wall]]
name = "sign"
box = { min = [0.3, 0.7, 0.7], max = [0.7, 0.9, 1.1] })");
    stage.camera = {.target = {0, 0, 0.5}, .distance = 5, .elevation = 25, .orthographic = true};
    stage.look.colours = {{"water", {0.9, 0.9, 0.9}}, {"coin", {0, 0, 0}}, {"sign", {0, 0, 0}}};
    const Picture dark = stage.draw();
    stage.look.colours["coin"] = stage.look.colours["sign"] = {1, 0, 0};
    const Picture red = stage.draw();
    const auto gain = [&](const Vector& at) {
        return (red.light(stage.pixel(at)) - dark.light(stage.pixel(at))).x();
    };

    const double incidence = 65 * std::numbers::pi / 180;
    const double bent = std::tan(std::asin(std::sin(incidence) / 1.333));
    EXPECT_GT(gain({0, 0.4 - 0.55 * bent, 0.6}), 0.1);
    EXPECT_EQ(gain({0, 0.4 - 0.55 * std::tan(incidence), 0.6}), 0);
    // Fresnel's equations give 9% at this angle, and the sign's face is in about 0.8 of full light.
    EXPECT_NEAR(gain({0.5, 0.7 - 0.3 * std::tan(incidence), 0.6}), 0.07, 0.02);
    EXPECT_EQ(gain({-0.5, 0.7 - 0.3 * std::tan(incidence), 0.6}), 0);
}

TEST_P(Lighting, HighQualityAloneCastsShadowsAndDarkensCorners) {
    const std::string floor =
        "[[wall]]\nname = 'floor'\nbox = { min = [-3, -3, -1], max = [3, 3, 0] }\n";
    const std::string slab =
        "[[wall]]\nname = 'slab'\nbox = { min = [-0.5, -0.5, 1.4], max = [0.5, 0.5, 1.6] }\n";
    const std::array scenes{spheres("[[0, 0, 1.5]]") + floor,
                            spheres("[[-2, 2, 0.5]]") + floor + slab};
    for (const std::string& scene : scenes) {
        Stage stage(device(), scene);
        stage.look.width = stage.look.height = 61;
        stage.camera = {.distance = 12, .elevation = 90, .orthographic = true};
        // The sun is 52° up, and 38° to the left of the camera.
        const double run = 1.5 / std::tan(52 * std::numbers::pi / 180);
        const Vector shade = run * Vector(std::sin(0.663), std::cos(0.663), 0);
        const double plain = stage.light_at(-shade).y();
        EXPECT_EQ(stage.light_at(shade).y(), plain);
        stage.look.quality = Quality::high;
        stage.look.samples = 16;
        const Picture traced = stage.draw();
        EXPECT_LT(traced.light(stage.pixel(shade)).y(), 0.6 * plain);
        EXPECT_NEAR(traced.light(stage.pixel(-2 * shade)).y(), plain, 0.02 * plain);
        if (scene.ends_with(slab)) {  // On the sunny side of a ball, only the sky is hidden.
            EXPECT_LT(traced.light(stage.pixel({-2.4, 1.5, 0})).y(), 0.97 * plain);
        }
    }
}

RUN_ON(Lighting, backends());

}  // namespace
}  // namespace springtide::staging
