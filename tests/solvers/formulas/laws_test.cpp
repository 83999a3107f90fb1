// Springs whose tension is an expression, on every back end and with every strategy.
#include <numbers>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/validate/agreement.hpp"
#include "tests/solvers/formulas/support.hpp"

namespace springtide {
namespace {

// One law serves every test, since OpenCL takes seconds to build a kernel. A network of linear
// springs comes first, so that the law's points and springs do not count from 0.
Model under_law(const std::string& keys, const std::vector<std::string>& overrides) {
    return model_of(R"(
[simulation]
duration = 4
gravity = [0, 0, 0]
[parameters]
cubic = 0
rope = 0
friction = 0
longest = 1e6
[[network]]
name = "plain"
points = [[5, 0, 0], [5, 0, 1]]
springs = [[0, 1]]
mass = 1
stiffness = 1e-3
[[network]]
name = "net"
tension = '''stiffness * stretch + damping * rate + cubic * stretch^3 + rope * max(0, stretch - 0.5)
    + friction * tanh(rate / 1e-6) + 0 * sqrt(longest - length)'''
)" + keys,
                    overrides);
}

constexpr const char* one_spring = R"(
points = [[0, 0, 0], [1, 0, 0]]
springs = [[0, 1]]
velocity = [1, 0, 0]
pinned = [0]
mass = 2
stiffness = 0
)";

constexpr const char* hubs = R"(
hubs = { points = 1500, links = 6, box = { min = [0, 0, 0], max = [1, 1, 1] } }
mass = 1
stiffness = 50
damping = 0.2
)";

class Laws : public OnTarget {};
RUN_ON(Laws, backends());

// It starts where it has no stiffness at all. The period is 4 K(1 / √2) / (amplitude √(k / m)).
TEST_P(Laws, ACubicSpringHasTheExactPeriodAndKeepsItsEnergy) {
    const Model model = under_law(one_spring, {"parameters.cubic=4e4"});
    const double amplitude = 0.1;  // k a⁴ / 4 = m v² / 2
    const double period = 4 * 1.8540746773013719 / (amplitude * std::sqrt(4e4 / 2));
    with_reference(model, every_strategy_engine(), [&](Solver& solver) {
        const Particles turning = state_at(solver, period / 4);
        EXPECT_NEAR(turning.position[3].x(), 1 + amplitude, 1e-3 * amplitude);
        EXPECT_NEAR(diagnose(model, turning).elastic_energy, 1, 4e-3);
        EXPECT_NEAR(state_at(solver, 2 * period).position[3].x(), 1, 1e-3 * 2 * period);
    });
}

TEST_P(Laws, TheStepIsShortBeforeASlackRopeIsTaut) {
    const Model model = under_law(one_spring, {"parameters.rope=1e7"});
    with_reference(model, {engine()}, [&](Solver& solver) {
        EXPECT_NEAR(state_at(solver, 1).velocity[3].x(), -1, 1e-3);
        EXPECT_LT(solver.status().steps, 5000U);
    });
}

// Its slope at rest is a million times its force, and must not bring the run to a crawl.
TEST_P(Laws, DryFrictionStopsAMassWhereItShould) {
    const Model model = under_law(one_spring, {"parameters.friction=4"});
    with_reference(model, {engine()}, [&](Solver& solver) {
        EXPECT_NEAR(state_at(solver, 1).position[3].x(), 1.25, 1e-2);
        EXPECT_LT(solver.status().steps, 5000U);
    });
}

TEST_P(Laws, HubsAgreeWithTheReference) {
    static const RateComparison comparison = [] {
        Model model = under_law(hubs, {"parameters.cubic=1e4"});
        stir(model);
        return RateComparison(model);
    }();
    for (const Engine& one : every_engine()) {
        SCOPED_TRACE(describe(one));
        expect_all_hold(comparison.check(one));
    }
}

TEST_P(Laws, TheLinearLawMovesAndBreaksAsTheBuiltInOneDoes) {
    const Model written = under_law(R"(
points = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 1]]
springs = [[0, 1], [2, 1], [2, 3], [3, 0]]
velocity = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 6, 0]]
mass = [1, 2, 3, 4]
stiffness = [100, 200, 30, 40]
damping = [1, 2, 0, 1]
breaking_strain = 0.4)",
                                    {"simulation.time_step=1e-3"});
    SceneDefinition scene = written.scene;
    scene.networks[1].tension.reset();
    const Model linear = build_model(scene);
    const Particles exact = state_at(*make_reference_solver(linear), 0.5);
    ASSERT_THAT(exact.broken_springs, testing::ElementsAre(3, 4));
    with_reference(written, every_engine(), [&](Solver& solver) {
        const Particles state = state_at(solver, 0.5);
        EXPECT_EQ(state.broken_springs, exact.broken_springs);
        for (std::size_t i = 0; i < state.size(); ++i)
            EXPECT_LT((state.position[i] - exact.position[i]).norm(), 1e-4);
        EXPECT_NEAR(diagnose(written, state).energy(), diagnose(linear, exact).energy(), 1e-2);
    });
}

TEST_P(Laws, ATensionThatIsNotFiniteStopsTheRunAndIsNamed) {
    const Model model = under_law(one_spring, {"parameters.longest=1.5"});
    with_reference(model, every_strategy_engine(), [&](Solver& solver) {
        solver.run_to(1);
        ASSERT_TRUE(solver.status().fault);
        EXPECT_THAT(explain_fault(model, solver.status(), solver.capture()()),
                    testing::HasSubstr("at test.toml:18:11, has no finite value for length = 1.5"));
    });
}

}  // namespace
}  // namespace springtide
