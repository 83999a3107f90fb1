// How bodies and networks are read and made, with no device.
#include <fmt/format.h>

#include <numbers>
#include <numeric>
#include <random>

#include "engine/base/errors.hpp"
#include "engine/model/diagnostics/stir.hpp"
#include "engine/model/setup/build_model.hpp"
#include "engine/model/solids/elements.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using std::numbers::pi;

Model body_of(const std::string& keys, int dimensions = 3) {
    return model_of(fmt::format(
        "[simulation]\nduration = 1\nspacing = 0.02\ndimensions = {}\n[[body]]\nname = 'b'\n{}",
        dimensions, keys));
}

double mass_of(const Model& model, std::size_t object = 0) {
    const auto first = model.structure->mass.begin() + model.structure->objects[object].first;
    return std::accumulate(first, first + model.structure->objects[object].count, 0.0);
}

// By the divergence theorem, so it is right only if the facets close and face outwards.
double enclosed_volume(const Model& model) {
    double volume = 0;
    for (const Facet& facet : model.structure->facets) {
        const Eigen::Matrix3d edges = edges_of(facet.corners, model.structure->rest, 3);
        const Vector side = model.dimensions() == 2 ? Vector::UnitY() : Vector(edges.col(1));
        volume +=
            edges.col(0).cross(side).dot(model.structure->rest[facet.corners[0]] + Vector::Ones());
    }
    return volume / (model.dimensions() == 2 ? 2 : 6);
}

TEST(Solids, EveryShapeIsFilledToItsTrueSurfaceAndMass) {
    const std::vector<std::tuple<std::string, double, double>> shapes{
        {"box = { min = [0, 0, 0], max = [0.21, 0.1, 0.07] }", 0.21 * 0.1 * 0.07, 0.21 * 0.07},
        {"sphere = { center = [1, 2, 3], radius = 0.11 }", 4 * pi / 3 * std::pow(0.11, 3),
         pi * 0.11 * 0.11},
        {"cylinder = { from = [0, 0, 0], to = [0.3, 0, 0.4], radius = 0.1 }", pi * 0.01 * 0.5,
         0.2 * 0.5}};
    for (const auto& [shape, volume, area] : shapes) {
        for (const char* kind : {"springs", "elastic"}) {
            for (const int dimensions : {2, 3}) {
                SCOPED_TRACE(fmt::format("{}, {}, {}-D", shape, kind, dimensions));
                const Model model =
                    body_of(fmt::format("model = '{}'\n{}", kind, shape), dimensions);
                const double exact = dimensions == 2 ? area : volume;
                EXPECT_NEAR(mass_of(model) / (1000 * exact), 1, 1e-9);
                EXPECT_NEAR(enclosed_volume(model) / exact, 1, 0.02);
                const Region region(model.scene.bodies[0].shape, dimensions);
                for (const Facet& facet : model.structure->facets)
                    ASSERT_NEAR(
                        region.outermost_face(model.structure->rest[facet.corners[0]]).distance, 0,
                        0.02 / 3);
            }
        }
    }
}

TEST(Solids, ClothIsASheetOfAThinShapeAndTheSkinOfARoundOne) {
    const std::vector<std::pair<std::string, double>> shapes{
        {"box = { min = [0, 0, 0], max = [0.002, 0.3, 0.2] }", 0.06 * 0.002},
        {"box = { min = [0, 0, 0], max = [0.3, 0.2, 0] }", 0.06 * 0.001},
        {"cylinder = { from = [0, 0, 0], to = [0, 0.003, 0.004], radius = 0.2 }",
         pi * 0.04 * 0.005},
        {"cylinder = { from = [0, 0, 0], to = [0, 0.3, 0], radius = 0.1 }\nthickness = 0.002",
         0.2 * pi * 0.3 * 0.002},
        {"sphere = { center = [0, 0, 0], radius = 0.2 }", 4 * pi * 0.04 * 0.001}};
    for (const auto& [shape, volume] : shapes)
        EXPECT_NEAR(mass_of(body_of(fmt::format("model = 'cloth'\n{}", shape))) / (1000 * volume),
                    1, 0.01)
            << shape;
}

TEST(Solids, WallsAndLaterBodiesDisplaceABody) {
    const Model model = body_of(R"(model = "elastic"
        box = { min = [0, 0, -0.047], max = [0.2, 0.1, 0.1] }
        [[body]]
        name = "later"
        model = "springs"
        box = { min = [0.153, -1e-2, 0], max = [0.3, 0.11, 0.11] }
        [[wall]]
        name = "floor"
        box = { min = [-1, -1, -1], max = [1, 1, 0] })");
    EXPECT_NEAR(mass_of(model), 1000 * 0.153 * 0.1 * 0.1, 0.01);
    for (std::size_t i = 0; i < model.structure->objects[0].count; ++i) {
        EXPECT_GT(model.structure->rest[i].z(), -1e-9);
        EXPECT_LT(model.structure->rest[i].x(), 0.153 + 1e-9);
    }
}

// A lattice must store Hooke's energy under any small uniform strain, so it has the modulus asked
// for in every direction.
TEST(Solids, ALatticeIsIsotropicWhateverTheProportionsOfItsCells) {
    std::mt19937 generator(5);
    std::uniform_real_distribution<double> side(0.05, 0.11);
    std::uniform_real_distribution<double> small(-1e-5, 1e-5);
    for (int trial = 0; trial < 20; ++trial) {
        const int dimensions = 2 + trial % 2;
        const Model model = body_of(fmt::format("model = 'springs'\nyoungs_modulus = 2.5\nbox = {{ "
                                                "min = [0, 0, 0], max = [{}, {}, {}] }}",
                                                side(generator), side(generator), side(generator)),
                                    dimensions);
        Eigen::Matrix3d strain = Eigen::Matrix3d::NullaryExpr([&] { return small(generator); })
                                     .eval()
                                     .selfadjointView<Eigen::Upper>();
        if (dimensions == 2) strain.row(1).setZero(), strain.col(1).setZero();
        Particles state = model.particles;
        for (Vector& point : state.position) point += strain * point;
        const double exact =
            mass_of(model) / 1000 * (strain.squaredNorm() + std::pow(strain.trace(), 2) / 2);
        EXPECT_NEAR(strain_energy(model, state) / exact, 1, 1e-3) << trial;
    }
}

TEST(Solids, TheReferenceForcesAreTheSlopeOfTheEnergy) {
    for (const int dimensions : {2, 3}) {
        for (const BodyDefinition& body : every_solid_scene(dimensions).bodies) {
            SceneDefinition scene;
            scene.simulation = {.duration = 1, .spacing = 0.04, .dimensions = dimensions};
            scene.bodies = {body};
            scene.bodies[0].damping = 0;
            scene.bodies[0].self_contact = false;
            Model model = build_model(scene);
            stir(model);
            for (std::size_t row = 0; row < model.particles.size(); row += 7) {
                const Vector force = reference_rates(model, {row})[0].force;
                const auto energy_at = [&](double move) {
                    Particles state = model.particles;
                    state.position[row] += move * force.normalized();
                    return strain_energy(model, state);
                };
                EXPECT_NEAR((energy_at(-1e-7) - energy_at(1e-7)) / 2e-7, force.norm(),
                            1e-5 * force.norm() + 1e-9)
                    << body.name;
            }
        }
    }
}

TEST(Solids, MistakesAreRefusedByName) {
    const std::string network =
        "[simulation]\nduration = 1\n[[network]]\nname = 'n'\npoints = [[0, 0, 0], [1, 0, "
        "0]]\nsprings = [[0, 1]]\nmass = 1\nstiffness = 1";
    const std::string body =
        "[simulation]\nduration = 1\nspacing = 0.1\n[[body]]\nname = 'b'\nmodel = 'springs'\nbox = "
        "{ min = [0, 0, 0], max = [1, 1, 1] }";
    const std::vector<std::array<std::string, 3>> mistakes{
        {network, "network.n.springs=[[0, 1], [1, 2]]",
         R"(entry 1 of "springs" in [[network]] "n" names point 2, but the 2 points)"},
        {network, "network.n.springs=[[-1, 1]]", "names point -1"},
        {network, "network.n.springs=[[0.5, 1]]", "names point 0.5"},
        {network, "network.n.springs=[[1, 1]]", "joins point 1 to itself"},
        {network, "network.n.springs=[[0, 1, 1]]", "needs a list of 2 numbers"},
        {network, "network.n.pinned=[2]", R"("pinned" in [[network]] "n" names point 2)"},
        {network, "network.n.mass=[1, 0]",
         R"(entry 1 of "mass" in [[network]] "n" must be above 0, not 0)"},
        {network, "network.n.mass=-1", R"("mass" in [[network]] "n" must be above 0, not -1)"},
        {network, "network.n.mass=nan", "must be finite"},
        {network, "network.n.mass=[1, 2, 3]", "has 3 entries, and there are 2 points"},
        {network, "network.n.points=[]", "needs at least one point"},
        {network, "network.n.stiffness=absent.csv", "absent.csv: cannot read it"},
        {network, "simulation.domain={ min = [5, 5, 5], max = [6, 6, 6] }",
         R"("n" reaches outside simulation.domain)"},
        {network, "probes.p={ kind = 'position', of = 'n', at = [0, 9, 0] }",
         R"(probe "p" is not on "n")"},
        {body, "body.b.poisson_ratio=0.3", "a lattice of springs always has 0.25"},
        {body, "body.b.poisson_ratio=0.5", "must be at most 0.49"},
        {body, "body.b.hinge={at=[0,0,0]}", "is for model = \"rigid\" alone"},
        {body, "body.b.model=elastik", R"(Did you mean "elastic"?)"},
        {body, "body.b.density=0", R"("density" in [[body]] "b" must be at least)"},
        {body, "body.b.thickness=0.1", R"(is for model = "cloth" alone)"},
        {body, "body.b.pin={ sphere = { center = [9, 9, 9], radius = 1 } }",
         "holds none of its points"},
        {body, "simulation.spacing=1e-6", "needs about 1e+18 particles"}};
    for (const auto& mistake : mistakes) {
        EXPECT_THAT([&] { model_of(mistake[0], {mistake[1]}); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(mistake[2])))
            << mistake[1];
    }
}

}  // namespace
}  // namespace springtide
