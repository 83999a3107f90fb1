// Ordinary set-ups of fluid with default numerics: the quick ones of `validate`, and others of the
// same kinds.
#include "studies/validate/fluid_cases.hpp"

#include <numbers>
#include <numeric>
#include <stdexcept>

#include "engine/model/saved_state.hpp"
#include "studies/validate/history.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class FluidCase : public OnTarget {
  protected:
    static RangeCase case_named(const std::string& name) {
        for (const RangeCase& known : fluid_cases()) {
            if (known.name == name) return known;
        }
        throw std::invalid_argument("No fluid case is named " + name);
    }

    static void expect_right(const std::string& name) {
        expect_all_hold(case_named(name)(engine(), false));
    }
};
RUN_ON(FluidCase, backends());

TEST_P(FluidCase, HoneyKeepsItsSpin) { expect_right("spinning honey"); }
TEST_P(FluidCase, ACeilingLetsGoOfWater) { expect_right("ceiling"); }
TEST_P(FluidCase, ASyringeDrawsWater) { expect_right("syringe"); }
TEST_P(FluidCase, ASiphonLevelsTwoBasins) { expect_right("siphon"); }
TEST_P(FluidCase, AFoamRaftRestsOnTheWater) { expect_right("foam raft"); }
TEST_P(FluidCase, ASeawallBearsThrustAndNoWeight) { expect_right("seawall"); }

// The others take too long to run here.
TEST(FluidCases, EachBuildsAndHasTheProbesThatItReads) {
    std::vector<RangeCase> cases = fluid_cases();
    std::ranges::copy(experiment_cases(), std::back_inserter(cases));
    for (const RangeCase& known : cases) {
        std::vector<std::string> names{""};
        for (const ProbeDefinition& probe : known.model(false).scene.probes)
            names.push_back(probe.name);
        for (const Measure& measure : known.measures) {
            EXPECT_THAT(names, testing::Contains(measure.quantity.probe)) << known.name;
            EXPECT_THAT(names, testing::Contains(measure.quantity.minus)) << known.name;
        }
    }
}

TEST(FluidCases, AFigureBeyondEitherEndOfItsRangeFailsAndTheCheaperVersionWidensIt) {
    const Quantity height{"height (m)", "drop", 2};
    // It falls 0.049 m.
    const RangeCase fall{"fall",
                         R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 0.1 }
        fluid = [{ name = "drop", box = { min = [0, 0, -0.02], max = [0.04, 0, 0.02] } }]
        wall = [{ name = "floor", box = { min = [0, 0, -0.3], max = [0.04, 0, -0.2] } }]
        probes = { p = { kind = "pressure", at = [0, 0, 0] }, drop = { kind = "position", of = "drop" } })",
                         {{"within", height, final_value, -0.05, -0.048},
                          {"under", height, least_value, -0.048, -0.044, 2},
                          {"over", height, greatest_value, -0.05, -0.001}}};
    SolverOptions options;
    options.reference = true;
    const auto verdicts = [&](bool fine) {
        std::vector<bool> all;
        for (const Check& check : fall(Engine(options), fine)) all.push_back(check.holds());
        return all;
    };
    EXPECT_THAT(verdicts(true), testing::ElementsAre(true, false, false));
    EXPECT_THAT(verdicts(false), testing::ElementsAre(true, true, false));
}

// The inlet gives 0.024 m² of water, and the block takes 0.004 m². The inlet is too high for the
// block to jam under it, even if the block is tipped on end.
History block_in_a_filling_tank(const Engine& engine, double density) {
    return {model_of(R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 2.5 }
        output.probe_interval = 0.005
        inlet = [{ name = "feed", box = { min = [0, 0, 0.2], max = [0.04, 0, 0.2] }, velocity = [0, 0, -0.5], stop = 1.2 }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.25, 0, 0.25] }, container = true, friction = 0.8 }]
        body = [{ name = "block", model = "rigid", box = { min = [0.11, 0, 0], max = [0.21, 0, 0.04] } }]
        probes = { block = { kind = "position", of = "block" }, load = { kind = "force", of = "tank" } })",
                     {fmt::format("body.block.density={}", density)}),
            engine};
}

// What still sloshes has a momentum of under 2% of the weight's impulse in a second.
void expect_the_tank_bears_everything(const History& run) {
    const double weight = 9.81 * std::accumulate(run.last.mass.begin(), run.last.mass.end(), 0.0);
    EXPECT_NEAR(-run.mean(run.columns[5], 1), weight, 0.02 * weight);
}

TEST_P(FluidCase, ALightBlockFloatsOffTheFloorOfAFillingTank) {
    const History run = block_in_a_filling_tank(engine(), 500);
    // Half of it is under water, so its centre is at the surface, to within half of a spacing.
    EXPECT_NEAR(run.mean(run.columns[2], 1), (0.024 + 0.002) / 0.25, 0.005);
    expect_the_tank_bears_everything(run);
}

TEST_P(FluidCase, AHeavyBlockStaysOnTheFloorOfAFillingTank) {
    const History run = block_in_a_filling_tank(engine(), 7800);
    EXPECT_THAT(run.columns[2], testing::Each(testing::DoubleNear(0.02, 0.001)));
    expect_the_tank_bears_everything(run);
}

History steel_piston(const Engine& engine, double speed) {
    return {model_of(R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 1.5 }
        output.probe_interval = 0.005
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.2, 0, 0.15] } }]
        wall = [{ name = "tube", box = { min = [0, 0, 0], max = [0.2, 0, 0.3] }, container = true }]
        body = [{ name = "piston", model = "rigid", density = 7800, box = { min = [0, 0, 0.15], max = [0.2, 0, 0.25] } }]
        probes.floor = { kind = "pressure", at = [0.1, 0, 0] })",
                     {fmt::format("body.piston.velocity=[0,0,{}]", -speed)}),
            engine};
}

TEST_P(FluidCase, ASteelPistonRestsOnWater) {
    const History run = steel_piston(engine(), 0);
    const double load = 9.81 * 7800 * 0.1;
    const double exact = load + 9.81 * 1000 * 0.15;
    EXPECT_THAT(run.columns[0], testing::Each(testing::DoubleNear(exact, 0.1 * exact)));
    // The load is spread over a width that is right to a third of a spacing at each side.
    EXPECT_NEAR(run.mean(run.columns[0], 0.5), exact, load * (0.02 / 3) / 0.2);
}

// It bounces at a frequency that the layer of particles under it also has, and could be fed by
// that.
TEST_P(FluidCase, TheBouncingOfAKnockedPistonDiesAway) {
    const History run = steel_piston(engine(), 0.08);
    const auto range_of = [](const History::Series& pressures) {
        const auto [least, most] = std::ranges::minmax(pressures);
        return most - least;
    };
    EXPECT_LT(range_of(run.tail(run.columns[0], 0.2)), range_of(run.columns[0]) / 2);
}

// Shifting, which other viscous flows have, would stir it. A speed of 1% of √(gH) is 0.014 m/s.
TEST_P(FluidCase, OilUnderALightRaftStaysStill) {
    const History run(model_of(R"(
        simulation = { dimensions = 2, spacing = 0.02, duration = 2.5 }
        fluid = [{ name = "oil", viscosity = 1e-3, box = { min = [0, 0, 0], max = [0.6, 0, 0.2] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.6, 0, 0.5] }, container = true }]
        body = [{ name = "raft", model = "rigid", density = 50, box = { min = [0.2, 0, 0.195], max = [0.4, 0, 0.295] } }]
        probes.raft = { kind = "position", of = "raft" })"),
                      engine());
    double squares = 0;
    for (const Vector& velocity : run.last.velocity) squares += velocity.squaredNorm();
    EXPECT_LT(std::sqrt(squares / double(run.last.size())), 0.014);
}

TEST_P(FluidCase, ACorkBallLeavesTheFloorIn3D) {
    const History run(model_of(R"(
        simulation = { spacing = 0.02, duration = 0.4 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.24, 0.24, 0.2] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.24, 0.24, 0.4] }, container = true }]
        body = [{ name = "cork", model = "rigid", density = 250, sphere = { center = [0.12, 0.12, 0.06], radius = 0.06 } }]
        probes.cork = { kind = "position", of = "cork" })"),
                      engine());
    // With twice the added mass of a free sphere, it would reach the surface in 0.22 s.
    EXPECT_GT(std::ranges::max(run.columns[2]), 0.2);
}

TEST_P(FluidCase, AClosedTubeHoldsWaterAboveADishAndAnOpenOneDoesNot) {
    const auto level_with_lid_at = [](double height) {
        const History run(model_of(R"(
            simulation = { dimensions = 2, spacing = 0.01, duration = 0.8 }
            fluid = [{ name = "pool", box = { min = [0, 0, 0], max = [0.3, 0, 0.08] } },
                     { name = "column", box = { min = [0.12, 0, 0.08], max = [0.18, 0, 0.2] } }]
            wall = [{ name = "dish", box = { min = [0, 0, 0], max = [0.3, 0, 0.4] }, container = true },
                    { name = "left", box = { min = [0.08, 0, 0.04], max = [0.12, 0, 0.24] } },
                    { name = "right", box = { min = [0.18, 0, 0.04], max = [0.22, 0, 0.24] } },
                    { name = "lid", box = { min = [0.12, 0, 0.2], max = [0.18, 0, 0.24] } }]
            probes.level = { kind = "height", at = [0.15, 0, 0] })",
                                   {fmt::format("wall.lid.box={{min=[0.12,0,{}],max=[0.18,0,{}]}}",
                                                height, height + 0.04)}),
                          engine());
        return run.mean(run.columns[0], 0.6);
    };
    EXPECT_NEAR(level_with_lid_at(0.2), 0.2, 0.005);
    // The common level is 0.113 m, and the column swings about it.
    EXPECT_LT(level_with_lid_at(0.3), 0.14);
}

// Its spout ends in the air, 0.2 m under the upper level. The water leaves faster than air can
// climb against it. At the finer spacings, voids open and close behind the intake's sharp edge.
TEST_P(FluidCase, ASiphonDischargesIntoAir) {
    for (const double metres : {0.02, 0.017, 0.014, 0.0092}) {
        const std::string spacing = fmt::format("simulation.spacing={}", metres);
        const History run(model_of(case_named("siphon").scene,
                                   {spacing, "simulation.duration=1.5",
                                    "fluid.lower.box={min=[1.1,0,0],max=[1.24,0,0.04]}",
                                    "wall.spout.box={min=[0.7,0,0.2],max=[0.74,0,0.54]}"}),
                          engine(), {}, true);
        // Torricelli's outflow, with no loss or inertia, would leave 0.2 m. Losing half the speed
        // leaves 0.27.
        EXPECT_THAT(run.mean(run.columns[0], 0.1),
                    testing::AllOf(testing::Gt(0.2), testing::Lt(0.29)))
            << spacing;
    }
}

TEST_P(FluidCase, ASiphonStartsHydrostaticBelowItsHigherSurfaceAndUnderSuctionAboveIt) {
    const Model model = model_of(case_named("siphon").scene);
    std::size_t hanging = 0;
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        const Vector& point = model.particles.position[i];
        if (point.x() > 0.6 && point.z() < 0.4) continue;  // The lower basin's side is not at rest.
        EXPECT_NEAR(model.pressure_of(model.particles, i), 9810 * (0.4 - point.z()), 1) << i;
        hanging += std::size_t(point.z() > 0.4);
    }
    EXPECT_GT(hanging, 100U);
}

// Splashing water has air in places that its
// compression does not show.
TEST_P(FluidCase, ARunThatStartsFromACapturedStateKeepsItsAir) {
    Model model = shipped_model("dam_break_2d.toml", {"simulation.spacing=0.0146"});
    const Particles state = state_at(*start_simulation(model, engine()).solver, 0.1);
    model.particles = state;
    const Particles again = start_simulation(model, engine()).solver->capture()();
    std::size_t telling = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        EXPECT_NEAR(again.air[i], state.air[i], 1e-6) << i;
        telling += std::size_t(state.air[i] != float(model.compression_of(state, i) <= 0));
    }
    EXPECT_GT(telling, 0U);
}

// Version 0.1.0 saved none of these fields for this scene.
TEST_P(FluidCase, AStateWithNoAirSuctionOrShiftGoesOn) {
    const Model model = shipped_model("floating_box.toml", {"simulation.spacing=0.05"});
    const StartedSolver whole = start_simulation(model, engine());
    whole.solver->run_to(0.02);
    SavedState saved;
    dynamic_cast<Resumable&>(*whole.solver).save(saved);
    for (const char* name :
         {"fluid/air", "fluid/suction", "fluid/shift", "fluid/shift_acceleration"})
        ASSERT_EQ(saved.arrays.erase(name), 1U) << name;
    const Particles expected = state_at(*whole.solver, 0.04);

    SolverOptions options;
    options.reference = true;
    for (const Engine& one : {engine(), Engine(options)}) {
        const StartedSolver resumed = start_simulation(model, one);
        dynamic_cast<Resumable&>(*resumed.solver).restore(saved);
        const Particles found = state_at(*resumed.solver, 0.04);
        ASSERT_EQ(found.size(), expected.size());
        for (std::size_t i = 0; i < found.size(); ++i)
            ASSERT_LT((found.position[i] - expected.position[i]).norm(), 0.05 / 100) << i;
    }
}

// Gravity is tilted, so the water swings about a sloping surface, and is furthest over after half
// of the first mode's period. It is six particles deep, so errors of first order are up to a sixth.
TEST_P(FluidCase, WaterSloshesUnderAirAThousandTimesLighter) {
    const History run(model_of(R"(
        simulation = { dimensions = 2, spacing = 0.02, duration = 0.42, gravity = [1.5, 0, -9.81] }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.3, 0, 0.12] } },
                 { name = "air", box = { min = [0, 0, 0.12], max = [0.3, 0, 0.22] }, density = 1, viscosity = 1.5e-5 }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.3, 0, 0.22] }, container = true, slip = true }]
        probes.water = { kind = "position", of = "water" })"),
                      engine());
    constexpr double number = std::numbers::pi / 0.3;
    const double half_period =
        std::numbers::pi / std::sqrt(9.81 * number * std::tanh(number * 0.12));
    const double swing = 2 * 1.5 / 9.81 * 0.3 * 0.3 / (12 * 0.12);
    const auto furthest = std::ranges::max_element(run.columns[0]);
    EXPECT_NEAR(*furthest - 0.15, swing, swing / 6);
    EXPECT_NEAR(run.times[furthest - run.columns[0].begin()], half_period, half_period / 6);
}

}  // namespace
}  // namespace springtide
