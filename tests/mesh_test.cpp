// Meshes: reading, inside and outside, wall samples, distance fields, bodies and warnings.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numbers>
#include <numeric>
#include <random>

#include "engine/model/errors.hpp"
#include "tests/support.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;
using std::numbers::pi;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Soup = std::vector<std::array<Vector, 3>>;

// The top is the last two triangles.
Soup box(const Vector& min, const Vector& max) {
    Soup soup;
    for (int side = 0; side < 6; ++side) {
        const auto at = [&](int u, int v) {
            Vector unit(side % 2, side % 2 == 1 ? u : v, side % 2 == 1 ? v : u);
            std::rotate(unit.begin(), unit.begin() + (3 - side / 2) % 3, unit.end());
            return Vector(min + unit.cwiseProduct(max - min));
        };
        soup.push_back({at(0, 0), at(1, 0), at(1, 1)});
        soup.push_back({at(0, 0), at(1, 1), at(0, 1)});
    }
    return soup;
}

Soup cube(double half = 0.5, const Vector& centre = Vector::Zero()) {
    return box(centre.array() - half, centre.array() + half);
}

// Of radius 1/2. Starting from ring 12, it is a bowl.
Soup ball(int first_ring = 0) {
    const auto at = [](int ring, int step) -> Vector {
        const double across = std::sin(ring * pi / 24);
        const double turn = step % 48 * pi / 24;
        return Vector(across * std::cos(turn), across * std::sin(turn), std::cos(ring * pi / 24)) /
               2;
    };
    Soup soup;
    for (int i = first_ring; i < 24; ++i) {
        for (int j = 0; j < 48; ++j) {
            soup.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
            soup.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
        }
    }
    return soup;
}

Soup square() {
    return {{{{-.5, -.5, 0}, {.5, -.5, 0}, {.5, .5, 0}}},
            {{{-.5, -.5, 0}, {.5, .5, 0}, {-.5, .5, 0}}}};
}

Soup operator+(Soup a, const Soup& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

Soup flipped(Soup soup, std::size_t every = 1) {
    for (std::size_t k = 0; k < soup.size(); k += every) std::swap(soup[k][0], soup[k][1]);
    return soup;
}

Soup without_top(Soup soup) {
    soup.resize(soup.size() - 2);
    return soup;
}

std::string binary_stl(const Soup& soup) {
    std::string bytes = fmt::format("{:80}", "solid, as some exporters begin binary files");
    const auto add = [&](auto value) {
        bytes.append(reinterpret_cast<char*>(&value), sizeof value);
    };
    add(std::uint32_t(soup.size()));
    for (const auto& triangle : soup) {
        bytes.append(12, '\0');
        for (int k = 0; k < 9; ++k) add(float(triangle[k / 3][k % 3]));
        bytes.append(2, '\0');
    }
    return bytes;
}

const std::string tetrahedron_ply =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n";
const std::string tetrahedron_obj =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\n  v 0 0 1\nf 1 3 2\nf 1 2 4\n\tf 1 4 3\nf -3 -2 -1";
const std::string flood = "box = { min = [-0.8, -0.8, -0.8], max = [0.8, 0.8, 0.8] }\n";
const std::string container = "container = true\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

std::string fluid(const std::string& shape) { return "[[fluid]]\nname = 'water'\n" + shape; }
std::string wall(const std::string& shape, const std::string& name = "wall") {
    return fmt::format("[[wall]]\nname = '{}'\n{}", name, shape);
}
std::string body(const std::string& shape, const std::string& model) {
    return fmt::format("[[body]]\nname = 'body'\nmodel = '{}'\n{}", model, shape);
}

Model scene(const std::string& tables, double spacing = 0.1, int dimensions = 3,
            const std::string& settings = "gravity = [0, 0, 0]") {
    return model_of(fmt::format("[simulation]\nduration = 1\nspacing = {}\ndimensions = {}\n{}\n{}",
                                spacing, dimensions, settings, tables));
}

std::string error_of(const std::string& tables, int dimensions = 3) {
    try {
        scene(tables, 0.1, dimensions);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

double volume_of(const Model& model) {
    return std::accumulate(model.particles.mass.begin(), model.particles.mass.end(), 0.0) / 1000;
}

// The share of the kernel about a point that wall samples fill, with h = 1.5 spacings.
double wall_share_at(const Model& model, const Vector& point) {
    const double h = model.numerics.smoothing_length;
    double sum = 0;
    for (const WallParticle& sample : model.walls) {
        const double q = (sample.position - point).norm() / h;
        if (q < 2) sum += sample.volume * std::pow(1 - q / 2, 4) * (1 + 2 * q);
    }
    return sum * (model.dimensions() == 2 ? 7 / (4 * pi * h * h) : 21 / (16 * pi * h * h * h));
}

class Meshes : public testing::Test {
  protected:
    void SetUp() override { fs::create_directories(folder_); }
    void TearDown() override { fs::remove_all(folder_); }

    std::string file(const std::string& name, const std::string& bytes,
                     const std::string& keys = "") {
        std::ofstream(folder_ / name, std::ios::binary) << bytes;
        return fmt::format("mesh = {{ file = '{}'{} }}\n", (folder_ / name).string(), keys);
    }
    std::string mesh(const Soup& soup, const std::string& keys = "") {
        return file(fmt::format("{}.stl", ++count_), binary_stl(soup), keys);
    }
    Vector direction(int dimensions) {
        std::normal_distribution<double> normal;
        Vector vector;
        for (double& part : vector) part = normal(random_);
        if (dimensions == 2) vector.y() = 0;
        return vector.normalized();
    }

  private:
    fs::path folder_ = fs::temp_directory_path() / fmt::format("springtide mésh {}", getpid());
    int count_ = 0;
    std::mt19937 random_{1};
};

TEST_F(Meshes, EveryFormatIsReadHoweverItsTextIsSaved) {
    std::string stl = "SOLID box\n";
    for (const auto& triangle : box({0, 0, 0}, {1, 1. / 3, 0.5})) {
        stl += " facet normal 0 0 0\n  outer loop\n";
        for (const Vector& at : triangle)
            stl += fmt::format("   vertex {:E} {} {}\n", at[0], at[1], at[2]);
        stl += "  endloop\n endfacet\n";
    }
    for (const auto& [name, text] : {std::pair{"a.STL", stl + "endsolid"},
                                     {"a.Obj", tetrahedron_obj},
                                     {"a.ply", tetrahedron_ply}}) {
        for (const std::string& saved : {text, "\xef\xbb\xbf" + replaced(text, "\n", "\r\n")})
            EXPECT_NEAR(volume_of(scene(fluid(file(name, saved)))), 1. / 6, 1e-6) << name;
    }
}

TEST_F(Meshes, ABadFileIsRefusedWithItsPlaceAndCause) {
    const std::string stl = binary_stl(cube());
    const std::string& ply = tetrahedron_ply;
    const std::vector<std::array<std::string, 3>> cases{
        {"a.stl", "", "it is empty"},
        {"a.stl", "solid a\nendsolid a\n", "no triangles"},
        {"a.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0", "cut short"},
        {"a.stl", stl.substr(0, 600), "counts 12 triangles, but it has room for 10"},
        {"a.stl", stl.substr(0, 80) + "\xff\xff\xff\xff" + stl.substr(84), "counts 4294967295"},
        {"a.stl", "<html></html>", "not an STL file"},
        {"a.stl", binary_stl(cube(std::nan(""))), "not finite"},
        {"a.stl", binary_stl(cube(0)), "none of its triangles has any area"},
        {"a.step", stl, "must end in .stl, .obj or .ply"},
        {"a.obj", "v 0 0 0\n", "no faces"},
        {"a.obj", tetrahedron_obj + "\nf 1 2 9\n", "out of range"},
        {"a.ply", ply.substr(0, ply.size() - 4), "cut short"},
        {"a.ply", replaced(ply, "face 4", "face 4000000000"), "counts 4000000000"},
        {"a.ply", replaced(ply, "ascii", "binary_little_endian"), "cut short"},
        {"a.ply", replaced(ply, "3 1 2 3", "3 1 2 9"), "uses vertex 9"},
        {"missing/a.stl", "", "No such file"}};
    for (const auto& [name, bytes, cause] : cases) {
        EXPECT_THAT(error_of(fluid(file(name, bytes))),
                    testing::AllOf(HasSubstr(":8:"), HasSubstr(name), HasSubstr(cause)));
    }
    EXPECT_THAT(error_of(fluid(mesh(cube(), ", scale = [1, 0, 1]"))), HasSubstr("must not be 0"));
    EXPECT_THAT(error_of(fluid(mesh(cube(0.5, {0, 2, 0}))), 2), HasSubstr("the plane y = 0"));
    EXPECT_THAT(error_of(fluid(mesh(square()))), HasSubstr("open sheet"));
    EXPECT_THAT(error_of(body(mesh(square()), "elastic")), HasSubstr("open sheet"));
}

TEST_F(Meshes, ScaleComesBeforeRotationAboutXYAndZAndThenTranslation) {
    const Model model = scene(
        fluid(mesh(box({0, 0, 0}, {1, 1, 1}),
                   ", scale = [0.2, 0.4, -0.6], rotate = [90, 0, 90], translate = [1, 2, 3]")));
    const Bounds bounds = Region(model.scene.fluids[0].shape, 3).bounds();
    EXPECT_TRUE(bounds.isApprox(Bounds(Vector(0.4, 2, 3), Vector(1, 2.2, 3.4)), 1e-12));
    EXPECT_EQ(model.particles.size(), 2 * 4 * 6);
}

TEST_F(Meshes, HolesFlippedFacesAndCrossingPartsLeaveTheVolumeRight) {
    Soup cracked = without_top(cube());
    for (auto& triangle : cracked) {
        for (Vector& corner : triangle) corner += 1e-4 * direction(3);
    }
    struct Case {
        const char* name;
        Soup soup;
        double volume, section;
    };
    const std::vector<Case> cases{
        {"flipped", flipped(cube(), 2), 1, 1},
        {"inverted", flipped(cube()), 1, 1},
        {"two-sided", cube() + flipped(cube()), 1, 1},
        {"holed", flipped(without_top(cube()), 3), 1, 1},
        {"cracked", flipped(cracked, 3), 1, 1},
        {"crossing", cube() + cube(0.5, {0.3, 0.3, 0.3}), 2 - 0.343, 2 - 0.49},
        {"flush", cube() + flipped(cube(0.5, {0.5, 0, 0})), 1.5, 1.5},
        {"touching", cube() + cube(0.5, {1, 0, 0}), 2, 2},
        {"buried", cube() + cube(0.3), 1, 1},
        {"hollow", cube() + flipped(cube(0.3)), 0.784, 0.64},
        {"hollow and inverted", flipped(cube()) + cube(0.3), 0.784, 0.64}};
    for (const Case& one : cases) {
        for (const int dimensions : {2, 3}) {
            const Model model = scene(fluid(mesh(one.soup)), 0.1, dimensions);
            const double volume = dimensions == 2 ? one.section : one.volume;
            EXPECT_NEAR(volume_of(model), volume, 1e-3) << one.name;
            EXPECT_EQ(model.particles.size(), std::lround(volume * std::pow(10, dimensions)))
                << one.name;
        }
    }
}

TEST_F(Meshes, BuriedFacesAreNotSurface) {
    const Model model = scene(fluid(mesh(cube() + cube(0.5, {0.7, 0.1, 0.1}))));
    const Face face = Region(model.scene.fluids[0].shape, 3).outermost_face({0.45, 0.05, 0.3});
    EXPECT_NEAR(face.distance, -0.3, 1e-6);
    EXPECT_NEAR(face.outward.z(), 1, 1e-6);
}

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

TEST_F(Meshes, ABodyHasTheMeshsMassAndItsCornersOnTheSurface) {
    const Model round = scene(body(mesh(ball()), "elastic"));
    EXPECT_NEAR(volume_of(round), pi / 6, 0.005);
    // A corner stops short where it would squeeze its cell flat.
    for (const Facet& facet : round.structure->facets)
        ASSERT_NEAR(round.structure->rest[facet.corners[0]].norm(), 0.5, 0.03);
    // The cells follow the mesh's own axes.
    const Model turned = scene(body(mesh(cube(), ", rotate = [10, 20, 30]"), "springs"), 0.25);
    EXPECT_EQ(turned.particles.size(), 125);
    EXPECT_NEAR(volume_of(turned), 1, 1e-9);
}

TEST_F(Meshes, ClothKeepsTheTrianglesAndDividesLongOnes) {
    const Model sheet = scene(body(mesh(square()), "cloth") + "thickness = 0.002\n", 0.125);
    EXPECT_EQ(sheet.particles.size(), 81);
    EXPECT_EQ(sheet.structure->elements.size(), 128 + 176);
    EXPECT_NEAR(volume_of(sheet), 0.002, 1e-12);
    EXPECT_THAT(error_of(body(mesh(ball(), ", scale = 0.1"), "cloth")), HasSubstr("too fine"));
}

TEST_F(Meshes, LikelyMistakesAreWarnedOf) {
    const auto warnings = [](const std::string& tables, double spacing = 0.1) {
        return scene(tables, spacing, 2, "").warnings;
    };
    const std::string tank = wall(flood + container);
    const std::string drop = fluid("box = { min = [-0.2, 0, -0.2], max = [0.2, 0, 0.2] }\n");
    EXPECT_THAT(warnings(fluid(mesh(cube())) + tank), IsEmpty());
    EXPECT_THAT(warnings(drop + wall(mesh(cube(10)) + container)),
                ElementsAre(HasSubstr("scale = 0.001")));
    EXPECT_THAT(warnings(drop + wall(mesh(cube(10), ", scale = 1") + container)), IsEmpty());
    EXPECT_THAT(warnings(fluid(mesh(cube(0.3) + box({0, -0.3, 0}, {0.04, 0.3, 0.7}))) + tank),
                ElementsAre(HasSubstr("thinner than the spacing")));
    EXPECT_THAT(warnings(drop), ElementsAre(HasSubstr("nothing to hold it")));
    EXPECT_THAT(warnings(drop + tank + "open = ['-z']\n"),
                ElementsAre(HasSubstr("nothing to hold it")));
    EXPECT_THAT(warnings(drop + wall(mesh(cube(0.9) + flipped(cube(0.6))) + container)),
                ElementsAre(HasSubstr("remove container = true")));
    EXPECT_THAT(warnings(drop + wall(mesh(ball(4), ", rotate = [180, 0, 0]") + container)),
                testing::Contains(HasSubstr("will drain")));
}

TEST(MeshData, PublishedMeshesFillTheirVolumes) {
    const char* data = std::getenv("SPRINGTIDE_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "SPRINGTIDE_TEST_DATA is not set.";
    const auto shape = [&](const char* name) {
        return fmt::format("mesh = {{ file = '{}/meshes/{}' }}\n", data, name);
    };
    // The faces of multibody.stl are not all turned one way; this is the sum of its two prisms.
    const std::vector<std::pair<const char*, double>> volumes{
        {"spot.obj", 0.718259},        {"torus.STL", 4.91755},    {"20mm-xyz-cube.stl", 7938.68},
        {"featuretype.STL", 11.6277},  {"cube.OBJ", 1},           {"negative_indices.obj", 8},
        {"multibody.stl", 0.00742322}, {"fuze.ply", 0.000606689}, {"fuze_ascii.ply", 0.000606689}};
    for (const auto& [name, volume] : volumes) {
        const Model model = scene(fluid(shape(name)), std::cbrt(volume / 8000));
        EXPECT_NEAR(volume_of(model) / volume, 1, 1e-4) << name;
        EXPECT_NEAR(double(model.particles.size()), 8000, 240) << name;
    }
    for (const auto& [name, spacing] : {std::pair{"stanford-bunny.obj", 0.01},
                                        {"teapot.stl", 3},
                                        {"suzanne.obj", 0.12},
                                        {"polygonfaces.obj", 50}}) {
        const Model model = scene(fluid(shape(name)), spacing);
        const double enclosed = Region(model.scene.fluids[0].shape, 3).volume();
        EXPECT_NEAR(double(model.particles.size()) * std::pow(spacing, 3) / enclosed, 1, 0.03)
            << name;
    }
    EXPECT_THAT(error_of(fluid(shape("empty.stl"))), HasSubstr("no triangles"));
}

}  // namespace
}  // namespace springtide
