// The clock, repeatability, precision in space, lost particles and divergence.
#include <fmt/format.h>

#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"
#include "solvers/device_memory.hpp"
#include "studies/validate/agreement.hpp"
#include "studies/validate/built_in.hpp"
#include "studies/validate/cases.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using testing::HasSubstr;

class Stepping : public OnTarget {};
RUN_ON(Stepping, backends());

Model small_dam(std::vector<std::string> overrides = {}) {
    overrides.emplace_back("simulation.spacing=0.0146");
    return shipped_model("dam_break_2d.toml", overrides);
}

void expect_same_bits(const Particles& a, const Particles& b) {
    EXPECT_TRUE(a.id == b.id && a.position == b.position && a.velocity == b.velocity &&
                a.density == b.density);
}

TEST_P(Stepping, LandsExactlyOnTheTimeAskedFor) {
    const Model model = small_dam();
    const StartedSolver simulation = start_simulation(model, engine());
    for (const double time : {1e-7, 0.0123, 0.2}) {
        simulation.solver->run_to(time);
        EXPECT_EQ(simulation.solver->status().time, time);
        EXPECT_LE(simulation.solver->status().time_step, model.numerics.stable_step_at_rest());
    }
}

TEST_P(Stepping, AFixedStepIsKept) {
    const Model model = small_dam({"simulation.time_step=1e-4"});
    const StartedSolver simulation = start_simulation(model, engine());
    const SolverStatus& status = simulation.solver->status();
    simulation.solver->run_to(1, 37);
    EXPECT_EQ(status.steps, 37);
    EXPECT_NEAR(status.time, 37e-4, 1e-8);
    simulation.solver->run_to(0.05);
    EXPECT_EQ(status.steps, 500);
}

TEST_P(Stepping, GatherAndFixedGiveTheSameBitsWithAnyNumberOfThreads) {
    for (const int threads : {1, 3}) {
        SolverOptions options = engine().options();
        options.device_options.threads = threads;
        const Engine other(options);
        for (const SceneDefinition& scene : {every_term_scene(3), every_solid_scene(3)}) {
            Model model = build_model(scene);
            stir(model);
            for (const Accumulate strategy : {Accumulate::gather, Accumulate::fixed}) {
                const auto run = [&](const Engine& one) {
                    return state_at(*start_simulation(model, one).solver,
                                    30 * model.numerics.step_at_rest());
                };
                expect_same_bits(run(other.with(strategy)), run(engine().with(strategy)));
            }
        }
    }
}

TEST_P(Stepping, TimingTheStrategiesLeavesTheStateAlone) {
    const Model model = small_dam();
    SolverOptions options = engine().options();
    options.accumulate.reset();
    const Engine automatic(options);
    expect_same_bits(start_simulation(model, automatic).solver->capture()(),
                     start_simulation(model, engine()).solver->capture()());
}

TEST_P(Stepping, ACaptureIsNotDisturbedByLaterOnes) {
    const Model model = small_dam();
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles start = simulation.solver->capture()();
    const auto unpack = simulation.solver->capture();
    EXPECT_NE(state_at(*simulation.solver, 0.02).position, start.position);
    expect_same_bits(unpack(), start);
}

TEST_P(Stepping, ASceneGivesTheSameResultFarFromTheOriginAndInALongDomain) {
    const auto shifted = [&](double by, double domain_start) {
        const auto box = [&](double from, double x, double z) {
            return fmt::format("{{min=[{},0,{}],max=[{},0,{}]}}", from, by, by + x, by + z);
        };
        const Model model = small_dam({"fluid.water.box=" + box(by, 0.146, 0.292),
                                       "wall.tank.box=" + box(by, 0.584, 0.4),
                                       "simulation.domain=" + box(domain_start, 0.584, 0.4)});
        Particles state = state_at(*start_simulation(model, engine()).solver, 0.05);
        for (Vector& point : state.position) point -= Vector(by, 0, by);
        return state;
    };
    const Particles home = shifted(0, 0);
    for (const Particles& away : {shifted(1e5, 1e5), shifted(500, 0)}) {
        ASSERT_EQ(away.size(), home.size());
        for (std::size_t i = 0; i < home.size(); ++i) {
            // As floats, these coordinates would be 3e-5 to 8e-3 m apart.
            ASSERT_LT((away.position[i] - home.position[i]).norm(), 1e-6);
            ASSERT_LT((away.velocity[i] - home.velocity[i]).norm(), 1e-4);
        }
    }
}

TEST_P(Stepping, ParticlesThatLeaveTheDomainAreCountedUntilNoneIsLeft) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.1, duration = 2, gravity = [0, 0, 0], domain = { min = [0, 0, 0], max = [1, 0, 1] } }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [1, 0, 1] }, velocity = [1, 0, 0] }])");
    const StartedSolver simulation = start_simulation(model, engine());
    // The domain is widened by the support, 0.4 m.
    const Particles half = state_at(*simulation.solver, 0.9);
    EXPECT_EQ(simulation.solver->status().particles, 50);
    ASSERT_EQ(half.size(), 50);
    for (std::size_t i = 0; i < half.size(); ++i) {
        EXPECT_NEAR(half.position[i].x(), model.particles.position[half.id[i]].x() + 0.9, 1e-5);
    }
    EXPECT_EQ(state_at(*simulation.solver, 2).size(), 0);
    EXPECT_TRUE(std::isnan(simulation.solver->front(0, {0, 1})));
}

TEST_P(Stepping, ADivergedRunStopsAndSaysWhereWhenAndWhy) {
    const Model model = small_dam({"simulation.time_step=5e-3"});
    for (const Engine& one : every_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        simulation.solver->run_to(1);
        const SolverStatus& status = simulation.solver->status();
        ASSERT_TRUE(status.fault) << describe(one);
        EXPECT_LT(status.steps, 32);
        EXPECT_NEAR(status.time, 5e-3 * double(status.steps), 1e-6);
        EXPECT_THAT(explain_fault(model, status, simulation.solver->capture()()),
                    testing::AllOf(HasSubstr("of \"water\", near ("),
                                   HasSubstr("time_step = 0.005 s is above the stable")));
    }
}

TEST_P(Stepping, ABuiltInCaseThatDivergesFailsRatherThanStandsStill) {
    const Model model = small_dam({"simulation.time_step=5e-3"});
    const StartedSolver simulation = start_simulation(model, engine());
    EXPECT_THAT([&] { run_or_throw(model, *simulation.solver, 1); },
                testing::ThrowsMessage<RunError>(HasSubstr("diverged")));
}

TEST_P(Stepping, FluidThatFliesApartCavitatesInsteadOfDiverging) {
    Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.1, duration = 1, gravity = [0, 0, 0], domain = { min = [-9, 0, -9], max = [9, 0, 9] } }
        sph.sound_speed = 1
        fluid = [{ name = "water", sphere = { center = [0, 0, 0], radius = 0.5 } }])");
    for (std::size_t i = 0; i < model.particles.size(); ++i)
        model.particles.velocity[i] = 8 * model.particles.position[i];
    const Particles state = state_at(*start_simulation(model, engine()).solver, 1);
    EXPECT_NEAR(*std::min_element(state.density.begin(), state.density.end()), 900, 1e-3);
}

TEST_P(Stepping, ANotANumberIsCaughtAndHangsNoStrategy) {
    Model model = small_dam();
    model.particles.velocity[77].x() = NAN;
    for (const Engine& one : every_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        simulation.solver->run_to(1);
        ASSERT_TRUE(simulation.solver->status().fault) << describe(one);
        EXPECT_EQ(simulation.solver->status().fault->kind, Fault::Kind::not_finite);
        EXPECT_EQ(simulation.solver->status().steps, 0);
    }
}

// There are enough particles for the device to sort them. Each must still have its own values,
// which at the start are those of the model.
TEST_P(Stepping, ALargeFrameIsInOrderOfId) {
    Model model = model_of(R"(simulation = { dimensions = 2, duration = 1, spacing = 0.01 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [2, 0, 1.7] } }])");
    stir(model);
    const Particles state = start_simulation(model, engine()).solver->capture()();
    ASSERT_EQ(state.size(), 34'000);
    EXPECT_TRUE(state.id == model.particles.id);
    for (std::size_t i = 0; i < state.size(); ++i) {
        ASSERT_LT((state.position[i] - model.particles.position[i]).norm(), 1e-8) << i;
        ASSERT_LT((state.velocity[i] - model.particles.velocity[i]).norm(), 1e-6) << i;
    }
}

TEST_P(Stepping, TheMemoryEstimateIsClose) {
    const Model model = shipped_model("kleefsman.toml", {"simulation.spacing=0.05"});
    const StartedSolver simulation = start_simulation(model, engine());
    const auto used = double(engine().device()->bytes_in_use());
    EXPECT_NEAR(
        double(estimate_device_bytes(model, Precision::single, engine().device()->info().tiles)),
        used, 0.03 * used);
}

}  // namespace
}  // namespace springtide
