// Cloth that folds, and ribbons, rods and plates that are far thinner than the spacing.
#include "engine/model/diagnostics/diagnostics.hpp"
#include "tests/support/scene_dice.hpp"
#include "tests/support/solid_scenes.hpp"

namespace springtide {
namespace {

const std::string rough_floor =
    "{ name = 'floor', friction = 0.5, box = { min = [-0.3, -0.3, -0.02], max = [0.3, 0.3, 0] } }";

class ThinBodies : public OnTarget {
  protected:
    static void expect_no_gain(const Model& model, double interval, int frames) {
        const StartedSolver simulation = start_simulation(model, engine());
        const double start = diagnose(model, model.particles).energy();
        for (int frame = 1; frame <= frames; ++frame)
            ASSERT_LT(diagnose(model, state_at(*simulation.solver, interval * frame)).energy(),
                      1.002 * start)
                << "frame " << frame;
    }
};
RUN_ON(ThinBodies, backends());

// It lands on its border, and buckles into pleats of one spacing.
TEST_P(ThinBodies, ASheetDoesNotFoldThroughItself) {
    for_random_scenes(10, 2, [](SceneDice& dice) {
        const Model model = solids_model(
            fmt::format("dimensions = {}, duration = 1", dice.dimensions), rough_floor,
            {fmt::format("model = 'cloth', velocity = {}, {}",
                         toml_vector(dice.vector(0.5) - 3 * Vector::UnitZ()),
                         toml_box({0, 0, 0.005}, {0.0005, 0.06, dice.between(0.15, 0.25)}))});
        const StartedSolver simulation = start_simulation(model, engine());
        for (int frame = 1; frame <= 25; ++frame)
            ASSERT_FALSE(
                pierces_itself(model, 0, state_at(*simulation.solver, 0.004 * frame).position));
    });
}

TEST_P(ThinBodies, ARibbonGainsNoEnergyAsItFallsInAHeap) {
    for_random_scenes(0, 4, [](SceneDice& dice) {
        const std::string ribbon =
            fmt::format("model = 'cloth', self_contact = {}, velocity = {}, {}", dice.seed == 1,
                        toml_vector(dice.vector(0.5) - 4 * Vector::UnitZ()),
                        toml_box({0, 0, 0.005}, {0.0005, dice.between(0.002, 0.004), 0.2}));
        expect_no_gain(solids_model("duration = 1", rough_floor, {ribbon}), 0.01, 12);
    });
}

// A point that is beyond the far side of the other is near a face of it, and behind that face.
TEST_P(ThinBodies, RodsThatMeetSideBySideGainNoEnergy) {
    for (const double width : {0.001, 0.002}) {
        SCOPED_TRACE(width);
        const auto rod = [&](double x, double y, double speed) {
            return fmt::format("model = 'elastic', velocity = [{}, 0, 0], {}", speed,
                               toml_box({x, y, 0}, {x + width, y + width, 0.04}));
        };
        expect_no_gain(solids_model("duration = 1, gravity = [0, 0, 0]", "",
                                    {rod(0, 0, 0.2), rod(width + 0.001, width / 4, -0.2)}),
                       0.001, 8);
    }
}

TEST_P(ThinBodies, APlateAndClothThatAreApartLeaveEachOtherAlone) {
    for (const int dimensions : {2, 3}) {
        const Model model = solids_model(
            fmt::format("dimensions = {}, duration = 1, gravity = [0, 0, 0]", dimensions), "",
            {"model = 'cloth', " + toml_box({0, 0, 0}, {0.1, 0.1, 0.001}),
             "model = 'elastic', " + toml_box({0.03, 0.03, 0.003}, {0.07, 0.07, 0.007})});
        const StartedSolver simulation = start_simulation(model, engine());
        const Particles state = state_at(*simulation.solver, 0.02);
        for (std::size_t i = 0; i < state.size(); ++i)
            ASSERT_LT((state.position[i] - model.particles.position[i]).norm(), 1e-6);
    }
}

TEST_P(ThinBodies, APlateGainsNoEnergyFromAHardBlow) {
    for (const double thickness : {0.004, 0.002}) {
        for (int speed = 20; speed <= 30; speed += 2) {
            SCOPED_TRACE(fmt::format("{} m thick, {} m/s", thickness, speed));
            expect_no_gain(
                solids_model("dimensions = 2, duration = 0.01, gravity = [0, 0, 0]", "",
                             {fmt::format("density = 1e4, velocity = [0, 0, {}], {}", speed,
                                          toml_box({0.03, 0, -0.04}, {0.034, 0, -0.001})),
                              "model = 'elastic', density = 3000, youngs_modulus = 4e6, " +
                                  toml_box({0, 0, 0}, {0.08, 0, thickness})}),
                5e-4, 20);
        }
    }
}

}  // namespace
}  // namespace springtide
