// What is prescribed in time: signals, poses, moving walls and varying gravity.
#include <fmt/format.h>

#include <numbers>
#include <random>

#include "engine/base/errors.hpp"
#include "engine/step/probes/probes.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using std::numbers::pi;
using testing::HasSubstr;
using testing::ThrowsMessage;

Signal random_signal(std::mt19937& generator) {
    std::uniform_real_distribution<double> noise(-1, 1);
    const auto vector = [&] {
        return Vector::NullaryExpr([&] { return noise(generator); }).eval();
    };
    Signal signal;
    signal.rate = vector();
    signal.amplitude = vector();
    signal.period = 1.5 + noise(generator);
    signal.ramp = 1 + noise(generator);
    signal.start = 0.1;
    signal.times = {-0.2, 0.4, 0.9, 2};
    signal.values = {vector(), vector(), vector(), vector()};
    return signal;
}

TEST(Motion, RatesAreTheDerivativesOfThePose) {
    std::mt19937 generator(4);
    constexpr double nudge = 1e-5;
    for (int trial = 0; trial < 50; ++trial) {
        Motion motion;
        motion.shift = random_signal(generator);
        motion.turn = random_signal(generator);
        const Vector rest(0.3, -0.5, 0.8);
        const auto place = [&](double time) -> Vector {
            return motion.at(time).origin + motion.at(time).turn * rest;
        };
        const auto velocity = [&](double time) {
            return motion.at(time).velocity_at(motion.at(time).turn * rest);
        };
        const double time = 0.113 + 0.05 * trial;
        const Pose pose = motion.at(time);
        EXPECT_LT((place(0) - rest).norm(), 1e-15);
        EXPECT_LT(
            (velocity(time) - (place(time + nudge) - place(time - nudge)) / (2 * nudge)).norm(),
            1e-5);
        EXPECT_LT((pose.acceleration_at(pose.turn * rest) -
                   (velocity(time + nudge) - velocity(time - nudge)) / (2 * nudge))
                      .norm(),
                  1e-3);
    }
}

TEST(Motion, ATablePassesThroughItsRowsAndNeverOvershootsThem) {
    Signal gate;
    gate.times = {0, 1, 1.1, 3};
    gate.values = {Vector::Zero(), Vector::Zero(), Vector::UnitZ(), Vector::UnitZ()};
    for (int k = 0; k <= 400; ++k) {
        const double height = gate.at(0.01 * k).value.z();
        EXPECT_NEAR(height, k <= 100 ? 0 : (k >= 110 ? 1 : std::clamp(height, 0.0, 1.0)), 1e-12)
            << k;
    }
    gate.times = {0, 2};
    gate.values.resize(2);
    gate.values[1] = {4, 0, 0};
    EXPECT_DOUBLE_EQ(gate.at(0.5).value.x(), 1);
}

TEST(Motion, WaveNumbersSolveTheDispersionRelation) {
    for (const double depth : {1e-3, 0.5, 4e3}) {
        const double k = wave_number(1.6, depth, 9.81);
        EXPECT_NEAR(9.81 * k * std::tanh(k * depth), std::pow(2 * pi / 1.6, 2), 1e-10);
    }
}

const std::string tank = R"(
    simulation = { dimensions = 2, spacing = 0.02, duration = 0.6 }
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.4, 0, 0.2] } }]
    wall = [{ name = "tank", container = true, box = { min = [0, 0, 0], max = [0.4, 0, 0.4] } }]
    probes.load = { kind = "force", of = "tank" }
    sph.sound_speed = 25
)";

TEST(Motion, TheDomainHoldsTheWholePathOfAWall) {
    const Model model = model_of(tank, {"wall.tank.motion={velocity=[10,0,0]}"});
    EXPECT_GT(model.domain.max().x(), 6.4);
    EXPECT_LT(model.domain.max().x(), 6.6);
}

TEST(Motion, MistakesAreNamed) {
    for (const auto& [motion, message] :
         {std::pair{"{amplitude=[1,0,0]}", "needs \"period\""},
          {"{period=1}", "has nothing to act on"},
          {"{velocity=[1,0,0],start=2,stop=1}", "must be above 2"},
          {"{wave={height=0.1,period=1},period=2}", "cannot go with \"wave\""},
          {"{table=\"absent.csv\"}", "absent.csv"}}) {
        const std::string assignment = fmt::format("wall.tank.motion={}", motion);
        EXPECT_THAT([&] { model_of(tank, {assignment}); },
                    ThrowsMessage<InputError>(HasSubstr(message)));
    }
}

class MovingWalls : public OnTarget {};
RUN_ON(MovingWalls, backends());

Vector centre_of_fluid(const Particles& state) {
    Vector sum = Vector::Zero();
    for (const Vector& position : state.position) sum += position / double(state.size());
    return sum;
}

// A tank at a sin(ωt) feels a gravity of a ω² sin(ωt), and its water starts at -a ω within it.
TEST_P(MovingWalls, AShakenTankSloshesAsAStillOneUnderTheMatchingGravity) {
    const double omega = 2 * pi / 0.8;
    const Model shaken =
        model_of(tank, {"wall.tank.motion={amplitude=[0.02,0,0],period=0.8,ramp=0}"});
    const Model still = model_of(
        tank,
        {fmt::format("simulation.gravity={{amplitude=[{},0,0],period=0.8}}", 0.02 * omega * omega),
         fmt::format("fluid.water.velocity=[{},0,0]", -0.02 * omega)});
    const StartedSolver first = start_simulation(shaken, engine());
    const StartedSolver second = start_simulation(still, engine());
    double furthest = 0;
    for (const double time : {0.2, 0.4, 0.6, 0.8}) {
        const Vector moving = centre_of_fluid(state_at(*first.solver, time)) -
                              Vector(0.02 * std::sin(time * omega), 0, 0);
        const Vector standing = centre_of_fluid(state_at(*second.solver, time));
        EXPECT_LT((moving - standing).norm(), 2e-4) << time;
        furthest = std::max(furthest, std::abs(standing.x() - 0.2));
    }
    EXPECT_GT(furthest, 0.01);
}

TEST_P(MovingWalls, ATankFarFromItsStartCarriesItsWaterAndItsWeight) {
    const Model model =
        model_of(tank, {"wall.tank.motion={velocity=[3,0,0]}", "fluid.water.velocity=[3,0,0]"});
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles state = state_at(*simulation.solver, 0.6);
    EXPECT_EQ(state.size(), model.particles.size());
    EXPECT_LT((centre_of_fluid(state) - Vector(2, 0, 0.1)).norm(), 1e-3);
    EXPECT_NEAR(simulation.solver->force_on(0).z(), -9810 * 0.08, 0.02 * 9810 * 0.08);
}

TEST_P(MovingWalls, AGateThatLeavesAGivenDomainDoesNotStopTheRun) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.02, duration = 0.5, domain = { min = [0, 0, 0], max = [0.6, 0, 0.4] } }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.2, 0, 0.16] } }]
        wall = [{ name = "tank", container = true, box = { min = [0, 0, 0], max = [0.6, 0, 0.4] } },
                { name = "gate", slip = true, box = { min = [0.2, 0, 0], max = [0.26, 0, 0.3] }, motion = { velocity = [0, 0, 2], start = 0.15 } }])");
    const StartedSolver simulation = start_simulation(model, engine());
    state_at(*simulation.solver, 0.15);
    EXPECT_LT(simulation.solver->front(0, {0, 1}), 0.2);
    EXPECT_EQ(state_at(*simulation.solver, 0.5).size(), model.particles.size());
    EXPECT_GT(simulation.solver->front(0, {0, 1}), 0.45);
}

TEST_P(MovingWalls, ATurntableCarriesABlockRoundByFriction) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.02, duration = 1 }
        wall = [{ name = "table", friction = 0.8, cylinder = { from = [0, 0, -0.05], to = [0, 0, 0], radius = 0.4 }, motion = { angular_velocity = [0, 0, 2], ramp = 0.5 } }]
        body = [{ name = "block", model = "rigid", box = { min = [0.17, -0.03, 0], max = [0.23, 0.03, 0.04] } }])");
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(1);
    EXPECT_LT(
        (simulation.solver->centre_of(0) - Vector(0.2 * std::cos(1.5), 0.2 * std::sin(1.5), 0.02))
            .norm(),
        1e-3);
}

}  // namespace
}  // namespace springtide
