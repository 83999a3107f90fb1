// Contact and friction, on every back end and with every strategy.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

// The least and the greatest height of an object's points.
std::pair<double, double> heights_of(const Particles& state, std::uint32_t object) {
    std::pair range{1e30, -1e30};
    for (std::size_t i = 0; i < state.size(); ++i) {
        if (state.object[i] == object)
            range = {std::min(range.first, state.position[i].z()),
                     std::max(range.second, state.position[i].z())};
    }
    return range;
}

class Contact : public OnTarget {};
RUN_ON(Contact, backends());

TEST_P(Contact, ABlockSlidesOrSticksAsCoulombSays) {
    // A friction of 0.5 holds up to 26.6 degrees.
    const double angle = 35 * std::numbers::pi / 180;
    const double sliding = std::sin(angle) - 0.5 * std::cos(angle);
    for (const Engine& one : every_strategy_engine()) {
        for (const bool on_body : {false, true}) {
            const int dimensions = one.options().accumulate == Accumulate::gather ? 3 : 2;
            SCOPED_TRACE(fmt::format("{}, {}-D, on a {}", describe(one), dimensions,
                                     on_body ? "body" : "wall"));
            EXPECT_NEAR(block_acceleration(one, 35, dimensions, on_body) / sliding, 1, 0.03);
            EXPECT_NEAR(block_acceleration(one, 24, dimensions, on_body), 0, 1e-4);
        }
    }
}

TEST_P(Contact, AStackRestsOnItsTrueSurfacesAndLoadsTheFloorWithItsWeight) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.05, duration = 1 }
        wall = [{ name = "box", box = { min = [-0.2, -0.2, 0], max = [0.3, 0.3, 1] }, container = true }]
        body = [
          { name = "low", model = "springs", box = { min = [0, 0, 0], max = [0.1, 0.1, 0.1] }, youngs_modulus = 3e5, damping = 1500, friction = 0.5 },
          { name = "high", model = "elastic", box = { min = [0, 0, 0.1], max = [0.1, 0.1, 0.2] }, youngs_modulus = 3e5, damping = 1500 },
          { name = "cover", model = "cloth", box = { min = [0, 0, 0.2], max = [0.1, 0.1, 0.202] }, damping = 100 }]
        network = [{ name = "bead", points = [[0.2, 0.2, 0.005]], mass = 0.48 }])");
    const StartedSolver simulation = start_simulation(model, engine());
    const Particles state = state_at(*simulation.solver, 0.25);
    EXPECT_NEAR(heights_of(state, 0).first, 0, 2e-4);
    EXPECT_NEAR(heights_of(state, 1).first, 0.1, 1e-3);
    EXPECT_NEAR(heights_of(state, 2).first, 0.201, 1.5e-3);
    EXPECT_NEAR(heights_of(state, 3).first, 0, 1e-4);
    // The bead's spring is so stiff that rounding its height moves one reading by up to 0.15 N. It
    // shakes between two heights, so readings that skip steps could keep finding the same one.
    double load = 0;
    for (int k = 0; k < 500; ++k) {
        simulation.solver->advance(1, 1);
        load += simulation.solver->force_on(0).z() / 500;
    }
    EXPECT_NEAR(load, -9.81 * 2.5, 0.01);
}

TEST_P(Contact, ABodyCannotPassThroughItself) {
    // A ring of cloth with hardly any bending stiffness slumps on the floor, and its top comes to
    // lie on its bottom.
    const auto top_of = [](bool self_contact) {
        const Model model = model_of(fmt::format(R"(
            simulation = {{ dimensions = 2, spacing = 0.02, duration = 1 }}
            wall = [{{ name = "floor", box = {{ min = [-1, 0, -0.1], max = [1, 0, 0] }} }}]
            body = [{{ name = "ring", model = "cloth", sphere = {{ center = [0, 0, 0.101], radius = 0.1 }}, damping = 300, self_contact = {} }}])",
                                                 self_contact));
        return state_at(*start_simulation(model, engine()).solver, 0.8).position[8].z();
    };
    EXPECT_NEAR(top_of(false), 0.0005, 0.001);
    EXPECT_NEAR(top_of(true), 0.0005 + 0.02 / 3, 0.001);
}

TEST_P(Contact, ATumbleOfBodiesNeverGainsEnergy) {
    const Model model = shipped_model("pile.toml", {"simulation.dimensions=2"});
    const StartedSolver simulation = start_simulation(model, engine());
    const double start = diagnose(model, model.particles).energy();
    double least = start;
    for (int k = 1; k <= 100; ++k) {
        const double energy = diagnose(model, state_at(*simulation.solver, 0.006 * k)).energy();
        // What the contact springs hold is not counted, and comes back.
        ASSERT_LT(energy, least + 0.002 * start) << "at frame " << k;
        least = std::min(least, energy);
    }
    EXPECT_LT(least, 0.9 * start);
}

TEST_P(Contact, ABeltDragsABlockUpToItsOwnSpeed) {
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.05, duration = 1, periodic = ["x"] }
        wall = [{ name = "belt", box = { min = [0, 0, -0.1], max = [0.3, 0, 0] }, velocity = [1, 0, 0], friction = 0.5 }]
        body = [{ name = "block", model = "springs", box = { min = [0.05, 0, 0], max = [0.25, 0, 0.05] }, damping = 300 }])");
    const StartedSolver simulation = start_simulation(model, engine());
    EXPECT_NEAR(diagnose(model, state_at(*simulation.solver, 0.1)).momentum.x() / 10,
                0.5 * 9.81 * 0.1, 0.02);
    EXPECT_NEAR(diagnose(model, state_at(*simulation.solver, 0.7)).momentum.x() / 10, 1, 0.01);
}

TEST_P(Contact, BodiesStillMeetFarBeyondTheGrid) {
    // They fall twenty times their size before the upper one catches the lower.
    const Model model = model_of(R"(
        simulation = { dimensions = 2, spacing = 0.05, duration = 1 }
        body = [{ name = "low", model = "springs", box = { min = [0, 0, 0], max = [0.1, 0, 0.1] }, youngs_modulus = 1e6, velocity = [0, 0, -5] },
                { name = "high", model = "springs", box = { min = [0, 0, 0.25], max = [0.1, 0, 0.35] }, youngs_modulus = 1e6, velocity = [0, 0, -5.5] }])");
    const Particles state = state_at(*start_simulation(model, engine()).solver, 0.4);
    EXPECT_LT(heights_of(state, 0).second, -2);
    EXPECT_GT(heights_of(state, 1).first, heights_of(state, 0).second);
}

}  // namespace
}  // namespace springtide
