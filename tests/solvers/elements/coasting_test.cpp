// Elastic bodies and cloth that touch nothing take many steps in one launch, where a device can.
// The results must be those of ordinary steps, which the strategy `cas` always takes.
#include <gmock/gmock.h>

#include <bit>
#include <set>

#include "engine/model/saved_state.hpp"
#include "solvers/elements/patches.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

// A damped bar and a sheet, each of several patches, swing from their pins.
constexpr const char* swinging = R"(
    simulation = { spacing = 0.02, duration = 1 }
    [[body]]
    name = "bar"
    model = "elastic"
    box = { min = [0, 0, 0], max = [0.3, 0.06, 0.06] }
    youngs_modulus = 1e6
    damping = 5
    pin = { box = { min = [-1, -1, -1], max = [0, 1, 1] } }
    [[body]]
    name = "sheet"
    model = "cloth"
    box = { min = [0, 0.2, 0], max = [0.2, 0.4, 0.001] }
    youngs_modulus = 1e6
    pin = { box = { min = [-1, -1, -1], max = [0, 1, 1] } })";

constexpr const char* falling = R"(
    simulation = { spacing = 0.02, duration = 1 }
    [[body]]
    name = "block"
    model = "elastic"
    box = { min = [0, 0, 0.05], max = [0.1, 0.1, 0.15] }
    youngs_modulus = 1e7
    velocity = [0, 0, -1]
    [[wall]]
    name = "foil"
    box = { min = [-1, -1, -0.001], max = [1, 1, 0] })";

constexpr const char* wading = R"(
    simulation = { dimensions = 2, spacing = 0.02, duration = 1 }
    [[fluid]]
    name = "water"
    box = { min = [0, 0, 0], max = [0.2, 0, 0.2] }
    [[wall]]
    name = "tank"
    box = { min = [0, 0, 0], max = [0.5, 0, 0.4] }
    container = true
    [[body]]
    name = "gate"
    model = "elastic"
    box = { min = [0.2, 0, 0], max = [0.28, 0, 0.3] }
    density = 8000
    youngs_modulus = 1e8
    pin = { box = { min = [-1, -1, -1], max = [1, 1, 0] } })";

class Coasting : public OnTarget {
  protected:
    void SetUp() override {
        OnTarget::SetUp();
        if (!IsSkipped() && engine().device()->info().resident_bytes == 0)
            GTEST_SKIP() << "this device does not coast";
    }

    // `share` is of the furthest that any point has moved.
    void expect_ordinary_result(const Model& model, double time, Precision precision,
                                double share) {
        const Engine& gathering = engine(precision);
        const StartedSolver coasting = start_simulation(model, gathering);
        const StartedSolver ordinary = start_simulation(model, gathering.with(Accumulate::cas));
        const auto launches = gathering.device()->profile([&] { coasting.solver->run_to(time); });
        ASSERT_TRUE(launches.contains("coast"));
        const Particles found = state_at(*coasting.solver, time);
        const Particles right = state_at(*ordinary.solver, time);
        ASSERT_EQ(found.id, right.id);
        double moved = 0;
        double error = 0;
        for (std::size_t i = model.fluid_count(right); i < right.size(); ++i) {
            moved =
                std::max(moved, (right.position[i] - model.particles.position[right.id[i]]).norm());
            error = std::max(error, (found.position[i] - right.position[i]).norm());
        }
        EXPECT_LT(error, share * moved);
        EXPECT_EQ(coasting.solver->status().particles, ordinary.solver->status().particles);
    }
};

TEST_P(Coasting, GivesTheResultOfOrdinarySteps) {
    const Model model = model_of(swinging);
    expect_ordinary_result(model, 0.05, Precision::single, 1e-3);
    expect_ordinary_result(model, 0.05, Precision::double_, 1e-8);
}

// So heavy a pull stiffens the elements, and the step changes all the time.
TEST_P(Coasting, FollowsAStepThatShortens) {
    const Model model = model_of(swinging, {"simulation.gravity=[1500,0,0]"});
    expect_ordinary_result(model, 0.02, Precision::double_, 2e-3);
}

TEST_P(Coasting, EndsBeforeABodyReachesAWall) {
    expect_ordinary_result(model_of(falling), 0.06, Precision::double_, 2e-3);
}

TEST_P(Coasting, CountsThePointsThatLeave) {
    const Model model =
        model_of(falling, {"body.block.velocity=[0.5,0,0]",
                           "simulation.domain={min=[-0.1,-0.1,-0.1],max=[0.11,0.2,0.2]}"});
    expect_ordinary_result(model, 0.03, Precision::double_, 1e-2);
}

TEST_P(Coasting, TakesSubstepsInAFluid) {
    expect_ordinary_result(model_of(wading), 0.03, Precision::double_, 1e-6);
}

TEST_P(Coasting, GoesOnFromAStateThatWasSavedWithinABatch) {
    for (const char* scene : {swinging, falling}) {
        const Model model = model_of(scene);
        const StartedSolver whole = start_simulation(model, engine());
        const StartedSolver first = start_simulation(model, engine());
        const StartedSolver second = start_simulation(model, engine());
        first.solver->run_to(0.06, 5);
        SavedState saved;
        dynamic_cast<Resumable&>(*first.solver).save(saved);
        ASSERT_TRUE(saved.has("clock/batch_coasts"));
        dynamic_cast<Resumable&>(*second.solver).restore(saved);
        EXPECT_EQ(state_at(*second.solver, 0.06).position, state_at(*whole.solver, 0.06).position);
    }
}

RUN_ON(Coasting, backends());

// Gives how many corners each point takes a force from, and checks that no two share a place in the
// tile.
template <std::size_t Width, class Item>
void count_seated(const Patches<float>& patches, const kernels::Patch& patch,
                  std::span<const Item> items, std::set<std::uint32_t>& taken,
                  std::vector<int>& corners) {
    for (const Item& item : items) {
        const auto points = std::bit_cast<std::array<std::uint32_t, Width>>(item.corners);
        const auto tile_places = std::bit_cast<std::array<std::uint16_t, Width>>(item.tile_places);
        for (std::size_t k = 0; k < Width; ++k) {
            ASSERT_LT(points[k], patch.points);
            ASSERT_EQ(tile_places[k] == patch.tile_places, points[k] >= patch.own_points);
            if (tile_places[k] == patch.tile_places) continue;
            ASSERT_EQ(tile_places[k] % patch.own_points, points[k]);
            ASSERT_TRUE(taken.insert(tile_places[k]).second);
            ++corners[patches.points[patch.first_point + points[k]]];
        }
    }
}

TEST(Patches, GiveEveryCornerOnePlaceAtItsOwnPoint) {
    const Model model = model_of(swinging);
    const ElementSets<float> sets(model);
    const auto patches = cut_into_patches(model.structure->rest, sets, 5, 64000);
    ASSERT_TRUE(patches.has_value());
    ASSERT_EQ(patches.value().list.size(), 5U);
    std::vector<int> right(model.structure->size());
    for (const auto& cell : sets.cells.points) {
        for (const std::uint32_t point : cell) ++right[point];
    }
    for (const auto& single : sets.singles.points) {
        for (const std::uint32_t point : single) ++right[point];
    }
    std::vector<int> found(right.size());
    for (const kernels::Patch& patch : patches->list) {
        std::set<std::uint32_t> taken;
        count_seated<8>(*patches, patch,
                        std::span(patches->cells).subspan(patch.first_cell, patch.cells), taken,
                        found);
        count_seated<4>(*patches, patch,
                        std::span(patches->singles).subspan(patch.first_single, patch.singles),
                        taken, found);
    }
    EXPECT_EQ(found, right);
    EXPECT_FALSE(cut_into_patches(model.structure->rest, sets, 5, patches->bytes - 1));
}

}  // namespace
}  // namespace springtide
