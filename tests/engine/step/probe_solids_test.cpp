// Probes on, in and beside walls and bodies.
#include <fmt/format.h>

#include "engine/step/probes/probes.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class ProbeAtSolid : public OnTarget {
  protected:
    static std::vector<double> readings(const Model& model, Solver& solver, double time) {
        Probes probes(model, solver);
        solver.run_to(time);
        return probes.read();
    }
    static std::vector<double> readings(const Model& model, double time) {
        return readings(model, *start_simulation(model, engine()).solver, time);
    }
};
RUN_ON(ProbeAtSolid, backends());

std::string in_dimensions(int dimensions) {
    return fmt::format("simulation.dimensions={}", dimensions);
}

TEST_P(ProbeAtSolid, AGaugeCountsWhatIsUnderWaterAndNotWhatFloats) {
    const char* const scene = R"(
        simulation = { spacing = 0.02, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [1.2, 0.2, 0.3] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [1.2, 0.2, 0.5] }, container = true },
                { name = "later", box = { min = [0.1, 0, 0], max = [0.3, 0.2, 0.16] }, motion = { velocity = [0.1, 0, 0], start = 0.5 } }]
        body = [{ name = "sunk", model = "elastic", youngs_modulus = 1e6, box = { min = [0.5, 0, 0], max = [0.7, 0.2, 0.16] } },
                { name = "raft", model = "rigid", density = 500, box = { min = [0.9, 0, 0.22], max = [1.1, 0.2, 0.38] } }]
        [probes]
        later = { kind = "height", at = [0.2, 0.1, 0] }
        sunk = { kind = "height", at = [0.6, 0.1, 0] }
        raft = { kind = "height", at = [1, 0.1, 0] }
        beside = { kind = "height", at = [0.9, 0.1, 0] })";
    for (const int dimensions : {2, 3})
        EXPECT_THAT(readings(model_of(scene, {in_dimensions(dimensions)}), 0),
                    Pointwise(DoubleNear(0.02 / 4), {0.3, 0.3, 0.22, 0.3}));
}

TEST_P(ProbeAtSolid, AGaugeFollowsABodyThatDriftsPastIt) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.02, duration = 1, gravity = [0, 0, 0] }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.8, 0, 0.3] }, velocity = [1, 0, 0] }]
        body = [{ name = "raft", model = "rigid", box = { min = [0.2, 0, 0.2], max = [0.4, 0, 0.4] }, velocity = [1, 0, 0] }]
        [probes]
        left = { kind = "height", at = [0.3, 0, -0.06] }
        reached = { kind = "height", at = [0.5, 0, -0.06] })");
    EXPECT_THAT(readings(model, 0.2), Pointwise(DoubleNear(0.02 / 4), {0.3, 0.2}));
}

TEST_P(ProbeAtSolid, AGaugeCountsTheWaterInSprayAndNotItsAir) {
    Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 1, gravity = [0, 0, 0] }
        fluid = [{ name = "spray", box = { min = [0, 0, 0.1], max = [0.4, 0, 0.4] } },
                 { name = "sheet", box = { min = [0.6, 0, 0.1], max = [0.8, 0, 0.13] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.8, 0, 0.5] }, container = true }]
        [probes]
        spray = { kind = "height", at = [0.2, 0, 0] }
        sheet = { kind = "height", at = [0.7, 0, 0] })");
    // Every other particle of the spray goes, as on a chessboard.
    const Particles all = std::exchange(model.particles, {});
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (all.object[i] == 1 || std::lround(all.position[i].sum() / 0.01) % 2 == 0)
            model.particles.append(all, i);
    }
    EXPECT_THAT(readings(model, 0), Pointwise(DoubleNear(0.01 / 2), {0.15, 0.03}));
}

TEST_P(ProbeAtSolid, APointReadsItsOwnSideOfAThinWallOrBody) {
    const char* const pools = R"(
        simulation = { spacing = 0.02, duration = 1 }
        fluid = [{ name = "deep", box = { min = [0, 0, 0], max = [0.2, 0.2, 0.6] } },
                 { name = "shallow", box = { min = [0.24, 0, 0], max = [0.44, 0.2, 0.2] } }]
        [probes]
        deep = { kind = "pressure", at = [0.218, 0.1, 0.1] }
        shallow = { kind = "pressure", at = [0.222, 0.1, 0.1] }
        foot = { kind = "pressure", at = [0.24, 0.1, 0] }
        [[wall]]
        name = "tank"
        box = { min = [0, 0, 0], max = [0.44, 0.2, 0.7] }
        container = true
        )";
    for (const char* const dam : {R"([[wall]]
                                     name = "dam"
                                     box = { min = [0.218, 0, 0], max = [0.222, 0.2, 0.7] })",
                                  R"([[body]]
                                     name = "dam"
                                     model = "rigid"
                                     box = { min = [0.2, 0, 0], max = [0.24, 0.2, 0.7] })"}) {
        for (const int dimensions : {2, 3}) {
            const Model model = model_of(std::string(pools) + dam, {in_dimensions(dimensions)});
            const std::vector<double> found = readings(model, 0);
            EXPECT_THAT(found, Pointwise(DoubleNear(5), {9810 * 0.5, 9810 * 0.1, 9810 * 0.2}))
                << dam << dimensions;
            if (dimensions == 3) continue;
            EXPECT_THAT(readings(model, *make_reference_solver(model), 0),
                        Pointwise(DoubleNear(0.1), found));
        }
    }
}

// A lift that speeds up at g / 2 holds still water at one and a half times its weight.
TEST_P(ProbeAtSolid, APointOnAMovingWallGoesWithItAndFeelsItsAcceleration) {
    Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.02, duration = 0.3 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.2, 0, 0.2] } }]
        probes.floor = { kind = "pressure", at = [0.1, 0, 0] }
        [[wall]]
        name = "lift"
        box = { min = [0, 0, 0], max = [0.2, 0, 0.3] }
        container = true
        motion = { displacement = "[0, 0, 9.81 / 4 * t^2]" })");
    Particles& water = model.particles;
    for (std::size_t i = 0; i < water.size(); ++i)
        water.compress(i, model.numerics.compression_at(model.pressure_of(water, i) / 2));
    const double exact = 1.5 * 9810 * 0.2;
    // Without the acceleration, the extrapolation would be 3% short.
    EXPECT_NEAR(readings(model, 0)[0], exact, 0.005 * exact);
    EXPECT_NEAR(readings(model, *make_reference_solver(model), 0)[0], exact, 0.005 * exact);
    EXPECT_NEAR(readings(model, 0.3)[0], exact, 0.05 * exact);
}

TEST_P(ProbeAtSolid, APointOnABodyGoesWithIt) {
    for (const char* const kind : {"rigid", "elastic"}) {
        const Model model = model_of(R"(
            simulation = { dimensions = 2, spacing = 0.02, duration = 1, periodic = ["x"], domain = { min = [0, 0, -0.1], max = [0.6, 0, 0.5] } }
            fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.6, 0, 0.3] }, velocity = [1, 0, 0] }]
            wall = [{ name = "bed", box = { min = [0, 0, -0.08], max = [0.6, 0, 0] }, slip = true }]
            body = [{ name = "raft", density = 500, box = { min = [0.1, 0, 0.2], max = [0.4, 0, 0.4] }, velocity = [1, 0, 0] }]
            probes.stern = { kind = "pressure", at = [0.1, 0, 0.22] })",
                                     {fmt::format("body.raft.model=\"{}\"", kind)});
        const StartedSolver simulation = start_simulation(model, engine());
        Probes probes(model, *simulation.solver);
        double mean = 0;
        for (int k = 1; k <= 50; ++k) {
            simulation.solver->run_to(0.004 * k);
            mean += probes.read()[0] / 50;
        }
        EXPECT_NEAR(mean, 9810 * 0.08, 9810 * 0.02 / 2) << kind;
    }
}

// The readings of force probes on all walls, at the start.
class LoadOnWall : public ProbeAtSolid {
  protected:
    static std::vector<Vector> loads(Model model) {
        for (std::size_t wall = 0; wall < model.solids.size(); ++wall)
            model.scene.probes.push_back({"", "load", ProbeKind::force, {0, 0, 0}, wall, {}});
        const StartedSolver simulation = start_simulation(model, engine());
        const std::vector<double> values = Probes(model, *simulation.solver).read();
        std::vector<Vector> found;
        Vector excess = Vector::Zero();
        for (std::size_t wall = 0; wall < model.solids.size(); ++wall) {
            found.emplace_back(&values[3 * wall]);
            excess += found.back() - simulation.solver->force_on(wall);
        }
        EXPECT_LT(excess.norm(), 1e-9) << "The loads must add up to the momentum that is taken.";
        return found;
    }
};
RUN_ON(LoadOnWall, backends());

TEST_P(LoadOnWall, AWallBesideABedBearsTheThrustAndNoWeight) {
    const char* const scene = R"(
        simulation = { spacing = 0.02, duration = 1, periodic = ["y"], domain = { min = [-0.1, 0, -0.1], max = [0.5, 0.2, 0.5] } }
        fluid = [{ name = "water", box = { min = [0, 0, 0.1], max = [0.3, 0.2, 0.3] } }]
        wall = [{ name = "shore", box = { min = [-0.1, 0, 0], max = [0, 0.2, 0.4] } },
                { name = "bed", box = { min = [0, 0, 0], max = [0.16, 0.2, 0.1] } },
                { name = "apron", box = { min = [0.16, 0, 0], max = [0.3, 0.2, 0.1] } },
                { name = "seawall", box = { min = [0.3, 0, 0], max = [0.4, 0.2, 0.4] } }])";
    for (const int dimensions : {2, 3}) {
        const double width = dimensions == 2 ? 1 : 0.2;
        const double thrust = 9810 * 0.2 * 0.2 / 2 * width;
        const std::vector<Vector> found = loads(model_of(scene, {in_dimensions(dimensions)}));
        EXPECT_LT((found[3] - Vector(thrust, 0, 0)).norm(), 0.015 * thrust) << found[3];
        EXPECT_LT((found[2] - Vector(0, 0, -9810 * 0.2 * 0.14 * width)).norm(), 0.015 * thrust)
            << found[2];
    }
}

TEST_P(LoadOnWall, AWallOnAFloorBearsThePressureOnItsExposedFaces) {
    const char* const scene = R"(
        simulation = { spacing = 0.02, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.4, 0.4, 0.3] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.7, 0.4, 0.4] }, container = true },
                { name = "dam", box = { min = [0.4, 0, 0], max = [0.5, 0.4, 0.4] } },
                { name = "step", box = { min = [0, 0.12, 0], max = [0.16, 0.28, 0.12] } }])";
    for (const int dimensions : {2, 3}) {
        const std::vector<Vector> found = loads(model_of(scene, {in_dimensions(dimensions)}));
        const double thrust = 9810 * 0.3 * 0.3 / 2 * (dimensions == 2 ? 1 : 0.4);
        EXPECT_LT((found[1] - Vector(thrust, 0, 0)).norm(), 0.015 * thrust) << found[1];
        const Vector on_step =
            -9810 * (dimensions == 2 ? 1 : 0.16) * Vector(0.24 * 0.12, 0, 0.18 * 0.16);
        EXPECT_LT((found[2] - on_step).norm(), 0.02 * on_step.norm()) << found[2];
    }
}

TEST(Warning, AnInletInAFloorIsHeldAndOneInTheAirIsNot) {
    const std::string inlet = R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 1 }
        inlet = [{ name = "feed", box = { min = [0.1, 0, 0], max = [0.2, 0, 0] }, velocity = [0, 0, 0.2] }]
        )";
    EXPECT_THAT(model_of(inlet + R"(
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.3, 0, 0.4] }, container = true }])")
                    .warnings,
                testing::IsEmpty());
    EXPECT_THAT(model_of(inlet).warnings,
                testing::ElementsAre(testing::HasSubstr("nothing to hold it")));
}

}  // namespace
}  // namespace springtide
