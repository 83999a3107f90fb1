// Networks of springs, on every back end and with every strategy.
#include <fmt/format.h>

#include <numbers>
#include <random>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"
#include "engine/step/particle_store.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "solvers/springs/renumbering.hpp"
#include "solvers/springs/spring_set.hpp"
#include "studies/validate/agreement.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

Model network_of(const std::string& keys, const std::string& simulation = "gravity = [0, 0, 0]") {
    return model_of(fmt::format("[simulation]\nduration = 1\n{}\n[[network]]\nname = 'net'\n{}",
                                simulation, keys));
}

Model network_of(NetworkDefinition network) {
    SceneDefinition scene;
    scene.simulation.duration = 1;
    scene.simulation.gravity.setZero();
    scene.networks.push_back(std::move(network));
    return build_model(scene);
}

// One point at the centre of a cloud, with a spring to each of the others.
NetworkDefinition star(std::uint32_t springs) {
    std::mt19937 generator(3);
    std::uniform_real_distribution<double> anywhere(-1, 1);
    NetworkDefinition network;
    network.points = {Vector::Zero()};
    for (std::uint32_t k = 1; k <= springs; ++k) {
        network.points.emplace_back(anywhere(generator), anywhere(generator), anywhere(generator));
        network.springs.push_back({k % 2 * k, (k + 1) % 2 * k});
    }
    network.rest_length = {0.5};
    network.damping = {0.01};
    return network;
}

class Networks : public OnTarget {};
RUN_ON(Networks, backends());

TEST_P(Networks, TwoMassesHaveTheExactPeriod) {
    const Model model = shipped_model("two_masses.toml");
    for (const Engine& one : every_strategy_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        std::vector<double> places;
        for (int k = 0; k < 110; ++k) {
            simulation.solver->run_to(0.01 * k);
            places.push_back(simulation.solver->position_of(0).x());
        }
        EXPECT_NEAR(period_of(places, 0.01) / (2 * std::numbers::pi * std::sqrt(3.0 / 400)), 1,
                    1e-3)
            << describe(one);
        expect_all_hold({check_spring_period(one)});
    }
}

TEST_P(Networks, OnePointWith100000SpringsAgreesWithTheReference) {
    static const RateComparison comparison = [] {
        Model model = network_of(star(100'000));
        stir(model);
        return RateComparison(model);
    }();
    for (const Engine& one : every_engine()) {
        SCOPED_TRACE(describe(one));
        expect_all_hold(comparison.check(one));
        expect_all_hold(comparison.check(one.with(PointLayout::arrays)));
        expect_all_hold(comparison.check(one.with(PointLayout::records)));
    }
}

// A sheet whose points are listed in random order, with a hub. Some springs are longer than an
// offset can be, so the kernels read the points' cells by their own numbers.
TEST_P(Networks, ForcesAgreeWhenThePointsAreRenumbered) {
    constexpr std::uint32_t side = 130;
    std::vector<std::uint32_t> numbers(std::size_t{side} * side);
    std::iota(numbers.begin(), numbers.end(), 0U);
    std::ranges::shuffle(numbers, std::mt19937(3));
    NetworkDefinition sheet;
    sheet.damping = {0.1};
    sheet.points.resize(numbers.size());
    for (std::uint32_t k = 0; k < numbers.size(); ++k) {
        const std::uint32_t row = k / side;
        sheet.points[numbers[k]] = {0.01 * (k % side), 0.01 * row, 0};
        if (k % side > 0) sheet.springs.push_back({numbers[k], numbers[k - 1]});
        if (k >= side) sheet.springs.push_back({numbers[k], numbers[k - side]});
        if (k % 150 == 7) sheet.springs.push_back({numbers[k], numbers[0]});
    }
    Model model = network_of(sheet);
    const Renumbering renumbering = renumber_for_locality(*engine().device(), model.structure->rest,
                                                          model.structure->springs.list);
    EXPECT_EQ(renumbering.points.size(), numbers.size());
    stir(model);
    const RateComparison comparison(model);
    for (const Engine& one : every_engine()) {
        SCOPED_TRACE(describe(one));
        expect_all_hold(comparison.check(one));
    }

    // No numbering helps springs that ignore distance.
    std::ranges::shuffle(sheet.points, std::mt19937(4));
    model = network_of(sheet);
    EXPECT_THAT(renumber_for_locality(*engine().device(), model.structure->rest,
                                      model.structure->springs.list)
                    .points,
                testing::IsEmpty());
}

TEST_P(Networks, ForcesAgreeWhenTheCacheHoldsAQuarterOfThePoints) {
    Model model = network_of(
        "hubs = { points = 2000, links = 20, box = { min = [0, 0, 0], max = [1, 1, 1] } }\n"
        "mass = 1\nstiffness = 1\ndamping = 0.1");
    stir(model);
    std::vector<std::size_t> rows(2000);
    std::iota(rows.begin(), rows.end(), 0);
    const std::vector<Rates> exact = reference_rates(model, rows);
    for (const Engine& one : every_strategy_engine()) {
        ParticleStore<float> store(*one.device(), grid_for(model), 0, rows.size());
        SolidPoints<float>& points = store.solids;
        points.load(model, store.layout, model.particles);
        points.forces.use(one.options().accumulate.value(), {.force = 100, .terms = 200});
        Buffer<kernels::Source<float>::Clock> clock(*one.device(), 1);
        clock.clear();
        SpringSet<float> springs(store.kernels, store.grid(), store.layout.units_per_metre(),
                                 rows.size(), model.structure->springs,
                                 {.scatter = points.forces.scatters(),
                                  .layout = PointLayout::records,
                                  .cache_bytes = 17000});
        const auto times = one.device()->profile([&] {
            springs.add_forces({points.positions, points.motions, points.homes}, clock,
                               points.forces);
        });
        EXPECT_EQ(times.at("interleave_points").launches, 4U);
        points.forces.settle(clock, points.tags);
        const auto sums = points.forces.sums.download();
        for (const std::size_t row : rows)
            ASSERT_LT((to_vector(sums[row]) - exact[row].force).norm(),
                      1e-4 * exact[row].force.norm())
                << describe(one);
    }
}

TEST_P(Networks, EverySpringMayHaveItsOwnMaterial) {
    // Too many materials to fit in the spare bits of a link.
    NetworkDefinition network = star(70'000);
    network.stiffness.resize(network.springs.size());
    std::iota(network.stiffness.begin(), network.stiffness.end(), 1);
    const RateComparison comparison(network_of(network));
    for (const Engine& one : every_strategy_engine()) expect_all_hold(comparison.check(one));
}

TEST_P(Networks, CoincidentEndsAndLonePointsAreHarmless) {
    const Model model = network_of(R"(points = [[1, 2, 3], [1, 2, 3], [5, 5, 5]]
                                      springs = [[0, 1]]
                                      mass = 2
                                      stiffness = 10
                                      rest_length = 0.5
                                      damping = 1)",
                                   "gravity = [0, 0, -10]");
    for (const Engine& one : every_strategy_engine()) {
        const Particles state = state_at(*start_simulation(model, one).solver, 1);
        ASSERT_EQ(state.size(), 3U);
        for (std::size_t i = 0; i < 3; ++i)
            EXPECT_LT((state.position[i] - model.particles.position[i] - Vector(0, 0, -5)).norm(),
                      1e-4)
                << describe(one);
    }
    const Model alone = network_of("points = [[0, 0, 0]]\nmass = 1", "gravity = [0, 0, -10]");
    EXPECT_NEAR(state_at(*start_simulation(alone, engine()).solver, 1).position[0].z(), -5, 1e-4);
}

TEST_P(Networks, AWeightHangsFromAPinAtItsStaticStretch) {
    // It stretches to a hundred times its length, beyond what wrapping fixed-point units can
    // measure.
    const Model model = network_of(R"(points = [[0, 0, 0], [0, 0, -0.01], [0, 0, -0.02]]
                                      springs = [[0, 1], [1, 2]]
                                      mass = [1, 0.5, 1.5]
                                      stiffness = [10, 100]
                                      damping = 9
                                      pinned = [0])",
                                   "gravity = [0, 0, -10]");
    ASSERT_TRUE(model.numerics.solid.far_springs);
    for (const Engine& one : every_strategy_engine()) {
        const Particles state = state_at(*start_simulation(model, one).solver, 6);
        EXPECT_LT(state.position[0].norm(), 1e-8);
        EXPECT_NEAR(state.position[1].z(), -2.01, 1e-3) << describe(one);
        EXPECT_NEAR(state.position[2].z(), -2.17, 1e-3) << describe(one);
    }
}

TEST_P(Networks, ASpringBreaksAtItsStrainAndStaysBroken) {
    // Each pair parts with 1 J. The first spring gives way after 0.5 J, and the second holds.
    const Model model = network_of(R"(points = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]
                                      velocity = [[-1, 0, 0], [1, 0, 0], [-1, 0, 0], [1, 0, 0]]
                                      springs = [[0, 1], [2, 3]]
                                      mass = 1
                                      stiffness = 100
                                      breaking_strain = [0.1, 0.15])",
                                   "gravity = [0, 0, 0]\ntime_step = 2e-4");
    for (const Engine& one : every_strategy_engine()) {
        const Particles state = state_at(*start_simulation(model, one).solver, 0.3);
        EXPECT_THAT(state.broken_springs, testing::ElementsAre(0)) << describe(one);
        EXPECT_NEAR(state.velocity[1].x(), std::sqrt(0.5), 2e-3);
        EXPECT_NEAR(diagnose(model, state).energy(), 1.5, 3e-3);
    }
}

TEST_P(Networks, ChoosingAStrategyBreaksNothing) {
    const Model model = network_of(
        "hubs = { points = 200, links = 3, box = { min = [0, 0, 0], max = [1, 1, 1] } }\n"
        "mass = 1\nstiffness = 1\nbreaking_strain = 1e-3");
    SolverOptions options = engine().options();
    options.accumulate.reset();
    const Engine automatic(options);
    const Particles state = state_at(*start_simulation(model, automatic).solver, 0.1);
    EXPECT_THAT(state.broken_springs, testing::IsEmpty());
    EXPECT_LT((state.position[7] - model.particles.position[7]).norm(), 1e-6);
}

TEST_P(Networks, PointsAreLostOnlyFromADomainThatTheSceneGives) {
    const std::string keys =
        "points = [[0, 0, 0], [0, 0, -0.5]]\nsprings = [[0, 1]]\nmass = 1\nstiffness = 1\npinned = "
        "[0]";
    EXPECT_EQ(state_at(*start_simulation(network_of(keys, ""), engine()).solver, 1).size(), 2U);
    const Model fenced = network_of(keys, "domain = { min = [-1, -1, -1], max = [1, 1, 1] }");
    const StartedSolver simulation = start_simulation(fenced, engine());
    const Particles state = state_at(*simulation.solver, 1);
    EXPECT_THAT(state.id, testing::ElementsAre(0));
    EXPECT_EQ(simulation.solver->status().particles, 1U);
    EXPECT_EQ(simulation.solver->rates()[0].force, Vector::Zero());
    EXPECT_EQ(diagnose(fenced, state).elastic_energy, 0);
}

TEST_P(Networks, AFixedPointOverflowStopsTheRunAndSaysSo) {
    Model model = shipped_model("two_masses.toml");
    model.numerics.solid.largest_force = 1;
    const Engine fixed = engine().with(Accumulate::fixed);
    const StartedSolver simulation = start_simulation(model, fixed);
    const SolverStatus& status = simulation.solver->status();
    ASSERT_TRUE(status.fault);
    EXPECT_THAT(explain_fault(model, status, simulation.solver->capture()()),
                testing::AllOf(testing::HasSubstr("overflows the fixed-point sum"),
                               testing::HasSubstr("of \"pair\"")));
}

TEST_P(Networks, TooLongAStepIsReportedWithTheStableOne) {
    const Model model = shipped_model("two_masses.toml", {"simulation.time_step=0.3"});
    EXPECT_THAT(model.warnings, testing::ElementsAre(testing::HasSubstr("above the stable")));
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(30);
    ASSERT_TRUE(simulation.solver->status().fault);
    EXPECT_THAT(explain_fault(model, simulation.solver->status(), simulation.solver->capture()()),
                testing::HasSubstr("remove it"));
}

}  // namespace
}  // namespace springtide
