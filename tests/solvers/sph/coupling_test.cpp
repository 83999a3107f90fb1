// Fluid with bodies, with other fluid, and with inlets and outlets.
#include <fmt/format.h>

#include <algorithm>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "studies/validate/coupled_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class Coupling : public OnTarget {};
RUN_ON(Coupling, backends());

TEST_P(Coupling, ARaftFloatsAtTheDraughtOfArchimedes) {
    expect_all_hold(check_floating_box(engine(), false));
}
TEST_P(Coupling, ASubmergedBallIsLiftedByTheWeightItDisplaces) {
    expect_all_hold(check_submerged_ball(engine(), false));
}
TEST_P(Coupling, APlateUnderWaterSagsAsPlateTheorySays) {
    expect_all_hold(check_plate_under_water(engine(), false));
}
TEST_P(Coupling, APistonMakesTheWavesOfLinearTheory) {
    expect_all_hold(check_wave_flume(engine(), false));
}
TEST_P(Coupling, OilStaysOnWater) { expect_all_hold(check_oil_on_water(engine(), false)); }
TEST_P(Coupling, ADropHasThePressureOfLaplaceAndThePeriodOfRayleigh) {
    expect_all_hold(check_droplet(engine(), false));
}

TEST_P(Coupling, ADropThatStrikesAnyBodyHandsItMomentumAndLosesNone) {
    for (const std::string kind : {"rigid", "elastic", "springs", "cloth"}) {
        const Model model = model_of(fmt::format(R"(
            simulation = {{ spacing = 0.02, duration = 0.1, gravity = [0, 0, 0] }}
            fluid = [{{ name = "drop", sphere = {{ center = [-0.07, 0.01, 0.02], radius = 0.06 }}, velocity = [1, 0, 0] }}]
            body = [{{ name = "target", model = "{}", box = {{ min = [0, -0.1, -0.1], max = [{}, 0.1, 0.1] }} }}])",
                                                 kind, kind == "cloth" ? 0.005 : 0.04));
        const Vector before = diagnose(model, model.particles).momentum;
        for (const Engine& one : every_strategy_engine()) {
            SCOPED_TRACE(kind + ", " + describe(one));
            const StartedSolver simulation = start_simulation(model, one);
            const Particles state = state_at(*simulation.solver, 0.06);
            ASSERT_EQ(state.size(), model.particles.size());
            EXPECT_LT((diagnose(model, state).momentum - before).norm(), 1e-5 * before.norm());
            double taken = 0;
            for (std::size_t i = model.fluid_count(state); i < state.size(); ++i)
                taken += state.mass[i] * state.velocity[i].x();
            EXPECT_GT(taken, 0.05 * before.x());  // The cloth has under a fifth of the mass.
        }
    }
}

const std::string pool = R"(
    simulation = { dimensions = 2, spacing = 0.02, duration = 1 }
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.6, 0, 0.4] } }]
    wall = [{ name = "tank", container = true, open = ["+z"], box = { min = [0, 0, 0], max = [0.6, 0, 0.6] } }]
)";

// Nothing explodes, and no density has to be fudged.
TEST_P(Coupling, ABodyPlacedInWaterSinksOrRisesAsItsDensitySays) {
    for (const std::string kind : {"rigid", "elastic", "springs"}) {
        for (const double density : {20, 900, 1000, 1100}) {
            if (density != 900 && kind != "rigid") continue;
            SCOPED_TRACE(fmt::format("{} at {} kg/m³", kind, density));
            const Model model = model_of(
                pool +
                fmt::format(
                    R"(body = [{{ name = "it", model = "{}", density = {}, sphere = {{ center = [0.307, 0, 0.193], radius = 0.09 }}{} }}])",
                    kind, density, kind == "rigid" ? "" : ", youngs_modulus = 3e5"));
            const StartedSolver simulation = start_simulation(model, engine());
            const Particles state = state_at(*simulation.solver, 0.3);
            EXPECT_EQ(state.size(), model.particles.size());
            const double rise = simulation.solver->centre_of(1).z() - 0.193;
            if (density == 20) {
                EXPECT_GT(rise, 0.1);
                continue;
            }
            // A cylinder's added mass is that of the water it displaces, and walls add a third
            // here.
            EXPECT_NEAR(rise, 9.81 * 0.3 * 0.3 / 2 * (1000 - density) / (density + 1333), 0.008);
        }
    }
}

TEST_P(Coupling, AHammockOfClothHoldsWater) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.02, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0.3], max = [0.4, 0, 0.44] } }]
        wall = [{ name = "left", box = { min = [-0.06, 0, 0], max = [0, 0, 0.6] } }, { name = "right", box = { min = [0.4, 0, 0], max = [0.46, 0, 0.6] } }]
        [[body]]
        name = "hammock"
        model = "cloth"
        box = { min = [0, 0, 0.3], max = [0.4, 0, 0.3] }
        thickness = 0.002
        youngs_modulus = 2e6
        damping = 500
        pin = [{ sphere = { center = [0, 0, 0.3], radius = 0.001 } }, { sphere = { center = [0.4, 0, 0.3], radius = 0.001 } }])");
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles state = state_at(*simulation.solver, 0.6);
    ASSERT_EQ(state.size(), model.particles.size());
    const auto lower = [](const Vector& a, const Vector& b) { return a.z() < b.z(); };
    const auto lowest = std::min_element(state.position.begin(), state.position.end(), lower);
    EXPECT_EQ(state.object[std::size_t(lowest - state.position.begin())], 1U);
    EXPECT_LT(lowest->z(), 0.28);
}

// Bernoulli's discharge under a sluice, with the usual contraction to 0.6, is 71 particles here.
TEST_P(Coupling, WaterFlowsThroughASlotTwoSpacingsWide) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 0.3 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.4, 0, 0.2] } }]
        wall = [{ name = "tank", container = true, slip = true, box = { min = [0, 0, 0], max = [0.6, 0, 0.3] } },
                { name = "sluice", slip = true, box = { min = [0.4, 0, 0.02], max = [0.44, 0, 0.3] } }]
        outlet = [{ name = "drain", box = { min = [0.5, 0, 0], max = [0.6, 0, 0.3] } }])");
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles state = state_at(*simulation.solver, 0.3);
    const auto behind = std::count_if(state.position.begin(), state.position.end(),
                                      [](const Vector& at) { return at.x() < 0.4; });
    EXPECT_NEAR(double(800 - behind), 71, 18);
}

const std::string filling = R"(
    simulation = { dimensions = 2, spacing = 0.02, duration = 2 }
    inlet = [{ name = "pipe", box = { min = [0, 0, 0.04], max = [0, 0, 0.12] }, velocity = [0.5, 0, 0] }]
    wall = [{ name = "tank", container = true, open = ["+z"], box = { min = [0, 0, 0], max = [0.3, 0, 0.4] } }]
)";

TEST_P(Coupling, AnInletInAWallFillsATankFromBelowAtItsRateUntilItStops) {
    const Model model = model_of(filling, {"inlet.pipe.stop=1.505", "simulation.spacing=0.01"});
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles state = state_at(*simulation.solver, 2.5);
    EXPECT_EQ(state.size(), 8U * (1 + 75));
    EXPECT_EQ(simulation.solver->status().lost(model), 0U);
    EXPECT_EQ(std::adjacent_find(state.id.begin(), state.id.end(), std::greater_equal()),
              state.id.end());
    double height = 0;
    for (const Vector& position : state.position) {
        EXPECT_GT(position.x(), 0);
        height += position.z() / double(state.size());
    }
    const double level = 0.08 * (0.01 + 0.5 * 1.505) / 0.3;
    EXPECT_NEAR(2 * height, level, 0.01);  // Churned fluid packs loosely, by up to a spacing.
}

TEST_P(Coupling, AnOutletTakesWhatAnInletGivesAndNothingIsLost) {
    const Model model = model_of(
        filling +
        R"(outlet = [{ name = "drain", box = { min = [0.26, 0, 0], max = [0.3, 0, 0.4] } }])");
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(1);
    const SolverStatus before = simulation.solver->status();
    simulation.solver->run_to(1.99);
    const SolverStatus& after = simulation.solver->status();
    EXPECT_EQ(after.let_in, 4U * 49);
    EXPECT_NEAR(double(after.let_out - before.let_out), 99, 6);
    EXPECT_EQ(after.lost(model), 0U);
}

}  // namespace
}  // namespace springtide
