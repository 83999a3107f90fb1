// Lattices, elastic bodies and cloth, on every back end and with every strategy.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <numbers>

#include "engine/io/csv/csv_file.hpp"
#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/model/solids/elements.hpp"
#include "engine/step/probes/probes.hpp"
#include "solvers/elements/element_sets.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

Vector angular_momentum(const Particles& state) {
    Vector total = Vector::Zero();
    for (std::size_t i = 0; i < state.size(); ++i)
        total += state.mass[i] * state.position[i].cross(state.velocity[i]);
    return total;
}

// A swing from rest: half of its depth, and the time between the two passes through that level.
std::pair<double, double> first_swing(const std::vector<double>& heights, double interval) {
    const double half = *std::min_element(heights.begin(), heights.end()) / 2;
    std::vector<double> passes;
    for (std::size_t k = 1; k < heights.size(); ++k) {
        if ((heights[k - 1] < half) != (heights[k] < half))
            passes.push_back(interval *
                             (double(k) - (heights[k] - half) / (heights[k] - heights[k - 1])));
    }
    return {-half, passes.size() == 2 ? passes[0] + passes[1] : NAN};
}

TEST(ElementCells, ShareOneKindAndFormCompactGroups) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.1, duration = 1 }
        body = [
          { name = "block", model = "elastic", box = { min = [0, 0, 0], max = [1.6, 0.8, 0.8] } },
          { name = "sheet", model = "cloth", box = { min = [0, 0, 1], max = [0.4, 0.4, 1.001] } }])");
    const ElementSets<float> sets(model);
    EXPECT_EQ(sets.cells.kinds.size(), 1);
    ASSERT_EQ(sets.cells.points.size(), 16 * 8 * 8);
    EXPECT_EQ(sets.singles.points.size(), model.structure->objects[1].elements);
    // Eight groups of 8 × 4 × 4 cells.
    const Grouping grouping(sets.cells.points.front().data(), sets.cells.points.size(), 8);
    EXPECT_EQ(grouping.corner_runs.size(), 8 * (9 * 5 * 5));
}

class Bodies : public OnTarget {};
RUN_ON(Bodies, backends());

TEST_P(Bodies, AStretchedBarShowsItsModulus) {
    for (const Engine& one : every_strategy_engine()) {
        for (const char* model : {"springs", "elastic", "cloth"}) {
            for (const int dimensions : {2, 3})
                EXPECT_NEAR(bar_modulus_ratio(one, model, dimensions), 1, 0.03)
                    << describe(one) << model << dimensions;
        }
    }
    EXPECT_NEAR(bar_modulus_ratio(engine(), "springs", 3, true), 1, 0.03);
    EXPECT_NEAR(bar_modulus_ratio(engine(), "elastic", 3, true), 1, 0.03);
    EXPECT_NEAR(bar_modulus_ratio(engine(), "elastic", 3, false, 0), 1, 0.03);
    EXPECT_NEAR(bar_modulus_ratio(engine(), "elastic", 3, false, 0.49), 1, 0.03);
}

TEST_P(Bodies, AnElasticBarTwoCellsThickBendsAsBeamTheorySays) {
    for (const int dimensions : {2, 3}) {
        for (const double nu : {0.3, 0.49}) {
            const Model model = model_of(fmt::format(R"(
                simulation = {{ dimensions = {}, spacing = 0.01, duration = 1, gravity = [0, 0, -0.1] }}
                [[body]]
                name = "bar"
                model = "elastic"
                box = {{ min = [0, 0, 0], max = [0.2, 0.02, 0.02] }}
                youngs_modulus = 1e6
                poisson_ratio = {}
                self_contact = false
                pin = {{ box = {{ min = [-1, -1, -1], max = [0, 1, 1] }} }})",
                                                     dimensions, nu));
            const double rigidity = 1e6 / (dimensions == 2 ? 1 - nu * nu : 1) * 0.02 * 0.02 / 12;
            const double half_period =
                std::numbers::pi / 3.516 * 0.2 * 0.2 * std::sqrt(1000 / rigidity);
            const StartedSolver simulation = start_simulation(model, engine());
            simulation.solver->run_to(half_period);
            // Let go from rest, its centre swings to twice the static q L⁴ / 20 EI. Shear, the
            // higher modes and the clamp's hold on the section are each worth a percent or two.
            const double sag = 0.01 - simulation.solver->centre_of(0).z();
            EXPECT_NEAR(sag / 2 / (1000 * 0.1 * std::pow(0.2, 4) / (20 * rigidity)), 1, 0.06)
                << dimensions << "-D, " << nu;
        }
    }
}

TEST_P(Bodies, MomentumAndAngularMomentumSurviveDampingAndCollisions) {
    Model model = model_of(R"(
        simulation = { spacing = 0.05, duration = 1, gravity = [0, 0, 0] }
        body = [
          { name = "a", model = "springs", box = { min = [0, 0, 0], max = [0.1, 0.1, 0.15] }, damping = 20, velocity = [1, 0.1, 0] },
          { name = "b", model = "elastic", box = { min = [0.11, 0.03, 0.06], max = [0.21, 0.13, 0.16] }, damping = 20 },
          { name = "c", model = "cloth", box = { min = [0.23, -0.03, 0], max = [0.231, 0.17, 0.2] }, damping = 20 }])");
    for (std::size_t i = 0; i < model.particles.size(); ++i)
        model.particles.velocity[i] += Vector(2, 0, 0).cross(model.particles.position[i]);
    const Vector momentum = diagnose(model, model.particles).momentum;
    const Vector spin = angular_momentum(model.particles);
    for (const Engine& one : every_strategy_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        const Particles state = state_at(*simulation.solver, 0.1);
        EXPECT_GT(simulation.solver->centre_of(2).x(), 0.24) << "the cloth was not reached";
        // Rounding of a float at each of a thousand steps.
        EXPECT_LT((diagnose(model, state).momentum - momentum).norm(), 1e-5 * momentum.norm())
            << describe(one);
        EXPECT_LT((angular_momentum(state) - spin).norm(), 1e-5 * spin.norm()) << describe(one);
    }
}

TEST_P(Bodies, UndampedEnergyHoldsFor100000Steps) {
    Model model = model_of(R"(
        simulation = { spacing = 0.05, duration = 30, gravity = [0, 0, 0], time_step = 1e-4 }
        body = [{ name = "bar", model = "elastic", box = { min = [-0.075, -0.025, -0.025], max = [0.075, 0.025, 0.025] }, self_contact = false }]
        [[network]]
        name = "frame"
        points = [[0.1, 0, 0], [0, 0.1, 0], [0, 0, 0.1], [-0.06, -0.06, -0.06]]
        springs = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]]
        mass = [0.01, 0.02, 0.03, 0.02]
        stiffness = 50)");
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        const Vector& at = model.particles.position[i];
        model.particles.velocity[i] =
            Vector(5 * at.x(), 2 * at.z(), 40 * at.x() * at.x() - 2 * at.y());
    }
    const double start = diagnose(model, model.particles).energy();
    for (const Engine& one : every_strategy_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        for (int k = 1; k <= 20; ++k)
            ASSERT_NEAR(diagnose(model, state_at(*simulation.solver, 0.5 * k)).energy() / start, 1,
                        1e-3)
                << describe(one);
        EXPECT_GE(simulation.solver->status().steps, 100'000U);
    }
}

TEST_P(Bodies, AnElasticBodyRecoversFromInversion) {
    for (const int dimensions : {2, 3}) {
        for (const double poisson_ratio : {0.0, 0.3, 0.49}) {
            Model model = model_of(fmt::format(R"(
                simulation = {{ dimensions = {}, spacing = 0.05, duration = 1, gravity = [0, 0, 0] }}
                body = [{{ name = "cube", model = "elastic", box = {{ min = [0, 0, 0], max = [0.1, 0.1, 0.1] }}, poisson_ratio = {}, damping = 150 }}])",
                                               dimensions, poisson_ratio));
            for (Vector& point : model.particles.position) point.z() *= -0.3;
            const double crushed = strain_energy(model, model.particles);
            const Particles state = state_at(*start_simulation(model, engine()).solver, 0.25);
            EXPECT_LT(strain_energy(model, state), 1e-3 * crushed)
                << dimensions << "-D, " << poisson_ratio;
        }
    }
}

TEST_P(Bodies, AWideStripOfClothSagsAsAPlateOfItsThickness) {
    for (const int dimensions : {2, 3}) {
        // Two rows of pins clamp it half-way between them.
        const Model model = model_of(fmt::format(R"(
            simulation = {{ dimensions = {}, spacing = 0.005, duration = 1, gravity = [0, 0, -0.1] }}
            [[body]]
            name = "strip"
            model = "cloth"
            box = {{ min = [-0.0025, 0, 0], max = [0.0975, 0.3, 0.01] }}
            youngs_modulus = 1e5
            poisson_ratio = 0
            self_contact = false
            pin = {{ box = {{ min = [-1, -1, -1], max = [0.0025, 1, 1] }} }}
            [probes]
            tip = {{ kind = "position", of = "strip", at = [0.0975, 0.15, 0.005] }})",
                                                 dimensions));
        const StartedSolver simulation = start_simulation(model, engine());
        Probes probes(model, *simulation.solver);
        double lowest = 0;
        for (int k = 1; k <= 40; ++k) {
            simulation.solver->run_to(0.01 * k);
            lowest = std::min(lowest, probes.read()[2] - 0.005);
        }
        // Let go from rest, it swings to twice the static q L⁴ / 8 D, give or take the higher
        // modes.
        EXPECT_NEAR(-lowest / 2 / (10 * 0.1 * std::pow(0.0975, 4) / (8 * 1e5 * 1e-6 / 12)), 1, 0.05)
            << dimensions;
    }
}

TEST_P(Bodies, TheCantileverFollowsTurekAndHron) {
    const char* folder = std::getenv("SPRINGTIDE_TEST_DATA");
    if (folder == nullptr) GTEST_SKIP() << "SPRINGTIDE_TEST_DATA is not set";
    const CsvFile table(std::filesystem::path(folder) / "experiments/turek_csm3.csv");
    std::vector<double> measured = table.read({table.column("uz")}).values[0];
    measured.resize(145);
    const auto [amplitude, period] = first_swing(measured, 0.005);

    const Model model = shipped_model("cantilever.toml", {"simulation.spacing=0.004"});
    for (const Engine& one : every_strategy_engine()) {
        const StartedSolver simulation = start_simulation(model, one);
        Probes probes(model, *simulation.solver);
        std::vector<double> heights;
        while (heights.size() < measured.size()) {
            simulation.solver->run_to(0.005 * double(heights.size()));
            heights.push_back(probes.read()[2]);
        }
        EXPECT_NEAR(first_swing(heights, 0.005).first / amplitude, 1, 0.03) << describe(one);
        EXPECT_NEAR(period / first_swing(heights, 0.005).second, 1, 0.03) << describe(one);
    }
}

TEST_P(Bodies, AMillionMetresFromTheOriginChangesNothing) {
    const auto fall = [](double x) {
        const Model model = model_of(fmt::format(R"(
            simulation = {{ spacing = 0.0625, duration = 1 }}
            body = [{{ name = "a", model = "elastic", box = {{ min = [{0}, 0, 0], max = [{1}, 0.125, 0.125] }}, velocity = [0.5, 0, -1], friction = 0.5 }}]
            wall = [{{ name = "floor", box = {{ min = [{2}, -1, -1], max = [{3}, 1, 0] }} }}])",
                                                 x, x + 0.125, x - 1, x + 1));
        return state_at(*start_simulation(model, engine()).solver, 0.02).velocity;
    };
    const std::vector<Vector> near = fall(0);
    const std::vector<Vector> far = fall(1e6);
    ASSERT_EQ(near.size(), far.size());
    for (std::size_t i = 0; i < near.size(); ++i) EXPECT_LT((near[i] - far[i]).norm(), 1e-4);
}

}  // namespace
}  // namespace springtide
