// Contact at true surfaces: rolling, bouncing, and that nothing passes through anything.
#include <fmt/format.h>

#include <numbers>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/solids/lattice_cells.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/scene_dice.hpp"
#include "tests/support/solid_scenes.hpp"

namespace springtide {
namespace {

using testing::HasSubstr;

const std::string floor_wall =
    "{ name = \"floor\", friction = 0.5, box = { min = [-1, -1, -0.1], max = [1, 1, 0] } }";

Vector velocity_of(const Particles& state, std::uint32_t object) {
    Vector momentum = Vector::Zero();
    double mass = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (state.object[i] != object) continue;
        momentum += state.mass[i] * state.velocity[i];
        mass += state.mass[i];
    }
    return momentum / mass;
}

class TrueContact : public OnTarget {
  protected:
    static Particles end_of(const Model& model) {
        return state_at(*start_simulation(model, engine()).solver, model.scene.simulation.duration);
    }
    static Vector centre_at_end(const Model& model, std::size_t object) {
        const StartedSolver simulation = start_simulation(model, engine());
        state_at(*simulation.solver, model.scene.simulation.duration);
        return simulation.solver->centre_of(object);
    }
};
RUN_ON(TrueContact, backends());

TEST_P(TrueContact, RoundBodiesRollDownAGentleSlopeAsTheirInertiaSays) {
    const std::string ball = "sphere = { center = [0.1, 0, 0.05], radius = 0.05 }";
    const std::string rod =
        "cylinder = { from = [0.1, -0.03, 0.05], to = [0.1, 0.03, 0.05], radius = 0.05 }";
    // The flat side of a mesh.
    const std::string wheel =
        R"({ name = "wheel", friction = 0.5, mesh = { file = "scenes/meshes/wheel.obj", scale = 0.003, rotate = [90, 0, 0], translate = [0.1, 0, -0.21] } })";
    for (const auto& [dimensions, wall, body, share] : {std::tuple{3, floor_wall, ball, 5.0 / 7},
                                                        {3, floor_wall, rod, 2.0 / 3},
                                                        {2, floor_wall, ball, 2.0 / 3},
                                                        {3, wheel, ball, 5.0 / 7}}) {
        // The rod rolls over a whole arc of its rims.
        const double duration = body == rod ? 0.65 : 0.2;
        const Model model =
            solids_model(fmt::format("dimensions = {}, duration = {}, gravity = [0.3, 0, -9.8]",
                                     dimensions, duration),
                         wall, {body});
        EXPECT_NEAR(velocity_of(end_of(model), 0).x() / (share * 0.3 * duration), 1, 0.01)
            << wall << body;
    }
}

TEST_P(TrueContact, ABounceGivesBackItsRestitution) {
    for (const char* shape : {"sphere = { center = [0, 0, 0.06], radius = 0.05 }",
                              "box = { min = [0, 0, 0.01], max = [0.1, 0.1, 0.11] }"}) {
        for (const auto& [key, restitution] :
             {std::pair{"", 0.5}, {", restitution = 0.2", 0.2}, {", restitution = 0.9", 0.9}}) {
            const Model model =
                solids_model("duration = 0.02, gravity = [0, 0, 0]", floor_wall,
                             {fmt::format("{}, velocity = [0, 0, -2]{}", shape, key)});
            EXPECT_NEAR(velocity_of(end_of(model), 0).z() / 2, restitution, 0.02) << shape;
        }
    }
}

TEST_P(TrueContact, ASoftBodyBouncesByItsRestitutionToo) {
    for (const char* kind : {"elastic", "springs"}) {
        for (const double restitution : {0.5, 0.8, 1.0}) {
            const Model model = solids_model(
                "dimensions = 2, duration = 0.05, gravity = [0, 0, 0]", floor_wall,
                {fmt::format("model = '{}', sphere = {{ center = [0, 0, 0.101], radius = 0.1 }}, "
                             "velocity = [0, 0, -1], youngs_modulus = 1e6, restitution = {}",
                             kind, restitution)});
            EXPECT_NEAR(velocity_of(end_of(model), 0).z(), restitution, 0.06) << kind;
        }
    }
}

TEST_P(TrueContact, TwoBallsCollideAsNewtonSays) {
    const Model model = solids_model(
        "duration = 0.04, gravity = [0, 0, 0]", "",
        {"sphere = { center = [0, 0, 0], radius = 0.05 }, velocity = [1, 0, 0], restitution = 0.8",
         "sphere = { center = [0.11, 0, 0], radius = 0.05 }, density = 3000"});
    const Particles state = end_of(model);
    EXPECT_NEAR(velocity_of(state, 0).x(), (1 - 3 * 0.8) / 4, 0.01);
    EXPECT_NEAR(velocity_of(state, 0).x() + 3 * velocity_of(state, 1).x(), 1, 1e-4);
}

TEST_P(TrueContact, NarrowStripsAndRodsThatCrossRestOnEachOther) {
    const std::string pin =
        ", friction = 0.3, pin = { box = { min = [-1, -1, -1], max = [1, 1, 1] } }";
    for (const std::string model :
         {"model = \"rigid\"", "model = \"elastic\", youngs_modulus = 1e6, damping = 100"}) {
        const Model strips = solids_model(
            "duration = 0.06", "",
            {fmt::format("{}, box = {{ min = [-0.03, -0.005, 0], max = [0.03, 0.005, 0.02] }}{}",
                         model, pin),
             model + ", box = { min = [-0.005, -0.03, 0.021], max = [0.005, 0.03, 0.041] }"});
        EXPECT_NEAR(centre_at_end(strips, 1).z(), 0.03, 1e-3) << model;
    }
    const Model rods = solids_model(
        "duration = 0.1", "",
        {"cylinder = { from = [-0.1, 0, 0], to = [0.1, 0, 0], radius = 0.005 }" + pin,
         "cylinder = { from = [0, -0.1, 0.011], to = [0, 0.1, 0.011], radius = 0.005 }"});
    EXPECT_NEAR(centre_at_end(rods, 1).z(), 0.01, 1e-3);
}

TEST_P(TrueContact, ClothHangsOnAWireThatPassesBetweenItsPoints) {
    const Model model = solids_model(
        "duration = 0.25",
        R"({ name = "wire", friction = 0.5, cylinder = { from = [0, -1, 0], to = [0, 1, 0], radius = 0.0005 } })",
        {"model = \"cloth\", self_contact = false, damping = 10, box = { min = [-0.05, 0, 0.01], "
         "max = [0.05, 0.04, 0.011] }"});
    // Folded in two, its centre is a quarter of its length down. Falling, it would be at -0.3 m.
    EXPECT_THAT(centre_at_end(model, 0).z(), testing::AllOf(testing::Gt(-0.03), testing::Lt(0)));
}

TEST_P(TrueContact, AHeavyBallCannotDriveALightOneThroughAThinFloor) {
    const Model model =
        solids_model("duration = 0.0005",
                     R"({ name = "foil", box = { min = [-1, -1, -0.0001], max = [1, 1, 0] } })",
                     {"sphere = { center = [0, 0, 0.03], radius = 0.03 }, density = 100",
                      "sphere = { center = [0, 0, 0.091], radius = 0.03 }, density = 10000, "
                      "velocity = [0, 0, -30]"});
    const StartedSolver simulation = start_simulation(model, engine());
    for (int k = 1; k <= 10; ++k) {
        state_at(*simulation.solver, 5e-5 * k);
        // No overlap of rigid bodies is over an eighth of a spacing.
        ASSERT_GT(simulation.solver->centre_of(0).z(), 0.03 - 0.0025);
        ASSERT_GT(simulation.solver->centre_of(1).z(), 0.09 - 0.005);
    }
}

TEST_P(TrueContact, ABodyThatAWallLeavesNoRoomStopsTheRunAndSaysWhere) {
    const Model model = solids_model(
        "dimensions = 2, duration = 0.05",
        floor_wall +
            R"(, { name = "press", motion = { velocity = [0, 0, -1], ramp = 0 }, box = { min = [-0.1, -1, 0.061], max = [0.1, 1, 0.1] } })",
        {"sphere = { center = [0, 0, 0.03], radius = 0.03 }"});
    const StartedSolver simulation = start_simulation(model, engine());
    Solver& solver = *simulation.solver;
    solver.run_to(0.05);
    ASSERT_TRUE(solver.status().fault);
    EXPECT_THAT(
        explain_fault(model, solver.status(), solver.capture()()),
        testing::AllOf(HasSubstr("could not be held at t = 0.00"), HasSubstr("\"b0\", near (")));
}

// Far more walls than a search goes through one by one, and more under the plank than it can list.
TEST_P(TrueContact, APlankAndABallRestOnAFloorOfManyTiles) {
    std::string tiles;
    for (int k = 0; k < 200; ++k) {
        tiles += fmt::format(
            "{{ name = \"t{}\", box = {{ min = [{}, 0, -0.02], max = [{}, 0, 0] }} }},\n", k,
            0.02 * k, 0.02 * k + 0.019);
    }
    const Model model = solids_model("dimensions = 2, duration = 0.1", tiles,
                                     {"box = { min = [1, 0, 0.001], max = [2, 0, 0.041] }",
                                      "sphere = { center = [3.01, 0, 0.031], radius = 0.03 }"});
    const StartedSolver simulation = start_simulation(model, engine());
    state_at(*simulation.solver, 0.1);
    EXPECT_NEAR(simulation.solver->centre_of(0).z(), 0.02, 2e-4);
    EXPECT_NEAR(simulation.solver->centre_of(1).z(), 0.03, 2e-4);
}

TEST_P(TrueContact, ALatticeThatIsCrushedFlatComesBackRightSideOut) {
    for (const int dimensions : {2, 3}) {
        const Model model = solids_model(
            fmt::format("dimensions = {}, duration = 0.06, gravity = [0, 0, 0]", dimensions),
            floor_wall,
            {"model = \"springs\", damping = 100, velocity = [1, 0, -15], box = { min = [0, 0, "
             "0.001], max = [0.06, 0.06, 0.061] }"});
        const Particles state = end_of(model);
        for (const LatticeCell& cell : model.structure->lattice_cells) {
            for (int k = 0; k < 1 << dimensions; ++k)
                ASSERT_NEAR(
                    edges_at(cell, k, state.position, dimensions).determinant() / cell.volume, 1,
                    0.2);
        }
    }
}

// A rigid ball, box or rod, or a soft block or sheet, in a room of 0.08 m about `centre`.
std::string random_body(SceneDice& dice, const Vector& centre, double speed) {
    const double density = std::pow(10, dice.between(1, 5));
    Vector half(dice.between(0.015, 0.04), dice.between(0.015, 0.04), dice.between(0.015, 0.04));
    const Vector along = 0.03 * dice.vector(1).normalized();
    const int kind = dice.whole(0, 5);
    if (kind == 2 || kind == 3) half.z() = 0.0005;
    std::string text = toml_box(centre - half, centre + half);
    if (kind == 0)
        text =
            fmt::format("sphere = {{ center = {}, radius = {} }}", toml_vector(centre), half.x());
    if (kind == 1) {
        text = fmt::format("cylinder = {{ from = {}, to = {}, radius = {} }}",
                           toml_vector(centre - along), toml_vector(centre + along), half.x() / 4);
    }
    if (kind >= 3) {
        text += fmt::format(", model = \"{}\", youngs_modulus = {}",
                            std::array{"cloth", "elastic", "springs"}[kind - 3],
                            density * std::pow(3 * speed + 10, 2));
    }
    const Vector velocity = speed * dice.vector(1).normalized();
    return fmt::format("{}, density = {}, velocity = {}, friction = {}", text, density,
                       toml_vector(velocity), dice.between(0, 0.8));
}

// A wedge that is turned at random, in a room of 0.055 m about `centre`.
std::string random_mesh(SceneDice& dice, const Vector& centre, double speed) {
    const Vector turn = dice.vector(180);
    const Vector velocity = speed * dice.vector(1).normalized();
    return fmt::format(
        "mesh = {{ file = 'tests/support/wedge.obj', scale = 0.001, rotate = {}, translate = {} "
        "}}, "
        "density = {}, velocity = {}",
        toml_vector(turn), toml_vector(centre), std::pow(10, dice.between(1, 5)),
        toml_vector(velocity));
}

// Bodies whose densities differ by up to 10,000 fly about a box of foil, at up to 30 m/s.
TEST_P(TrueContact, NothingCrossesABodyOrAThinBoxAndNoEnergyIsGained) {
    for_random_scenes(3, 3, [&](SceneDice& dice) {
        const double speed = dice.between(3, 30);
        const double thickness = std::pow(10, dice.between(-4, -2));
        std::string walls;
        for (int side = 0; side < 6; ++side) {
            if (dice.dimensions == 2 && side / 2 == 1) continue;
            Vector low = Vector::Constant(-0.05);
            Vector high = Vector::Constant(0.25);
            low[side / 2] = side % 2 == 0 ? -thickness : 0.2;
            high[side / 2] = low[side / 2] + thickness;
            walls += fmt::format("{{ name = \"w{}\", {} }},\n", side, toml_box(low, high));
        }
        std::vector<std::string> bodies;
        bodies.reserve(starting_places.size() + 1);
        for (const Vector& centre : starting_places)
            bodies.push_back(random_body(dice, centre, speed));
        if (dice.dimensions == 3) bodies.push_back(random_mesh(dice, {0.03, 0.1, 0.15}, speed));
        const Model model = solids_model(
            fmt::format("dimensions = {}, duration = 1", dice.dimensions), walls, bodies);
        const StartedSolver simulation = start_simulation(model, engine());
        const Diagnostics start = diagnose(model, model.particles);
        for (int k = 1; k <= 15; ++k) {
            const Particles state = state_at(*simulation.solver, 0.01 * k / speed);
            ASSERT_LT(diagnose(model, state).energy(),
                      start.energy() + 0.002 * start.kinetic_energy);
            ASSERT_EQ(sunken_points(model, state), 0);
            for (std::size_t i = 0; i < state.size(); ++i) {
                // The lattice of a small ball stands out of its true surface by a third of a
                // spacing.
                const bool round =
                    std::holds_alternative<Sphere>(model.scene.bodies[state.object[i]].shape) ||
                    std::holds_alternative<Cylinder>(model.scene.bodies[state.object[i]].shape);
                const Vector offset = dice.in_space(state.position[i] - Vector::Constant(0.1));
                ASSERT_LT(offset.cwiseAbs().maxCoeff(),
                          0.1 + (round ? 0.01 : std::max(thickness, 2e-4)));
            }
        }
    });
}

TEST_P(TrueContact, TheCasesOfAShelfOfStripsAndOfADropAreRight) {
    for (const RangeCase& known : solid_range_cases()) {
        if (known.name == "ball on a shelf" || known.name == "crossed strips" ||
            known.name == "dropped lattice")
            expect_all_hold(known(engine(), false));
    }
}

TEST_P(TrueContact, SteelGetsDoublePrecisionUnlessTheOptionsSayOtherwise) {
    SolverOptions options = engine().options();
    const Model steel = shipped_model("cases/steel_beam.toml", {"simulation.spacing=0.05"});
    EXPECT_EQ(precision_for(steel, options), Precision::single);
    options.precision.reset();
    EXPECT_EQ(precision_for(shipped_model("cantilever.toml"), options), Precision::single);
    const Model beam = shipped_model("../benchmarks/scenes/stiff_beam.toml");
    EXPECT_EQ(precision_for(beam, options), Precision::double_);
    // Its energy is the work that its weight has done.
    const Diagnostics end =
        diagnose(steel, state_at(*start_simulation(steel, Engine(options)).solver, 0.003));
    const Diagnostics start = diagnose(steel, steel.particles);
    EXPECT_NEAR(
        (end.kinetic_energy + end.elastic_energy) / (start.potential_energy - end.potential_energy),
        1, 1e-3);
}

TEST(RigidEnergy, IsThatOfTheShapeEvenWhenItIsOneCellThick) {
    const Model model = solids_model("duration = 1", "",
                                     {"box = { min = [0, 0, 0], max = [0.02, 0.02, 0.02] }, "
                                      "angular_velocity = [0, 0, 10], velocity = [1, 0, 0]"});
    EXPECT_NEAR(diagnose(model, model.particles).kinetic_energy, 0.008 * (1 + 100 * 4e-4 / 6) / 2,
                1e-7);
}

}  // namespace
}  // namespace springtide
