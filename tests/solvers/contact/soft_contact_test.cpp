// Soft bodies that are thrown at each other hard enough to dent and crush them.
#include "engine/model/diagnostics/crossings.hpp"
#include "engine/model/diagnostics/diagnostics.hpp"
#include "tests/support/scene_dice.hpp"
#include "tests/support/solid_scenes.hpp"

namespace springtide {
namespace {

TEST(SunkenPoints, AreFoundWhereOneBodyIsMovedIntoAnother) {
    for (const int dimensions : {2, 3}) {
        const Model model = solids_model(
            fmt::format("dimensions = {}, duration = 1", dimensions), "",
            {"box = { min = [0, 0, 0], max = [0.06, 0.06, 0.06] }",
             "model = 'elastic', box = { min = [0, 0, 0.06], max = [0.06, 0.06, 0.12] }"});
        Particles state = model.particles;
        EXPECT_EQ(sunken_points(model, state), 0);
        for (std::size_t i = 0; i < state.size(); ++i)
            state.position[i].z() -= 0.015 * state.object[i];
        EXPECT_GE(sunken_points(model, state), dimensions == 2 ? 4 : 8);
    }
}

std::string soft_body(SceneDice& dice, const char* model, const Vector& centre, const Vector& half,
                      double speed, const Vector& velocity) {
    const double density = std::pow(10, dice.between(1, 5));
    return fmt::format(
        "model = '{}', {}, density = {}, youngs_modulus = {}, velocity = {}, friction = {}", model,
        toml_box(centre - half, centre + half), density, density * std::pow(3 * speed + 10, 2),
        toml_vector(velocity), dice.between(0, 0.8));
}

class SoftContact : public OnTarget {
  protected:
    static Model model_in_box(int dimensions, const std::vector<std::string>& bodies) {
        return solids_model(
            fmt::format("dimensions = {}, duration = 1", dimensions),
            "{ name = 'box', container = true, box = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] } }",
            bodies);
    }

    static void expect_none_sinks(int dimensions, const std::vector<std::string>& bodies,
                                  double speed) {
        const Model model = model_in_box(dimensions, bodies);
        const StartedSolver simulation = start_simulation(model, engine());
        const Diagnostics start = diagnose(model, model.particles);
        for (int k = 1; k <= 30; ++k) {
            const Particles state = state_at(*simulation.solver, 0.005 * k / speed);
            ASSERT_EQ(sunken_points(model, state), 0);
            ASSERT_TRUE(find_crossings(model, state).empty());
            ASSERT_LT(diagnose(model, state).energy(),
                      start.energy() + 0.002 * start.kinetic_energy);
        }
    }

    // Throws three bodies at the middle of the box. choose(half size) may flatten each, and gives
    // its model.
    template <class Choose>
    static std::vector<std::string> three_bodies(SceneDice& dice, double speed, Choose choose) {
        std::vector<std::string> bodies;
        for (const Vector& centre : starting_places) {
            Vector half{dice.between(0.015, 0.04), dice.between(0.015, 0.04),
                        dice.between(0.015, 0.04)};
            const char* model = choose(half);
            const Vector aim = dice.vector(1) + 12 * (Vector(0.1, 0.1, 0.09) - centre);
            bodies.push_back(soft_body(dice, model, centre, half, speed, speed * aim.normalized()));
        }
        return bodies;
    }

    template <class Choose>
    static void expect_none_sinks_of_three(SceneDice& dice, Choose choose) {
        const double speed = dice.between(3, 30);
        expect_none_sinks(dice.dimensions, three_bodies(dice, speed, choose), speed);
    }
};
RUN_ON(SoftContact, backends());

// A corner then lies in two bodies at once, or in the dent that it has made.
TEST_P(SoftContact, ThreeBodiesThatMeetInOnePlaceStayOutOfEachOther) {
    for_random_scenes(30, 2, [](SceneDice& dice) {
        expect_none_sinks_of_three(dice, [&](Vector& half) {
            const int kind = dice.whole(0, 4);
            if (kind == 0) half.z() = 0.0005;
            return kind == 0 ? "cloth" : kind % 2 == 0 ? "springs" : "elastic";
        });
    });
}

// Each corner is then as near to a side of the next block as to its end.
TEST_P(SoftContact, BlocksWithFlushSidesStayOutOfEachOther) {
    for_random_scenes(15, 1, [](SceneDice& dice) {
        const double speed = dice.between(3, 30);
        const double half = 0.01 * dice.whole(1, 3);
        std::vector<std::string> bodies;
        for (const int k : {0, 1, 2}) {
            bodies.push_back(soft_body(dice, dice.whole(0, 1) == 0 ? "springs" : "elastic",
                                       {0.1, 0.1, 0.02 + 0.06 * k}, {half, half, 0.02}, speed,
                                       {0, 0, k == 2 ? -speed : 0}));
        }
        expect_none_sinks(dice.dimensions, bodies, speed);
    });
}

// Border meets border, or one goes edge-on at another's face.
TEST_P(SoftContact, SheetsThatMeetAtAnyAngleStayOutOfEachOther) {
    for_random_scenes(60, 15, [](SceneDice& dice) {
        expect_none_sinks_of_three(dice, [&](Vector& half) {
            half[dice.dimensions == 2 ? 2 * dice.whole(0, 1) : dice.whole(0, 2)] = 0.0005;
            return "cloth";
        });
    });
}

// In these throws a heavy sheet squeezes a light one, until its layers meet where both are flat.
TEST_P(SoftContact, ASheetThatOthersCrushDoesNotPassThroughItself) {
    for (const unsigned seed : {461, 13109, 23947, 43332}) {
        SceneDice dice(3, seed);
        const double speed = dice.between(3, 30);
        const Model model = model_in_box(3, three_bodies(dice, speed, [&](Vector& half) {
                                             half[dice.whole(0, 2)] = 0.0005;
                                             return "cloth";
                                         }));
        const StartedSolver simulation = start_simulation(model, engine());
        for (int frame = 1; frame <= 100; ++frame) {
            const Particles state = state_at(*simulation.solver, 0.002 * frame / speed);
            for (const std::uint32_t body : {0, 1, 2})
                EXPECT_FALSE(pierces_itself(model, body, state.position)) << "seed " << seed;
        }
    }
}

// As with scissors, each border passes midway between two points of the other.
TEST_P(SoftContact, SheetsWhoseBordersCrossBetweenTheirPointsRebound) {
    const Model model =
        solids_model("duration = 0.01, gravity = [0, 0, 0]", "",
                     {"model = 'cloth', youngs_modulus = 1e7, box = { min = [-0.03, -0.0005, "
                      "-0.06], max = [0.03, 0.0005, 0] }",
                      "model = 'cloth', youngs_modulus = 1e7, box = { min = [-0.0005, -0.03, "
                      "0.01], max = [0.0005, 0.03, 0.07] }, velocity = [0, 0, -2]"});
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles state = state_at(*simulation.solver, 0.01);
    // Had they not touched, the centres would be 0.05 m apart.
    EXPECT_GT(simulation.solver->centre_of(1).z() - simulation.solver->centre_of(0).z(), 0.06);
    EXPECT_NEAR(diagnose(model, state).momentum.z() / diagnose(model, model.particles).momentum.z(),
                1, 1e-4);
}

// They crumple as they land, and fold meets fold.
TEST_P(SoftContact, SheetsThatFallOnEdgeIntoAPileStayOutOfEachOther) {
    for_random_scenes(0, 2, [](SceneDice& dice) {
        std::vector<std::string> bodies;
        for (const int k : {0, 1, 2}) {
            const Vector centre = Vector(0, 0, 0.08 + 0.16 * k) + dice.vector(0.005);
            Vector half = Vector::Constant(0.07);
            half[k % 2] = 0.0005;
            bodies.push_back("model = 'cloth', friction = 0.4, velocity = [0, 0, -3], " +
                             toml_box(centre - half, centre + half));
        }
        const Model model = solids_model("duration = 1",
                                         "{ name = 'bin', container = true, box = { min = [-0.08, "
                                         "-0.08, 0], max = [0.08, 0.08, 0.5] } }",
                                         bodies);
        const StartedSolver simulation = start_simulation(model, engine());
        for (int frame = 1; frame <= 16; ++frame)
            ASSERT_TRUE(find_crossings(model, state_at(*simulation.solver, 0.01 * frame)).empty());
    });
}

// A point that lands on the very end slides off it, and leaves the segment behind it to hold.
TEST_P(SoftContact, ClothDoesNotCutIntoTheEndOfAThinWall) {
    for (int k = -4; k < 6; ++k) {
        const double point = 0.0005 * k;
        const Model model = solids_model(
            "dimensions = 2, duration = 1",
            "{ name = 'shelf', friction = 0.2, box = { min = [0, 0, -0.004], max = [0.2, 0, 0] } }",
            {"model = 'cloth', density = 1e4, youngs_modulus = 2e7, velocity = [3, 0, -15], " +
             toml_box({point - 0.02, 0, 0.002}, {point + 0.04, 0, 0.003})});
        const StartedSolver simulation = start_simulation(model, engine());
        for (int frame = 1; frame <= 20; ++frame) {
            const std::vector<Vector> places = state_at(*simulation.solver, 2e-4 * frame).position;
            for (std::size_t i = 1; i < places.size(); ++i) {
                // Where it crosses the wall's middle plane, if it does.
                const double share = (-0.002 - places[i - 1].z()) / (places[i] - places[i - 1]).z();
                if (!(share >= 0 && share <= 1)) continue;
                ASSERT_LT(std::lerp(places[i - 1].x(), places[i].x(), share), 0.002) << point;
            }
        }
    }
}

}  // namespace
}  // namespace springtide
