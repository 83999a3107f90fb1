// The physics, against exact solutions and experiment.
#include <cstdlib>
#include <fstream>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/step/probes/probes.hpp"
#include "studies/validate/agreement.hpp"
#include "studies/validate/cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class Flow : public OnTarget {};
RUN_ON(Flow, backends());

TEST_P(Flow, StillWaterStaysStillAndHydrostatic) {
    expect_all_hold(check_still_water(engine(), 2, 25));
    expect_all_hold(check_still_water(engine(), 3, 12));
}

TEST_P(Flow, PoiseuilleFlowHasTheExactProfile) { expect_all_hold({check_poiseuille(engine())}); }

TEST_P(Flow, TaylorGreenDecayConverges) { expect_all_hold(check_taylor_green(engine())); }

const char* const belt_channel = R"(
    simulation = { dimensions = 2, spacing = 0.0625, duration = 3, gravity = [0, 0, 0], periodic = ["x"] }
    fluid = [{ name = "oil", viscosity = 0.3, velocity = [0.2, 0, 0], box = { min = [0, 0, 0], max = [0.5, 0, 1] } }]
    wall = [{ name = "floor", box = { min = [-1, 0, -0.3], max = [2, 0, 0] } },
            { name = "belt", box = { min = [-1, 0, 1], max = [2, 0, 1.3] }, velocity = [1, 0, 0] }])";

TEST_P(Flow, ABeltShearsFluidOverANoSlipFloorAndCarriesItOverASlipOne) {
    for (const bool slip : {false, true}) {
        const Model model =
            model_of(belt_channel, {"simulation.domain={min=[0,0,0],max=[0.5,0,1]}",
                                    slip ? "wall.floor.slip=true" : "wall.floor.slip=false"});
        const Particles state = state_at(*start_simulation(model, engine()).solver, slip ? 7 : 2);
        for (std::size_t i = 0; i < state.size(); ++i) {
            ASSERT_NEAR(state.velocity[i].x(), slip ? 1 : state.position[i].z(), 0.02)
                << "slip: " << slip;
        }
    }
}

TEST_P(Flow, TheDamBreakNeverGainsEnergyOrCrossesAWall) {
    const Model model = shipped_model("dam_break_2d.toml");
    const StartedSolver simulation = start_simulation(model, engine());
    const Box tank = std::get<Box>(model.scene.walls[0].shape);
    double energy = diagnose(model, model.particles).energy();
    for (int frame = 1; frame <= 100; ++frame) {
        const Particles state = state_at(*simulation.solver, frame * model.scene.output.interval);
        ASSERT_EQ(state.size(), model.particles.size());
        for (const Vector& point : state.position)
            ASSERT_TRUE(Bounds(tank.min, tank.max).contains(point)) << "frame " << frame;
        const double before = std::exchange(energy, diagnose(model, state).energy());
        EXPECT_LE(energy, before) << "frame " << frame;
    }
}

TEST_P(Flow, TheDamBreakFrontFollowsKoshizukaAndOka) {
    const char* const data = std::getenv("SPRINGTIDE_TEST_DATA");
    if (data == nullptr) GTEST_SKIP() << "SPRINGTIDE_TEST_DATA is not set";
    std::ifstream file(std::string(data) + "/experiments/koshizuka_oka_front.csv");
    std::string header;
    std::getline(file, header);

    const Model model = shipped_model("dam_break_2d.toml");
    const StartedSolver simulation = start_simulation(model, engine());
    Probes probes(model, *simulation.solver);
    constexpr double width = 0.146;
    int rows = 0;
    char comma = 0;
    for (double time = 0, front = 0; file >> time >> comma >> front; ++rows) {
        simulation.solver->run_to(time / std::sqrt(2 * 9.81 / width));
        EXPECT_THAT(probes.read()[0] / width / front,
                    testing::AllOf(testing::Ge(0.95), testing::Le(1.25)))
            << "T = " << time;
    }
    EXPECT_EQ(rows, 9);
}

TEST_P(Flow, FallingWaterPartsWithoutPullingBack) {
    const std::string scene = R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 1 }
        sph = { sound_speed = 50, artificial_viscosity = 0 }
        fluid = [{ name = "left", box = { min = [-0.1, 0, 0], max = [0, 0, 0.1] }, velocity = [-0.5, 0, 0] },
                 { name = "right", box = { min = [0, 0, 0], max = [0.1, 0, 0.1] }, velocity = [0.5, 0, 0] }])";
    const auto speed_of_right = [&](const std::vector<std::string>& overrides) {
        const Model model = model_of(scene, overrides);
        const Particles state = state_at(*start_simulation(model, engine()).solver, 0.002);
        double sum = 0;
        for (std::size_t i = 0; i < state.size(); ++i)
            sum += state.object[i] * state.velocity[i].x();
        return 2 * sum / double(state.size());
    };
    EXPECT_NEAR(speed_of_right({}), 0.5, 1e-3);
    // With no gravity it holds tension, and in that time a wave of it crosses the block.
    EXPECT_LT(speed_of_right({"simulation.gravity=[0,0,0]"}), 0.4);
}

TEST_P(Flow, UniformPressureDoesNotStirFluidThatShifts) {
    const auto energy_after_a_step = [&](const char* shifting) {
        Model model = model_of(R"(
            simulation = { dimensions = 2, spacing = 0.01, duration = 1, gravity = [0, 0, 0], periodic = ["x", "z"] }
            fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.2, 0, 0.2] } }])",
                               {shifting});
        for (std::size_t i = 0; i < model.particles.size(); ++i) {
            model.particles.position[i].x() += 2e-4 * std::sin(double(i * i));
            model.particles.compress(i, 0.01);
        }
        const double step = model.numerics.step_at_rest() / 10;
        return diagnose(model, state_at(*start_simulation(model, engine()).solver, step))
            .kinetic_energy;
    };
    EXPECT_LT(energy_after_a_step("sph.shifting=true"),
              0.01 * energy_after_a_step("sph.shifting=false"));
}

TEST_P(Flow, NoParticleEscapesARoundTank) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.025, duration = 0.5 }
        fluid = [{ name = "water", sphere = { center = [0, 0, 0.05], radius = 0.12 }, velocity = [2, 1, -2] }]
        wall = [{ name = "globe", sphere = { center = [0, 0, 0], radius = 0.2 }, container = true }])");
    const StartedSolver simulation = start_simulation(model, engine());
    for (int frame = 1; frame <= 25; ++frame) {
        const Particles state = state_at(*simulation.solver, 0.02 * frame);
        ASSERT_EQ(state.size(), model.particles.size());
        for (const Vector& point : state.position)
            ASSERT_LT(point.norm(), 0.2) << "frame " << frame;
    }
}

TEST_P(Flow, AWallThinnerThanTheSpacingStillHoldsBackAWave) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.025, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.5, 0, 0.6] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [2, 0, 1] }, container = true },
                { name = "sheet", box = { min = [1.2, 0, 0], max = [1.205, 0, 1] } }])");
    EXPECT_THAT(model.warnings, testing::ElementsAre(testing::HasSubstr("is made 0.05 m thick")));
    const Particles state = state_at(*start_simulation(model, engine()).solver, 1);
    ASSERT_EQ(state.size(), model.particles.size());
    for (const Vector& point : state.position) ASSERT_LT(point.x(), 1.2);
}

const char* const colliding_drops = R"(
    simulation = { dimensions = 2, spacing = 0.01, duration = 0.1, gravity = [0, 0, 0] }
    fluid = [{ name = "water", sphere = { center = [-0.09, 0, 0], radius = 0.08 }, velocity = [1, 0, 0] },
             { name = "oil", box = { min = [0, 0, -0.03], max = [0.113, 0, 0.1] }, density = 700, viscosity = 1e-3 }])";

TEST_P(Flow, CollidingFluidsKeepTheirMomentum) {
    const Model model = model_of(colliding_drops);
    const Vector before = diagnose(model, model.particles).momentum;
    for (const Engine& one : every_engine()) {
        const Particles state = state_at(*start_simulation(model, one).solver, 0.05);
        ASSERT_EQ(state.size(), model.particles.size());
        EXPECT_GT(state.velocity.back().norm(), 0.05);
        EXPECT_LT((diagnose(model, state).momentum - before).norm(),
                  (one.precision() == Precision::single ? 1e-5 : 1e-13) * before.norm())
            << describe(one);
    }
}

TEST_P(Flow, TheIntegratorIsOfSecondOrder) {
    Model model =
        model_of(colliding_drops, {"sph.artificial_viscosity=0", "sph.density_diffusion=0",
                                   "fluid.oil.viscosity=0", "fluid.water.viscosity=0"});
    stir(model);
    const double duration = 10 * model.numerics.stable_step_at_rest();
    const auto after = [&](int steps) {
        model.scene.simulation.time_step = duration / steps;
        return state_at(*start_simulation(model, engine(Precision::double_)).solver, duration);
    };
    const Particles exact = after(1280);
    const auto error = [&](int steps) {
        const Particles state = after(steps);
        double sum = 0;
        for (std::size_t i = 0; i < state.size(); ++i)
            sum += (state.velocity[i] - exact.velocity[i]).squaredNorm();
        return std::sqrt(sum);
    };
    EXPECT_NEAR(std::log2(error(80) / error(160)), 2, 0.1);
}

}  // namespace
}  // namespace springtide
