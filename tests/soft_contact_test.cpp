// Soft bodies that are thrown at each other hard enough to dent and crush them.
#include "engine/model/diagnostics.hpp"
#include "tests/scene_dice.hpp"
#include "tests/solid_scenes.hpp"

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
    static void expect_none_sinks(int dimensions, const std::vector<std::string>& bodies,
                                  double speed) {
        const Model model = solids_model(
            fmt::format("dimensions = {}, duration = 1", dimensions),
            "{ name = 'box', container = true, box = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] } }",
            bodies);
        const Simulation simulation = start_simulation(model, engine());
        const Diagnostics start = diagnose(model, model.particles);
        for (int k = 1; k <= 30; ++k) {
            const Particles state = state_at(*simulation.solver, 0.005 * k / speed);
            ASSERT_EQ(sunken_points(model, state), 0);
            ASSERT_LT(diagnose(model, state).energy(),
                      start.energy() + 0.002 * start.kinetic_energy);
        }
    }
};
RUN_ON(SoftContact, backends());

// A corner then lies in two bodies at once, or in the dent that it has made.
TEST_P(SoftContact, ThreeBodiesThatMeetInOnePlaceStayOutOfEachOther) {
    for_random_scenes(30, 2, [](SceneDice& dice) {
        const double speed = dice.between(3, 30);
        std::vector<std::string> bodies;
        for (const Vector& centre :
             {Vector(0.05, 0.1, 0.05), Vector(0.15, 0.1, 0.05), Vector(0.1, 0.1, 0.15)}) {
            Vector half{dice.between(0.015, 0.04), dice.between(0.015, 0.04),
                        dice.between(0.015, 0.04)};
            const int kind = dice.whole(0, 4);
            if (kind == 0) half.z() = 0.0005;
            const Vector aim = dice.vector(1) + 12 * (Vector(0.1, 0.1, 0.09) - centre);
            const char* model = kind == 0 ? "cloth" : kind % 2 == 0 ? "springs" : "elastic";
            bodies.push_back(soft_body(dice, model, centre, half, speed, speed * aim.normalized()));
        }
        expect_none_sinks(dice.dimensions, bodies, speed);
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

}  // namespace
}  // namespace springtide
