#include <numbers>

#include "tests/api/support.hpp"

namespace springtide::api {
namespace {

using ApiState = OnApiTarget;

Scene block_of(const Table& keys) {
    Table body{{"name", "block"},
               {"box", Table{{"min", {-0.2, -0.1, -0.05}}, {"max", {0.2, 0.1, 0.05}}}}};
    body.insert(body.end(), keys.begin(), keys.end());
    return Scene::build(
        {{"simulation", Table{{"duration", 1}, {"spacing", 0.1}, {"gravity", {0, 0, 0}}}},
         {"output", Table{{"interval", 0.01}}},
         {"body", {body}}});
}

void set_to(Vector3& plain, const Vector& vector) { plain = {vector.x(), vector.y(), vector.z()}; }

// Stale forces would leave half a step's worth of the old pull: 1e-3 m/s, and 9e-5 m in the end.
TEST_P(ApiState, AWrittenStateGoesOnAsAScenePlacedSoWould) {
    for (const Device& on : every_device()) {
        Simulation simulation(Scene::load("scenes/two_masses.toml"), on);
        simulation.step(7);
        const double start = simulation.status().time;
        State state;
        state.id = {1, 0};
        state.position = {{0.8, 0, 0}, {0, 0, 0}};
        state.velocity = {{0, 0, 0}, {0, 0, 0}};
        simulation.set_state(state);
        EXPECT_EQ(simulation.status().time, start);
        EXPECT_EQ(simulation.status().steps, 7);
        const double rate = std::sqrt(100 / 0.75);
        simulation.advance_to(start + std::numbers::pi / 2 / rate);
        const State end = simulation.state();
        EXPECT_NEAR(end.position[1][0] - end.position[0][0], 1, 1e-5) << label_of(on);
    }
}

TEST_P(ApiState, FluidIsWrittenAndProbedAtOnce) {
    const Table gauge{{"kind", "velocity"}, {"at", {0.27, 0, 0.1}}};
    for (const Device& on : every_device()) {
        SCOPED_TRACE(label_of(on));
        Simulation simulation(small_dam().with({{"probes.gauge", gauge}}), on);
        simulation.step(3);
        const double front = simulation.probes()["front"][0];
        State state = simulation.state();
        for (Vector3& position : state.position) position[0] += 0.2;
        state.velocity.assign(state.size(), {0.5, 0, 0});
        state.density.assign(state.size(), 1001);
        simulation.set_state(state);
        const State read = simulation.state();
        EXPECT_EQ(read.id, state.id);
        EXPECT_LT(largest_gap(read.position, state.position), 1e-8);
        EXPECT_EQ(read.velocity, state.velocity);
        EXPECT_THAT(read.density, testing::Each(testing::DoubleNear(1001, 1e-6)));
        EXPECT_NEAR(simulation.probes()["front"][0], front + 0.2, 1e-6);
        EXPECT_NEAR(simulation.probes()["gauge"][0], 0.5, 1e-5);
    }
}

// With inlets, moving walls, bodies, contact and broken springs.
TEST_P(ApiState, WritingBackWhatWasReadMovesNothing) {
    for (const Device& on : every_device()) {
        SCOPED_TRACE(label_of(on));
        Simulation simulation(Scene::load("tests/long_runs/everything.toml"), on);
        simulation.step(5);
        const State state = simulation.state();
        simulation.set_state(state);
        const State read = simulation.state();
        EXPECT_EQ(read.id, state.id);
        EXPECT_LT(largest_gap(read.position, state.position), 1e-7);
        EXPECT_LT(largest_gap(read.velocity, state.velocity), 1e-6);
        simulation.step(5);
        EXPECT_EQ(simulation.status().lost, 0);
    }
}

TEST_P(ApiState, AnInletLosesNoLayerWhenTheStateIsWrittenBack) {
    const Scene scene = Scene::parse(R"(
        simulation = { dimensions = 2, spacing = 0.01, duration = 0.3, gravity = [0, 0, 0] }
        inlet = [{ name = "jet", box = { min = [0, 0, 0], max = [0, 0, 0.04] }, velocity = [1, 0, 0] }])");
    for (const Device& on : every_device()) {
        SCOPED_TRACE(label_of(on));
        Simulation simulation(scene, on);
        // Just as a layer is due, and then in the middle of a batch of steps.
        for (int k = 1; k <= 20; ++k) {
            k <= 12 ? simulation.advance_to(0.01 * k) : simulation.step(7);
            const State state = simulation.state();
            simulation.set_state(state);
            ASSERT_EQ(simulation.state().id, state.id) << k;
            ASSERT_EQ(simulation.status().lost, 0) << k;
        }
    }
}

TEST_P(ApiState, ARigidBodyTakesTheMotionOfItsPoints) {
    const Eigen::AngleAxisd turn(1, Vector(1, 2, 3).normalized());
    // About one of its own axes, its spin is steady.
    const Vector axis = turn * Vector::UnitZ();
    const Vector shift(0.3, 0, 0.1);
    const Vector velocity(0.1, 0.2, 0);
    for (const Device& on : every_device()) {
        Simulation simulation(block_of({{"model", "rigid"}}), on);
        State state = simulation.state();
        State wanted = state;
        for (std::size_t i = 0; i < state.size(); ++i) {
            const Vector arm = turn * Vector(state.position[i].data());
            set_to(state.position[i], shift + arm);
            set_to(state.velocity[i], velocity + 2 * axis.cross(arm));
            set_to(wanted.position[i], shift + 0.1 * velocity + Eigen::AngleAxisd(0.2, axis) * arm);
        }
        simulation.set_state(state);
        EXPECT_LT(largest_gap(simulation.state().velocity, state.velocity), 1e-5) << label_of(on);
        simulation.advance_to(0.1);
        EXPECT_LT(largest_gap(simulation.state().position, wanted.position), 1e-5) << label_of(on);
    }
}

TEST_P(ApiState, AHingeHoldsWhateverIsWritten) {
    const Table hinge{{"at", {-0.2, 0, 0}}, {"axis", {0, 1, 0}}};
    const Vector pivot(-0.2, 0, 0);
    Simulation simulation(block_of({{"model", "rigid"}, {"hinge", hinge}}), device());
    State state = simulation.state();
    State wanted = state;
    for (std::size_t i = 0; i < state.size(); ++i) {
        const Vector arm =
            Eigen::AngleAxisd(0.5, Vector::UnitY()) * (Vector(state.position[i].data()) - pivot);
        set_to(state.position[i], arm + Vector(1, 1, 1));
        set_to(wanted.position[i], arm + pivot);
    }
    simulation.set_state(state);
    EXPECT_LT(largest_gap(simulation.state().position, wanted.position), 1e-6);
}

TEST_P(ApiState, ABadStateIsRefusedAndNothingChanges) {
    Simulation simulation(small_dam(), device());
    const State before = simulation.state();
    const auto expect_refused = [&](const std::function<void(State&)>& spoil, const char* words) {
        State state = before;
        state.position[0][2] += 0.001;
        spoil(state);
        EXPECT_THAT([&] { simulation.set_state(state); }, refuses(words));
        EXPECT_EQ(simulation.state().position, before.position) << words;
    };
    expect_refused([](State& state) { state.id[3] = 999; }, "particle 999: there is none");
    expect_refused([](State& state) { state.id[3] = 2; }, "particle 2: it is given twice");
    expect_refused([](State& state) { state.position[3][0] = NAN; }, "position is not finite");
    expect_refused([](State& state) { state.position[3][0] = 50; }, "outside the domain");
    expect_refused([](State& state) { state.velocity[3][2] = INFINITY; }, "velocity is not finite");
    expect_refused([](State& state) { state.velocity[3][2] = 1e9; }, "has diverged");
    expect_refused([](State& state) { state.density[3] = 0; }, "from 900 to 2000");
    expect_refused([](State& state) { state.velocity.pop_back(); }, "velocity: it has 49 rows");

    for (const char* model : {"springs", "elastic"}) {
        Simulation block(block_of({{"model", model}}), device());
        State torn = block.state();
        torn.position[0][0] -= 20;
        EXPECT_THAT([&] { block.set_state(torn); }, refuses("it is joined to particle"));
    }

    // Only the solver can tell that these forces are too large for its sums.
    const Engine fixed = engine().with(Accumulate::fixed);
    Simulation crushed(small_dam(), device_of(fixed));
    State dense = before;
    dense.density.assign(dense.size(), 1999);
    dense.velocity[0][0] = 200;
    dense.velocity[1][0] = -200;
    dense.position[2][2] += 0.001;
    EXPECT_THAT([&] { crushed.set_state(dense); }, refuses("The state was refused"));
    EXPECT_EQ(crushed.state().position, before.position);
    crushed.step();
}

// The numbers of a view, wherever they are.
std::vector<double> numbers_in(const ArrayView& view, const Device& device) {
    const std::size_t size = view.type == ArrayView::Type::float64 ? 8 : 4;
    std::vector<char> bytes(((view.rows - 1) * view.stride + view.columns) * size);
    engine_of(device).device()->download(bytes.data(), view.data, 0, bytes.size());
    std::vector<double> numbers;
    for (std::size_t k = 0; k < view.rows * view.columns; ++k) {
        const auto take = [&](auto number) {
            std::memcpy(&number, &bytes[(k / view.columns * view.stride + k % view.columns) * size],
                        sizeof(number));
            numbers.push_back(double(number));
        };
        if (view.type == ArrayView::Type::float32) take(0.0F);
        if (view.type == ArrayView::Type::float64) take(0.0);
        if (view.type == ArrayView::Type::int32) take(0);
    }
    return numbers;
}

TEST_P(ApiState, ViewsHoldTheState) {
    const Scene scene = Scene::load("scenes/floating_box.toml", {"simulation.spacing=0.05"});
    for (const Device& on : every_device()) {
        SCOPED_TRACE(label_of(on));
        Simulation simulation(scene, on);
        if (on.backend() == "opencl" || on.backend() == "reference") {
            EXPECT_THAT([&] { return simulation.views(); }, refuses("state() gives a copy"));
            continue;
        }
        simulation.step(20);
        const State state = simulation.state();
        const StateViews views = simulation.views();
        EXPECT_EQ(views.cuda_device >= 0, on.backend() == "cuda");
        State seen = state;
        seen.mass.assign(state.size(), 0);
        for (const ParticleViews& group : {views.fluid, views.solids}) {
            ASSERT_GT(group.id.rows, 0);
            const auto ids = numbers_in(group.id, on);
            const auto objects = numbers_in(group.object, on);
            const auto masses = numbers_in(group.mass, on);
            const auto positions = numbers_in(group.position, on);
            const auto velocities = numbers_in(group.velocity, on);
            for (std::size_t k = 0; k < ids.size(); ++k) {
                const auto row = std::size_t(ids[k]);
                seen.object.at(row) = std::uint32_t(objects[k]);
                seen.mass[row] = masses[k];
                std::copy_n(&positions[3 * k], 3, seen.position[row].begin());
                std::copy_n(&velocities[3 * k], 3, seen.velocity[row].begin());
            }
        }
        EXPECT_EQ(seen.object, state.object);
        EXPECT_EQ(seen.mass, state.mass);
        EXPECT_EQ(seen.velocity, state.velocity);
        // A few roundings of a coordinate that is about 1 m.
        EXPECT_LT(largest_gap(seen.position, state.position),
                  on.precision() == "single" ? 5e-7 : 1e-15);
    }
}

RUN_ON(ApiState, backends());

}  // namespace
}  // namespace springtide::api
