// The fluid keeps its own step among stiff soft bodies and light rigid ones.
#include <fmt/format.h>

#include <algorithm>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/model/saved_state.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

const std::string small_pool = R"(
    simulation = { dimensions = 2, spacing = 0.02, duration = 1 }
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.4, 0, 0.2] } }]
    wall = [{ name = "tank", container = true, box = { min = [0, 0, 0], max = [0.4, 0, 0.5] } }]
)";

// It stands on the floor of the pool.
std::string post(double width, double density, double modulus) {
    return fmt::format(
        R"({{ name = "post", model = "elastic", box = {{ min = [0.3, 0, 0], max = [{}, 0, 0.12] }}, density = {}, youngs_modulus = {}, self_contact = false, pin = {{ box = {{ min = [0, -1, -1], max = [1, 1, 0] }} }} }})",
        0.3 + width, density, modulus);
}

std::string disc(double density) {
    return fmt::format(
        R"({{ name = "disc", model = "rigid", sphere = {{ center = [0.14, 0, 0.1], radius = 0.06 }}, density = {} }})",
        density);
}

Model pool_with(const std::string& bodies, const std::vector<std::string>& overrides = {}) {
    return model_of(small_pool + "body = [" + bodies + "]", overrides);
}

const std::string swinging = "simulation.gravity={amplitude=[2,0,0],period=0.3}";

class Substeps : public OnTarget {};
RUN_ON(Substeps, backends());

TEST_P(Substeps, AStiffPostLeavesTheFluidItsStepAndBendsAsItDoesInSharedSteps) {
    const Model model = pool_with(post(0.04, 7800, 5e7), {swinging});
    const Model shared = pool_with(
        post(0.04, 7800, 5e7),
        {swinging, fmt::format("simulation.time_step={}", model.numerics.step_at_rest())});
    const StartedSolver quick = start_simulation(model, engine());
    const StartedSolver slow = start_simulation(shared, engine());
    double largest = 0;
    double error = 0;
    for (int k = 1; k <= 4; ++k) {
        quick.solver->run_to(0.03 * k);
        slow.solver->run_to(0.03 * k);
        largest = std::max(largest, std::abs(slow.solver->centre_of(1).x() - 0.32));
        error =
            std::max(error, std::abs((quick.solver->centre_of(1) - slow.solver->centre_of(1)).x()));
    }
    EXPECT_GT(largest, 1e-5);
    // Along its length it rings too fast for the fluid to follow, and substeps damp that.
    EXPECT_LT(error, 0.02 * largest);
    EXPECT_GT(quick.solver->status().substeps, 10);
    EXPECT_LT(double(quick.solver->status().steps),
              1.1 * 0.12 / model.numerics.fluid_step_at_rest());
}

// Among these are posts with a vibration of two steps, which the fluid's late answer feeds most.
TEST_P(Substeps, AnUndampedPostDoesNotRingUp) {
    for (const double width : {0.02, 0.04}) {
        for (const double modulus : {2e6, 6e6, 2e7}) {
            const Model model = pool_with(post(width, 1000, modulus));
            const StartedSolver simulation = start_simulation(model, engine());
            const Particles state = state_at(*simulation.solver, 0.15);
            EXPECT_GT(simulation.solver->status().substeps, 1);
            for (std::size_t i = model.fluid_count(state); i < state.size(); ++i)
                ASSERT_LT(state.velocity[i].norm(), 0.02) << width << " m, " << modulus << " Pa";
        }
    }
}

TEST_P(Substeps, ARigidBodyOfAnyDensityLeavesTheFluidItsStepAndRisesAsItDoesInShortSteps) {
    for (const double density : {500, 100, 30}) {
        const Model model = pool_with(disc(density));
        const Model shared = pool_with(
            disc(density),
            {fmt::format("simulation.time_step={}", model.numerics.borrowing.first_step)});
        ASSERT_EQ(shared.numerics.borrowing.bodies.at(0).across, 0);
        const StartedSolver quick = start_simulation(model, engine());
        const StartedSolver slow = start_simulation(shared, engine());
        state_at(*quick.solver, 0.1);
        state_at(*slow.solver, 0.1);
        EXPECT_NEAR((quick.solver->centre_of(1).z() - 0.1) / (slow.solver->centre_of(1).z() - 0.1),
                    1, 0.06)
            << density;
        // The first step is short, and the rising disc adds a little to the sound speed.
        EXPECT_LT(double(quick.solver->status().steps),
                  1.1 * 0.1 / model.numerics.fluid_step_at_rest())
            << density;
    }
}

TEST_P(Substeps, ALightBodyComesToRestUnderALidOrOnAStiffTether) {
    const std::string lid =
        R"({ name = "lid", model = "rigid", box = { min = [0.04, 0, 0.17], max = [0.24, 0, 0.25] }, pin = { sphere = { center = [0, 0, 0], radius = 1 } } })";
    const std::string tether =
        "body.disc.mooring={at=[0.14,0,0.1],anchor=[0.14,0,0],stiffness=1e5}";
    // The tether stretches by the buoyancy, less the weight, over its stiffness.
    for (const auto& [model, height] : {std::pair{pool_with(disc(30) + ", " + lid), 0.11},
                                        {pool_with(disc(30), {tether}), 0.1011}}) {
        const StartedSolver simulation = start_simulation(model, engine());
        for (int k = 0; k < 5; ++k) {
            simulation.solver->run_to(0.3 + 0.007 * k);
            EXPECT_NEAR(simulation.solver->centre_of(1).z(), height, 0.002);
        }
    }
}

// Each breaks the surface, and the water on its top runs off over its corners. The light ones then
// rock on a few particles that are each heavier than the whole body.
TEST_P(Substeps, ASmallBodyGainsNoEnergyAtTheSurface) {
    for (const double density : {2, 10, 600}) {
        for (const double left : {0.064, 0.1}) {
            const Model model = model_of(fmt::format(R"(
                simulation = {{ dimensions = 2, spacing = 0.02, duration = 0.6 }}
                fluid = [{{ name = "water", box = {{ min = [0, 0, 0], max = [0.44, 0, 0.14] }} }}]
                wall = [{{ name = "tank", container = true, box = {{ min = [0, 0, 0], max = [0.44, 0, 0.6] }} }}]
                body = [{{ name = "foam", model = "rigid", density = {}, box = {{ min = [{}, 0, 0.06], max = [{}, 0, 0.1] }} }}])",
                                                     density, left, left + 0.1));
            const StartedSolver simulation = start_simulation(model, engine());
            const double first = diagnose(model, model.particles).energy();
            for (int k = 1; k <= 24; ++k) {
                const Particles state = state_at(*simulation.solver, 0.025 * k);
                ASSERT_LT(diagnose(model, state).energy(), 1.005 * first)
                    << density << " kg/m³ at " << left << " m";
            }
        }
    }
}

TEST_P(Substeps, ADropThatStrikesAStiffOrALightBodyLosesNoMomentum) {
    for (const char* kind : {"model = 'elastic', youngs_modulus = 1e7, density = 2000",
                             "model = 'rigid', density = 30"}) {
        const Model model = model_of(fmt::format(R"(
            simulation = {{ spacing = 0.02, duration = 0.1, gravity = [0, 0, 0] }}
            fluid = [{{ name = "drop", sphere = {{ center = [-0.065, 0.01, 0.02], radius = 0.06 }}, velocity = [1, 0, 0] }}]
            body = [{{ name = "target", {}, box = {{ min = [0, -0.04, -0.04], max = [0.04, 0.04, 0.04] }} }}])",
                                                 kind));
        const Vector before = diagnose(model, model.particles).momentum;
        for (const Engine& one : every_strategy_engine()) {
            SCOPED_TRACE(kind + (", " + describe(one)));
            const StartedSolver simulation = start_simulation(model, one);
            const Particles state = state_at(*simulation.solver, 0.04);
            EXPECT_TRUE(simulation.solver->status().substeps > 1 ||
                        !model.numerics.borrowing.bodies.empty());
            EXPECT_GT(simulation.solver->centre_of(1).x(), 0.025);
            EXPECT_LT((diagnose(model, state).momentum - before).norm(), 1e-5 * before.norm());
        }
    }
}

TEST_P(Substeps, TheReferenceTakesTheSameOnes) {
    Model model = pool_with(post(0.04, 2700, 1e7) + ", " + disc(100), {swinging});
    // The reference does not plan in batches, so both are given a step at a time.
    model.numerics.borrowing.first_step = never;
    const auto end_of = [&](Solver& solver) {
        for (int k = 1; k <= 12; ++k) solver.run_to(0.8 * k * model.longest_step());
        EXPECT_EQ(solver.status().steps, 12);
        EXPECT_GT(solver.status().substeps, 6);
        return solver.capture()();
    };
    const Particles exact = end_of(*make_reference_solver(model));
    const Particles found = end_of(*start_simulation(model, engine(Precision::double_)).solver);
    ASSERT_EQ(found.id, exact.id);
    for (std::size_t i = 0; i < exact.size(); ++i)
        ASSERT_LT((found.velocity[i] - exact.velocity[i]).norm(), 1e-6) << i;
}

// It is small enough for Oclgrind.
TEST_P(Substeps, EveryKernelRunsInATinyPool) {
    const Model model =
        pool_with(post(0.04, 2700, 4e6) + ", " + disc(100),
                  {"simulation.spacing=0.04", "fluid.water.box={min=[0,0,0],max=[0.4,0,0.12]}"});
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(1, 2);
    EXPECT_FALSE(simulation.solver->status().fault);
    EXPECT_GT(simulation.solver->status().substeps, 1);
    EXPECT_GT(simulation.solver->centre_of(2).z(), 0.1);
}

TEST_P(Substeps, AStateThatIsSavedWithinABatchGoesOnExactly) {
    const Model model = pool_with(post(0.04, 2700, 1e7) + ", " + disc(100), {swinging});
    const StartedSolver first = start_simulation(model, engine());
    first.solver->run_to(0.06, 37);
    SavedState saved;
    dynamic_cast<Resumable&>(*first.solver).save(saved);
    ASSERT_GT(saved.get_one<std::uint32_t>("clock/batch_substeps"), 1);
    const Particles end = state_at(*first.solver, 0.06);
    const auto resumed = [&] {
        const StartedSolver second = start_simulation(model, engine());
        dynamic_cast<Resumable&>(*second.solver).restore(saved);
        return state_at(*second.solver, 0.06);
    };
    EXPECT_EQ(resumed().velocity, end.velocity);

    // A state of format 1 need not have these.
    for (const char* name :
         {"clock/fluid_peaks", "clock/batch_times", "clock/batch_substeps", "solids/fluid_load",
          "solids/steady_force", "rigid/borrowing", "rigid/touch"})
        ASSERT_EQ(saved.arrays.erase(name), 1) << name;
    const Particles near = resumed();
    for (std::size_t i = 0; i < end.size(); ++i)
        ASSERT_LT((near.position[i] - end.position[i]).norm(), 1e-3);
}

}  // namespace
}  // namespace springtide
