// Rigid bodies against the mechanics of textbooks.
#include <fmt/format.h>

#include <numbers>

#include "engine/base/errors.hpp"
#include "engine/model/diagnostics/diagnostics.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using std::numbers::pi;

Model rigid_model(const std::string& keys, const std::vector<std::string>& overrides = {}) {
    return model_of(
        "simulation = { spacing = 0.025, duration = 3 }\n[[body]]\nname = \"it\"\nmodel = "
        "\"rigid\"\n" +
            keys,
        overrides);
}

const std::string brick = "box = { min = [0, 0, 0], max = [0.3, 0.2, 0.1] }\n";

TEST(RigidModel, MassAndInertiaAreThoseOfTheShape) {
    const double ball = 1000 * 4 * pi / 3 * 1e-3;
    const double rod = 1000 * pi * 0.05 * 0.05 * 0.4;
    const double across_rod = rod * (3 * 0.05 * 0.05 + 0.16) / 12;
    for (const auto& [shape, mass, inertia] :
         {std::tuple{brick, 6.0, Vector(0.025, 0.05, 0.065)},
          {"sphere = { center = [1, 2, 3], radius = 0.1 }", ball, Vector::Constant(0.004 * ball)},
          {"cylinder = { from = [0, 0, 0], to = [0, 0, 0.4], radius = 0.05 }",
           rod,
           {across_rod, across_rod, rod * 0.05 * 0.05 / 2}}}) {
        const RigidBody body = rigid_model(shape).structure->rigid_bodies.at(0);
        EXPECT_NEAR(body.mass, mass, 1e-9 * mass);
        EXPECT_LT((body.inertia - Eigen::Matrix3d(inertia.asDiagonal())).norm(),
                  2e-3 * inertia.norm())
            << shape;
    }
}

TEST(RigidModel, KeysThatDoNotApplyAreRefused) {
    for (const auto& [keys, message] :
         {std::pair{"youngs_modulus = 1e6", "has no meaning"},
          {"hinge = { at = [0, 0, 0], axis = [0, 0, 0] }", "cannot be zero"},
          {"hinge = { at = [0, 0, 0], axis = [1, 0, 0] }\nvelocity = [1, 0, 0]",
           "cannot go with \"hinge\""},
          {"mooring = [{ at = [0, 0, 0], anchor = [1, 0, 0] }]", "needs \"stiffness\""}}) {
        const std::string text = brick + keys;
        EXPECT_THAT([&] { rigid_model(text); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
    }
}

class Rigid : public OnTarget {
  protected:
    // Of the height of the centre, or of its x.
    static double period_along(int axis, const Model& model) {
        const StartedSolver simulation = start_simulation(model, engine());
        std::vector<double> places;
        for (int k = 0; k < 150; ++k) {
            simulation.solver->run_to(0.02 * k);
            places.push_back(simulation.solver->centre_of(0)[axis]);
        }
        return period_of(places, 0.02);
    }
};
RUN_ON(Rigid, backends());

TEST_P(Rigid, ABrickSpunAboutItsMiddleAxisFlipsAndKeepsItsEnergyAndAngularMomentum) {
    const Model model =
        rigid_model(brick + "angular_velocity = [0.1, 10, 0.1]", {"simulation.gravity=[0,0,0]"});
    const auto angular_momentum = [](const Particles& state) {
        Vector sum = Vector::Zero();
        for (std::size_t i = 0; i < state.size(); ++i)
            sum += state.mass[i] * state.position[i].cross(state.velocity[i]);
        return sum;
    };
    const double energy = (0.025 * 0.01 + 0.05 * 100 + 0.065 * 0.01) / 2;
    const StartedSolver simulation = start_simulation(model, engine());
    double lowest = 1;
    for (int k = 1; k <= 10; ++k) {
        const Particles state = state_at(*simulation.solver, 0.2 * k);
        EXPECT_NEAR(diagnose(model, state).kinetic_energy, energy, 2e-3 * energy);
        EXPECT_LT((angular_momentum(state) - angular_momentum(model.particles)).norm(), 1e-4 * 0.5);
        lowest = std::min(lowest,
                          (state.position[13] - state.position[0]).normalized().y());  // Its own y.
    }
    EXPECT_LT(lowest, -0.9);
}

TEST_P(Rigid, AHingedBrickSwingsWithThePeriodOfACompoundPendulum) {
    const Model model = rigid_model(
        brick +
        "hinge = { at = [0.15, 0, 0.25], axis = [0, 1, 0] }\nangular_velocity = [0, 0.2, 0]");
    const double exact = 2 * pi * std::sqrt((0.05 + 6 * 0.2 * 0.2) / (6 * 9.81 * 0.2));
    EXPECT_NEAR(period_along(0, model), exact, 1e-3 * exact);
}

TEST_P(Rigid, AMooredBrickBobsOnASpringAndFallsFreelyOnASlackRope) {
    const std::string line =
        "mooring = {{ at = [0.15, 0.1, 0.1], anchor = [0.15, 0.1, {}], stiffness = 600, {} }}";
    const double exact = 2 * pi * std::sqrt(6.0 / 600);
    EXPECT_NEAR(
        period_along(2, rigid_model(brick + fmt::format(fmt::runtime(line), 1, "slack = false"))),
        exact, 1e-3 * exact);

    const Model roped = rigid_model(
        brick + fmt::format(fmt::runtime(line), 1, "slack = true, rest_length = 2, damping = 100"));
    const StartedSolver simulation = start_simulation(roped, engine());
    simulation.solver->run_to(0.4);
    EXPECT_NEAR(simulation.solver->centre_of(0).z(), 0.05 - 9.81 * 0.08, 1e-4);
    simulation.solver->run_to(3);
    EXPECT_NEAR(simulation.solver->centre_of(0).z(), 1 - 2 - 6 * 9.81 / 600 - 0.05, 1e-4);
}

TEST_P(Rigid, ABallRollsDownASlopeAtFiveSeventhsOfSliding) {
    const Model model = rigid_model(R"(sphere = { center = [0, 0, 0.1], radius = 0.1 }
        [[wall]]
        name = "slope"
        box = { min = [-0.2, -0.2, -0.1], max = [1, 0.2, 0] }
        friction = 0.8)",
                                    {"simulation.gravity=[3,0,-9]", "simulation.spacing=0.0125"});
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(0.4);
    const double exact = 5.0 / 7 * 3 * 0.4 * 0.4 / 2;
    EXPECT_NEAR(simulation.solver->centre_of(0).x(), exact,
                0.1 * exact);  // Its facets take a little.
}

TEST_P(Rigid, ABoxComesToRestOnTheTrueSurfaceOfAMesh) {
    const Model model = rigid_model(R"(box = { min = [0.05, -0.03, 0.12], max = [0.15, 0.03, 0.17] }
        [[wall]]
        name = "wheel"
        mesh = { file = "scenes/meshes/wheel.obj", scale = 0.001, rotate = [90, 0, 0], translate = [0.1, 0, 0.013] })",
                                    {"simulation.spacing=0.01"});
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(0.4);
    EXPECT_NEAR(simulation.solver->centre_of(0).z(), 0.013 + 0.07 + 0.025, 1e-4);
}

TEST_P(Rigid, DroppedBoxesComeToRestOneOnTheOther) {
    const Model model = rigid_model(R"(box = { min = [0, 0, 0.05], max = [0.2, 0.2, 0.15] }
        friction = 0.5
        [[body]]
        name = "top"
        model = "rigid"
        box = { min = [0.04, 0.06, 0.3], max = [0.14, 0.16, 0.4] }
        density = 2500
        [[wall]]
        name = "floor"
        box = { min = [-0.2, -0.2, -0.1], max = [0.4, 0.4, 0] })");
    for (const Engine& one : every_strategy_engine()) {
        SCOPED_TRACE(describe(one));
        const StartedSolver simulation = start_simulation(model, one);
        simulation.solver->run_to(0.9);
        EXPECT_NEAR(simulation.solver->centre_of(0).z(), 0.05, 1e-3);
        EXPECT_NEAR(simulation.solver->centre_of(1).z(), 0.15, 1e-3);
        EXPECT_NEAR(simulation.solver->force_on(0).z(), -6.5 * 9.81, 0.01 * 6.5 * 9.81);
    }
}

}  // namespace
}  // namespace springtide
