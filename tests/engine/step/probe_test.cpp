#include <numeric>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/step/probes/probes.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class Probe : public OnTarget {
  protected:
    static std::vector<double> read_at(const Model& model, double time) {
        const StartedSolver simulation = start_simulation(model, engine());
        Probes probes(model, *simulation.solver);
        simulation.solver->run_to(time);
        return probes.read();
    }
};
RUN_ON(Probe, backends());

// The spacing divides none of the lengths.
const char* const pond = R"(
    simulation = { dimensions = 2, spacing = 0.0123, duration = 1 }
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.6, 0, 0.4] } }]
    wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.6, 0, 0.6] }, container = true },
            { name = "buoy", sphere = { center = [0.3, 0, 0.2], radius = 0.1 } }])";

TEST_P(Probe, HeightIsTheWaterLevelEvenBesideAWallOrOverABody) {
    const Model model = model_of(
        pond,
        {R"(probes.a={kind="height",at=[0.1,0,0]})", R"(probes.b={kind="height",at=[0,0,0]})",
         R"(probes.c={kind="height",at=[0.3,0,0]})", R"(probes.d={kind="height",at=[0.1,0,0.3]})",
         R"(probes.e={kind="height",at=[0.1,0,0.5]})"});
    EXPECT_THAT(read_at(model, 0),
                testing::Pointwise(testing::DoubleNear(0.0123 / 4), {0.4, 0.4, 0.4, 0.1, 0.0}));
}

TEST_P(Probe, PressureIsHydrostaticInTheWaterAndOnWallsAndZeroInTheAir) {
    const Model model = model_of(pond, {R"(probes.a={kind="pressure",at=[0.1,0,0.25]})",
                                        R"(probes.b={kind="pressure",at=[0,0,0]})",
                                        R"(probes.c={kind="pressure",at=[0.3,0,0.3]})",
                                        R"(probes.d={kind="pressure",at=[0.3,0,0.5]})"});
    // The weight of compressed water is up to 0.5% more than 9810 N/m³.
    EXPECT_THAT(read_at(model, 0), testing::Pointwise(testing::DoubleNear(0.005 * 9810 * 0.4),
                                                      {9810 * 0.15, 9810 * 0.4, 9810 * 0.1, 0.0}));
}

TEST_P(Probe, TheForcesOnTheWallsAreBuoyancyAndWeight) {
    const Model model = model_of(pond, {R"(probes.buoy={kind="force",of="buoy"})",
                                        R"(probes.tank={kind="force",of="tank"})"});
    const StartedSolver simulation = start_simulation(model, engine());
    Probes probes(model, *simulation.solver);
    Eigen::Matrix<double, 6, 1> mean = Eigen::Matrix<double, 6, 1>::Zero();
    for (int k = 1; k <= 100; ++k) {  // Sound sloshes to and fro at first.
        simulation.solver->run_to(0.3 + 0.003 * k);
        mean += Eigen::Matrix<double, 6, 1>(probes.read().data()) / 100;
    }
    const double buoyancy = 9810 * M_PI * 0.1 * 0.1;
    const double weight =
        9.81 * std::reduce(model.particles.mass.begin(), model.particles.mass.end());
    EXPECT_NEAR(mean[2], buoyancy, 0.03 * buoyancy);
    EXPECT_NEAR(mean[0], 0, 0.03 * buoyancy);
    EXPECT_NEAR(mean[2] + mean[5], -weight, 0.01 * weight);
}

TEST_P(Probe, AThrownBlockHasTheVelocityFrontsAndEnergyOfFreeFall) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.05, duration = 0.1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.4, 0.4, 0.4] }, velocity = [1, -0.5, 0] }]
        sph.density_diffusion = 0
        [probes]
        speed = { kind = "velocity", at = [0.3, 0.15, 0.15] }
        ahead = { kind = "front", of = "water", direction = "+x" }
        side = { kind = "front", of = "water", direction = "-y" }
        below = { kind = "front", of = "water", direction = "-z" })");
    EXPECT_THAT(read_at(model, 0.1), testing::Pointwise(testing::DoubleNear(1e-4),
                                                        {1.0, -0.5, -0.981, 0.5, -0.05, -0.04905}));

    const Diagnostics end =
        diagnose(model, state_at(*start_simulation(model, engine()).solver, 0.1));
    EXPECT_NEAR(end.kinetic_energy, 32 * (1.25 + 0.981 * 0.981), 1e-3);
    EXPECT_NEAR(end.potential_energy, 64 * 9.81 * (0.2 - 0.04905), 1e-3);
    EXPECT_LT((end.momentum - 64 * Vector(1, -0.5, -0.981)).norm(), 1e-3);
}

}  // namespace
}  // namespace springtide
