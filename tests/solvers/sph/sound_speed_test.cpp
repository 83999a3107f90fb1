// The sound speed follows the run, and the diagnostics show how well the fluid keeps its volume.
#include "engine/model/defaults/sound_speed.hpp"
#include "engine/model/defaults/sound_speed_control.hpp"
#include "engine/model/diagnostics/packing.hpp"
#include "engine/model/saved_state.hpp"
#include "engine/model/setup/build_model.hpp"
#include "engine/step/probes/probes.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class SoundSpeed : public OnTarget {};
RUN_ON(SoundSpeed, backends());

// The slot is a quarter of the duct, so the jet is six times as fast as the first guess expects.
const char* const contraction = R"(
    simulation = { dimensions = 2, spacing = 0.01, duration = 0.5, gravity = [0, 0, 0] }
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.1, 0, 0.16] } }]
    inlet = [{ name = "feed", box = { min = [0, 0, 0], max = [0, 0, 0.16] }, velocity = [1, 0, 0] }]
    outlet = [{ name = "end", box = { min = [0.16, 0, -0.04], max = [0.2, 0, 0.2] } }]
    wall = [{ name = "bottom", box = { min = [-0.05, 0, -0.04], max = [0.14, 0, 0] } },
            { name = "top", box = { min = [-0.05, 0, 0.16], max = [0.14, 0, 0.2] } },
            { name = "lower", box = { min = [0.1, 0, 0], max = [0.14, 0, 0.06] } },
            { name = "upper", box = { min = [0.1, 0, 0.1], max = [0.14, 0, 0.16] } }])";

// The piston is as heavy as 2 m of water, and rests on 0.1 m.
const char* const press = R"(
    simulation = { dimensions = 2, spacing = 0.01, duration = 1 }
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.1, 0, 0.1] }, viscosity = 1e-2 }]
    wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.1, 0, 0.2] }, container = true }]
    [[body]]
    name = "piston"
    model = "rigid"
    density = 50000
    box = { min = [0, 0, 0.1], max = [0.1, 0, 0.14] })";

double median_compression(const Model& model, const Particles& state) {
    std::vector<double> values(model.fluid_count(state));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = model.compression_of(state, i);
    std::ranges::sort(values);
    return values[values.size() / 2];
}

// Runs to the step before the first rise.
std::uint64_t steps_before_a_rise(Solver& solver) {
    std::uint64_t steps = 0;
    while (solver.status().sound_speed_gain == 1 && solver.status().time < 0.5) {
        steps = solver.status().steps;
        solver.advance(0.5, Solver::any_number);
    }
    return steps - steps % steps_between_checks;
}

TEST_P(SoundSpeed, RisesUntilAContractionCompressesWaterByAboutOnePercent) {
    const Model model = model_of(contraction);
    const StartedSolver simulation = start_simulation(model, engine());
    // A slot of four particles makes the pressure swing by a third.
    double compression = 0;
    double pressure = 0;
    for (int k = 1; k <= 20; ++k) {
        const Particles state = state_at(*simulation.solver, 0.4 + 0.005 * k);
        const double now = median_compression(model, state);
        compression += now / 20;
        pressure +=
            state.sound_speed_gain * state.sound_speed_gain * model.numerics.pressure_at(now) / 20;
    }
    EXPECT_LT(compression, 0.011);
    EXPECT_GT(compression, 0.003) << "It rose further than it had to.";
    // Bernoulli gives 7.5 kPa with no contraction of the jet, and 20 kPa with that of a sharp slot.
    EXPECT_THAT(pressure, testing::AllOf(testing::Gt(7500), testing::Lt(20000)));
}

// The mean pressure and compression under the piston, which bounces.
std::pair<double, double> under_piston(const Model& model, const Engine& engine) {
    const StartedSolver simulation = start_simulation(model, engine);
    double pressure = 0;
    double compression = 0;
    for (int k = 1; k <= 100; ++k) {
        const Particles state = state_at(*simulation.solver, 0.4 + 0.003 * k);
        const std::size_t count = model.fluid_count(state);
        for (std::size_t i = 0; i < count; ++i)
            pressure += model.pressure_of(state, i) / double(100 * count);
        compression += median_compression(model, state) / 100;
    }
    return {pressure, compression};
}

TEST_P(SoundSpeed, BearsAHeavyPistonWhetherOrNotTheFirstGuessSawIt) {
    SceneDefinition scene = model_of(press).scene;
    const auto [pressure, compression] = under_piston(build_model(scene), engine());
    EXPECT_NEAR(pressure, 9810 * 2.05, 0.1 * 9810 * 2.05);
    EXPECT_LT(compression, 0.011);
    scene.sph.first_sound_speed = 15;
    EXPECT_LT(under_piston(build_model(scene), engine()).second, 0.011);
}

TEST_P(SoundSpeed, StaysAsTheSceneGivesItAndThroughAnImpact) {
    const Model given = model_of(contraction, {"sph.sound_speed=10"});
    EXPECT_EQ(state_at(*start_simulation(given, engine()).solver, 0.2).sound_speed_gain, 1);

    const Model slam = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 0.6 }
        fluid = [{ name = "water", box = { min = [0.05, 0, 0.3], max = [0.25, 0, 0.45] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.3, 0, 0.6] }, container = true }])");
    const StartedSolver simulation = start_simulation(slam, engine());
    double greatest = 0;
    for (int k = 1; k <= 120; ++k)
        greatest =
            std::max(greatest, greatest_compression(slam, state_at(*simulation.solver, 0.005 * k)));
    EXPECT_GT(greatest, 0.03);
    EXPECT_EQ(simulation.solver->status().sound_speed_gain, 1);
}

TEST_P(SoundSpeed, RisesAlikeWithEveryStrategyAndInTheReferenceAndKeepsThePressure) {
    const Model model = model_of(contraction);
    const std::uint64_t steps = steps_before_a_rise(*start_simulation(model, engine()).solver);
    // The step after the rise is too short for the flow to change the pressure.
    const auto rise = [](Solver& solver) { solver.run_to(solver.status().time + 1e-8); };
    const auto reference = make_reference_solver(model);
    reference->run_to(0.5, steps);
    rise(*reference);
    ASSERT_GT(reference->status().sound_speed_gain, 1);
    reference->run_to(0.5, steps + 5);
    const double expected = median_compression(model, reference->capture()());
    for (const Engine& one : every_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        Solver& solver = *simulation.solver;
        const auto pressure = [&] {
            const Particles state = solver.capture()();
            return std::pow(state.sound_speed_gain, 2) *
                   model.numerics.pressure_at(median_compression(model, state));
        };
        solver.run_to(0.5, steps);
        EXPECT_EQ(solver.status().sound_speed_gain, 1) << describe(one);
        const double before = pressure();
        rise(solver);
        EXPECT_EQ(solver.status().sound_speed_gain, reference->status().sound_speed_gain);
        EXPECT_NEAR(pressure(), before, 1e-4 * before) << describe(one);
        solver.run_to(0.5, steps + 5);
        EXPECT_NEAR(median_compression(model, solver.capture()()), expected, 0.01 * expected)
            << describe(one);
    }
}

TEST_P(SoundSpeed, RisesToTheSameBitsHoweverTheRunIsCutAndResumed) {
    const Model model = model_of(contraction);
    const Particles whole = state_at(*start_simulation(model, engine()).solver, 0.15);
    ASSERT_GT(whole.sound_speed_gain, 1);
    StartedSolver simulation = start_simulation(model, engine());
    while (simulation.solver->status().time < 0.15) {
        simulation.solver->run_to(0.15, simulation.solver->status().steps + 24);
        SavedState saved;
        dynamic_cast<Resumable&>(*simulation.solver).save(saved);
        simulation = start_simulation(model, engine());
        dynamic_cast<Resumable&>(*simulation.solver).restore(saved);
    }
    const Particles resumed = simulation.solver->capture()();
    EXPECT_EQ(resumed.sound_speed_gain, whole.sound_speed_gain);
    EXPECT_EQ(resumed.density, whole.density);
}

// A million particles, of which `count` are compressed by 3%. Gives the gain after `crossings`.
double gain_after(const Model& model, std::uint32_t count, int crossings) {
    SoundSpeedControl control(model);
    const std::vector<double> levels = control.levels();
    std::vector<double> counts(levels.size());
    counts[std::size_t(std::ranges::lower_bound(levels, 0.03) - levels.begin()) - 1] = count;
    SolverStatus status;
    status.particles = 1'000'000;
    for (int k = 0; k < 10 * crossings && status.sound_speed_gain == 1; ++k) {
        status.time += 0.1 * model.numerics.sound_path / model.numerics.sound_speed;
        status.sound_speed_gain = control.check(status, counts);
    }
    return status.sound_speed_gain;
}

TEST(SoundSpeedRule, ALocalCompressionMustLastLongerThanAWidespreadOne) {
    const Model model = model_of(contraction);
    EXPECT_EQ(gain_after(model, 500'000, 2), 1);
    EXPECT_NEAR(gain_after(model, 500'000, 3), std::sqrt(3 / 0.8), 0.1);
    EXPECT_EQ(gain_after(model, 5000, 5), 1);
    EXPECT_NEAR(gain_after(model, 5000, 7), std::sqrt(3 / 0.8), 0.1);
    EXPECT_EQ(gain_after(model, 200, 19), 1);
    EXPECT_NEAR(gain_after(model, 200, 21), std::sqrt(3 / 0.8), 0.1);
    EXPECT_EQ(gain_after(model, 5, 1000), 1);
}

TEST(SoundSpeedRule, AFixedTimeStepStaysStable) {
    const double step = model_of(contraction).numerics.stable_step_at_rest() / 1.5;
    Model model = model_of(contraction);
    model.scene.simulation.time_step = step;
    const double gain = gain_after(model, 500'000, 3);
    EXPECT_GT(gain, 1.2);
    EXPECT_GT(numerics_at(model, gain).stable_step_at_rest(), step);
}

TEST(SoundSpeedRule, AGainGivesTheStepsOfASceneWithThatSoundSpeed) {
    const auto with_speed = [](const char* speed) {
        return model_of(press, {speed, "body.piston.density=100", "body.piston.model='elastic'"});
    };
    const Model slow = with_speed("sph.sound_speed=20");
    const Model fast = with_speed("sph.sound_speed=60");
    const Numerics raised = numerics_at(slow, 3);
    EXPECT_DOUBLE_EQ(raised.bulk_modulus, fast.numerics.bulk_modulus);
    EXPECT_DOUBLE_EQ(raised.viscous_step, fast.numerics.viscous_step);
    EXPECT_DOUBLE_EQ(raised.solid.stable_step, fast.numerics.solid.stable_step);
    EXPECT_DOUBLE_EQ(raised.substeps.longest_step, fast.numerics.substeps.longest_step);
    EXPECT_LT(raised.solid.stable_step, slow.numerics.solid.stable_step);
}

TEST(SoundSpeedRule, TheFirstGuessAllowsForTheViscousPressureInADuct) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.005, duration = 1, gravity = [0, 0, 0] }
        wall = [{ name = "duct", box = { min = [0, 0, 0], max = [0.3, 0, 0.05] }, container = true }]
        [[inlet]]
        name = "oil"
        box = { min = [0, 0, 0], max = [0, 0, 0.05] }
        velocity = [0.1, 0, 0]
        viscosity = 1e-3)");
    const double pressure = 12 * 1.0 * 0.1 * 0.3 / (0.05 * 0.05);
    EXPECT_NEAR(model.numerics.compression_at(pressure), 0.005, 0.0005);
}

TEST(Packing, TheVolumeErrorComesFromThePositionsAndIgnoresSurfaces) {
    for (const int dimensions : {2, 3}) {
        const Model model = model_of(R"(
            simulation = { spacing = 0.01, duration = 1, gravity = [0, 0, 0] }
            fluid = [{ name = "block", box = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] } },
                     { name = "sheet", box = { min = [0.3, 0, 0], max = [0.33, 0.2, 0.2] } }])",
                                     {"simulation.dimensions=" + std::to_string(dimensions)});
        EXPECT_NEAR(volume_error(model, model.particles), 0, 1e-3);
        Particles state = model.particles;
        for (Vector& position : state.position) position *= std::pow(1.1, 1.0 / dimensions);
        // The kernel's sum over a lattice changes a little with its spacing.
        EXPECT_NEAR(volume_error(model, state), 0.1, 0.005);
        EXPECT_EQ(greatest_compression(model, state), 0);
        state.density[7] = 1030;
        EXPECT_NEAR(greatest_compression(model, state), 0.03, 1e-12);
    }
}

}  // namespace
}  // namespace springtide
