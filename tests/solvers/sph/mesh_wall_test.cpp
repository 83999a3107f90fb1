// Meshes as walls: their samples and their distance fields.
#include "tests/support/mesh_support.hpp"

namespace springtide::mesh_tests {
namespace {

TEST_F(Meshes, WallSamplesLieInLayersUnderTheTrueSurface) {
    const double spacing = 0.08;
    for (const int dimensions : {2, 3}) {
        for (const int side : {-1, 1}) {
            const Model model =
                scene(fluid(flood) + wall(mesh(ball()) + (side > 0 ? container : "")), spacing,
                      dimensions);
            double volume = 0;
            for (const WallParticle& sample : model.walls) {
                volume += sample.volume;
                // The facets lie up to 0.0022 inside the sphere, and lean by up to 0.093 rad.
                ASSERT_NEAR(sample.position.norm(), 0.499 + side * sample.depth, 0.0013);
                ASSERT_GT(-side * sample.normal.dot(sample.position.normalized()), 0.99);
            }
            const int layers = dimensions == 2 ? 4 : 3;
            const double ring =
                std::pow(0.499 + layers * side * spacing, dimensions) - std::pow(0.499, dimensions);
            EXPECT_NEAR(volume / (side * ring * pi * (dimensions == 2 ? 1 : 4. / 3)), 1, 0.02);

            // A staircase would be out by up to half a spacing, which changes this by a half.
            std::vector<double> shares(100);
            for (double& share : shares)
                share = wall_share_at(model, (0.499 - side * spacing / 2) * direction(dimensions));
            const auto [least, most] = std::minmax_element(shares.begin(), shares.end());
            EXPECT_LT(*most / *least, 1.15) << dimensions << " " << side;
        }
    }
}

TEST_F(Meshes, ACubeIsAWallLikeABoxUpToItsEdgesAndCorners) {
    const std::string simple = "box = { min = [-0.5, -0.5, -0.5], max = [0.5, 0.5, 0.5] }\n";
    const std::string tank =
        wall("box = { min = [-1, -1, -0.5], max = [1, 1, 1] }\n" + container, "tank");
    const Model block = scene(fluid(flood) + wall(simple) + tank);
    const Model meshed = scene(fluid(flood) + wall(mesh(cube())) + tank);
    EXPECT_EQ(meshed.particles.size(), block.particles.size());
    ASSERT_EQ(meshed.walls.size(), block.walls.size());
    for (const WallParticle& sample : meshed.walls) {
        if (sample.wall != 0 || sample.position.head(2).cwiseAbs().maxCoeff() < 0.4) continue;
        // Its underside is buried in the floor.
        ASSERT_GE(sample.normal.z(), -1e-9);
        ASSERT_NEAR(sample.depth, 0.05, 1e-6);
    }

    const Model tilted =
        scene(fluid(flood) + wall(mesh(cube(), ", rotate = [0, 0, 30]") + container));
    const Model square = scene(fluid(flood) + wall(simple + container));
    const Eigen::AngleAxisd turn(pi / 6, Vector::UnitZ());
    // The shell of a mesh is rounded outside its corners, and that of a box is square.
    for (const Vector& point : {Vector(0, 0, 0.45), {0.45, 0.1, 0.45}, {0.45, -0.45, 0.45}})
        EXPECT_NEAR(wall_share_at(tilted, turn * point), wall_share_at(square, point), 0.01);
}

TEST_F(Meshes, AContainerStaysOpenWhereItsSurfaceIs) {
    const std::string open = container + "open = ['+z']\n";
    const std::vector<std::pair<std::string, double>> tanks{
        {mesh(ball(12)) + container, 0},
        {mesh(flipped(without_top(cube()))) + container, 0.5},
        {mesh(cube()) + open, 0.5},
        {mesh(ball()) + open, 0.4}};
    for (const auto& [tank, rim] : tanks) {
        for (const int dimensions : {2, 3}) {
            const Model model = scene(fluid(flood) + wall(tank), 0.1, dimensions);
            double top = -1;
            for (const WallParticle& sample : model.walls) top = std::max(top, sample.position.z());
            EXPECT_NEAR(top, rim - 0.03, 0.06) << tank;
            EXPECT_FALSE(model.inside_wall({0, 0, rim + 0.05}));
            EXPECT_TRUE(model.inside_wall({0, 0, -0.55}));
        }
    }
    Soup pricked = ball();
    pricked.erase(pricked.begin() + 2000);
    const Model model = scene(fluid(flood) + wall(mesh(pricked) + container));
    EXPECT_TRUE(model.inside_wall(1.1 * (ball()[2000][0] + ball()[2000][1] + ball()[2000][2]) / 3));
}

TEST_F(Meshes, SheetsAndThinPartsBecomeTwoSpacingsThick) {
    const Soup plate = box({-0.5, -0.5, -0.005}, {0.5, 0.5, 0.005});
    const Soup post = box({-0.7, -0.5, -0.5}, {-0.45, 0.5, 0.5});
    for (const int dimensions : {2, 3}) {
        for (const Soup& soup : {square(), plate + post}) {
            const Model model = scene(fluid(flood) + wall(mesh(soup)), 0.1, dimensions);
            EXPECT_EQ(model.warnings.size(), soup.size() == 2 ? 0 : 1);
            for (const WallParticle& sample : model.walls) {
                if (sample.position.head(2).cwiseAbs().maxCoeff() > 0.3) continue;
                ASSERT_NEAR(sample.position.z(), 0.05 * sample.normal.z(), 1e-4);
                ASSERT_NEAR(sample.depth, 0.05, 1e-4);
            }
            EXPECT_TRUE(model.inside_wall({0.2, 0, 0.099}));
            EXPECT_FALSE(model.inside_wall({0.2, 0, -0.101}));
        }
        const Model bowl = scene(fluid(flood) + wall(mesh(ball(12))), 0.1, dimensions);
        EXPECT_FALSE(bowl.inside_wall({0, 0, -0.35}));
        EXPECT_TRUE(bowl.inside_wall({0, 0, -0.45}));
    }
}

TEST_F(Meshes, AMeshThatSpansThePeriodLosesItsEnds) {
    const Model model =
        scene(fluid(mesh(cube())) + wall(mesh(cube()) + container), 0.1, 2, "periodic = ['x']");
    EXPECT_EQ(model.particles.size(), 100);
    ASSERT_EQ(model.walls.size(), 80);
    for (const WallParticle& sample : model.walls)
        EXPECT_NEAR(std::abs(sample.normal.z()), 1, 1e-9);
}

TEST_F(Meshes, ASheetThatSpansThePeriodHasNoSeam) {
    const Model model =
        scene(fluid(mesh(cube())) + wall(mesh(square())), 0.1, 2, "periodic = ['x']");
    ASSERT_EQ(model.walls.size(), 20);
    for (const WallParticle& sample : model.walls) EXPECT_NEAR(sample.volume, 0.01, 1e-8);
}

TEST_F(Meshes, TheToeOfARampOnAFloorIsNotThickened) {
    const std::string floor = wall("box = { min = [-3, -1, -0.5], max = [3, 1, 0] }\n", "floor");
    const std::string ramp = wall(file("ramp.obj", tetrahedron_obj, ", scale = [2, 2, 0.3]"));
    const Model model = scene(fluid(flood) + floor + ramp, 0.05, 2);
    EXPECT_THAT(model.warnings, IsEmpty());
    EXPECT_FALSE(model.inside_wall({1.8, 0, 0.035}));
    EXPECT_TRUE(scene(fluid(flood) + ramp, 0.05, 2).inside_wall({1.8, 0, 0.035}));
}

TEST_F(Meshes, TheDistanceFieldMeasuresFromTheWallsMatter) {
    const auto check = [&](const std::string& shape, int dimensions, auto distance) {
        // A container is then 0.18 m thick.
        const Model model =
            scene(fluid(flood) + wall(shape), dimensions == 2 ? 0.045 : 0.06, dimensions);
        const DistanceField field = distance_field_of(model.solids[0], 0.06, dimensions).value();
        std::size_t index = 0;
        for (int z = 0; z < field.counts.z(); ++z) {
            for (int y = 0; y < field.counts.y(); ++y) {
                for (int x = 0; x < field.counts.x(); ++x) {
                    const double exact = distance(field.corner + field.step * Vector(x, y, z));
                    // The bowl's rim leans with its facets, and sweeping is of first order.
                    ASSERT_NEAR(field.values[index++], exact, std::abs(exact) < 0.15 ? 0.015 : 0.06)
                        << shape;
                    if (x == 0 || z == 0) ASSERT_GT(exact, 1.99 * field.step);
                }
            }
        }
    };
    for (const int dimensions : {2, 3}) {
        check(mesh(ball()), dimensions, [](const Vector& at) { return at.norm() - 0.5; });
        check(mesh(ball(12)) + container, dimensions, [](const Vector& at) {
            if (at.z() < 0)
                return std::max(std::abs(at.norm() - 0.59) - 0.09,
                                -std::asin(-at.z() / at.norm()) / 2);
            return std::hypot(std::max(0.0, std::abs(at.head(2).norm() - 0.59) - 0.09), at.z());
        });
    }
    EXPECT_FALSE(
        distance_field_of(scene(fluid(flood) + wall(flood + container)).solids[0], 0.1, 3));
}

}  // namespace
}  // namespace springtide::mesh_tests
