// Shapes, sampling and defaults.
#include <numbers>
#include <random>

#include "tests/support/support.hpp"

namespace springtide {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

double volume_of(const Region& region, Region::Part part, double spacing) {
    double volume = 0;
    double count = 0;
    region.sample(part, spacing, 3, [&](const Vector& point, double share) {
        EXPECT_EQ(region.contains(point), part != Region::Part::shell);
        volume += share;
        ++count;
    });
    EXPECT_NEAR(region.estimate(part, spacing, 3), count, 0.15 * count);
    return volume;
}

TEST(Region, SamplesAddUpToTheTrueVolumeAtAnySpacing) {
    std::mt19937 random(5);
    std::uniform_real_distribution<double> length(0.3, 0.6);
    for (int trial = 0; trial < 10; ++trial) {
        const double spacing = length(random) / 8;
        const double r = length(random);
        const Vector size = Vector::NullaryExpr([&] { return length(random); });
        const double rod = std::hypot(size.x(), size.z());
        const auto expect = [&](const Shape& shape, int dimensions, auto grown_by) {
            const Region region(shape, dimensions);
            EXPECT_NEAR(volume_of(region, Region::Part::whole, spacing), grown_by(0), 1e-9);
            EXPECT_NEAR(volume_of(region, Region::Part::shell, spacing),
                        grown_by(3 * spacing) - grown_by(0), 1e-9);
            EXPECT_NEAR(volume_of(region, Region::Part::skin, spacing),
                        grown_by(0) - grown_by(-3 * spacing), 0.1 * grown_by(0));
        };
        expect(Box{-size, size}, 3, [&](double g) { return 8 * (size.array() + g).prod(); });
        expect(Box{-size, size}, 2, [&](double g) { return 4 * (size.x() + g) * (size.z() + g); });
        expect(Sphere{size, r}, 3, [&](double g) { return 4 * pi / 3 * std::pow(r + g, 3); });
        expect(Sphere{size, r}, 2, [&](double g) { return pi * std::pow(r + g, 2); });
        expect(Cylinder{-size, size, r}, 3,
               [&](double g) { return 2 * pi * std::pow(r + g, 2) * (size.norm() + g); });
        expect(Cylinder{-size, size, r}, 2, [&](double g) { return 4 * (r + g) * (rod + g); });
        expect(Cylinder{{0, 0, 0}, {0, 1, 0}, r}, 2,
               [&](double g) { return pi * std::pow(r + g, 2); });
    }
}

TEST(Model, WallParticlesPointAtTheTrueSurface) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.05, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [1, 1, 0.5] } }]
        wall = [{ name = "tank", cylinder = { from = [0.5, 0.5, 0], to = [0.5, 0.5, 1], radius = 0.5 }, container = true, open = ["+z"] },
                { name = "ball", sphere = { center = [0.5, 0.5, 0.6], radius = 0.2 } },
                { name = "step", box = { min = [0.3, 0.3, 0], max = [0.7, 0.7, 0.2] } }])");
    for (const WallParticle& particle : model.walls) {
        const Vector surface = particle.position + particle.depth * particle.normal;
        const double distance = model.solids[particle.wall].region.outermost_face(surface).distance;
        ASSERT_LT(particle.position.z(), 1);
        if (particle.wall < 2) {
            ASSERT_NEAR(distance, 0, 1e-12);
        } else {
            ASSERT_GE(particle.normal.z(), 0) << "the step's underside is buried";
        }
    }
}

TEST(Model, WallsAndLaterFluidsDisplaceFluid) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.02, duration = 1 }
        fluid = [{ name = "water", box = { min = [-1, -1, 0], max = [1, 1, 0.4] } },
                 { name = "oil", sphere = { center = [0.25, 0, 0.2], radius = 0.1 }, density = 900 }]
        wall = [{ name = "tank", cylinder = { from = [0, 0, 0], to = [0, 0, 1], radius = 0.5 }, container = true },
                { name = "block", box = { min = [-0.3, -0.1, 0], max = [0, 0.1, 0.3] } }])");
    std::array<double, 2> volumes{};
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        ASSERT_FALSE(model.inside_wall(model.particles.position[i]));
        volumes[model.particles.object[i]] += model.particles.mass[i] / model.particles.density[i];
    }
    const double oil = 4 * pi / 3 * 1e-3;
    EXPECT_NEAR(volumes[1], oil, 1e-12);
    EXPECT_NEAR(volumes[0], pi * 0.25 * 0.4 - 0.018 - oil, 0.01 * volumes[0]);
    EXPECT_THAT(model.warnings, testing::ElementsAre(HasSubstr("outside its container")));
}

TEST(Model, OverlappingWallsAreNotCountedTwice) {
    const char* const text = R"(
        simulation = { dimensions = 2, spacing = 0.1, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 1], max = [1, 0, 2] } }]
        wall = [{ name = "a", box = { min = [0, 0, 0], max = [2, 0, 0.4] } }, { name = "b", box = { min = [1, 0, 0], max = [3, 0, 0.4] } }])";
    EXPECT_EQ(model_of(text).walls.size(), 30 * 4);
}

TEST(Model, FluidStartsUnderItsOwnWeightOnlyIfItRestsOnSomething) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.05, duration = 1 }
        fluid = [{ name = "oil", box = { min = [0, 0, 0.5], max = [1, 0, 0.7] }, density = 800 },
                 { name = "water", box = { min = [0, 0, 0], max = [1, 0, 0.5] } },
                 { name = "drop", sphere = { center = [0.5, 0, 1.2], radius = 0.2 } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [1, 0, 2] }, container = true }])");
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        const double z = model.particles.position[i].z();
        const double weight =
            9.81 * (800 * std::clamp(0.7 - z, 0.0, 0.2) + 1000 * std::max(0.5 - z, 0.0));
        ASSERT_NEAR(model.numerics.pressure_at(model.compression_of(model.particles, i)), weight,
                    1e-6)
            << z;
    }
}

TEST(Model, KleefsmanHasItsExactVolumeAndASoundSpeedFromItsHeight) {
    const Model model = shipped_model("kleefsman.toml");
    EXPECT_EQ(model.particles.size(), 61 * 50 * 27);
    EXPECT_NEAR(model.mean_volume * double(model.particles.size()), 1.228 * 0.55, 1e-9);
    EXPECT_NEAR(model.numerics.sound_speed, 10 * std::sqrt(2 * 9.81 * 0.55), 1e-9);
    EXPECT_THAT(model.warnings, testing::IsEmpty());
}

TEST(Model, YIsIgnoredInTwoDimensions) {
    const Model flat = shipped_model("dam_break_2d.toml");
    const Model deep = shipped_model(
        "dam_break_2d.toml", {"fluid.water.box.min=[0, 5, 0]", "fluid.water.velocity=[0, 9, 0]",
                              "simulation.gravity=[0, 3, -9.81]", R"(simulation.periodic=["y"])"});
    EXPECT_TRUE(flat.particles.position == deep.particles.position &&
                flat.particles.velocity == deep.particles.velocity &&
                flat.particles.density == deep.particles.density);
}

}  // namespace
}  // namespace springtide
