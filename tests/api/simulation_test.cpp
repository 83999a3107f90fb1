#include <unistd.h>

#include "tests/api/support.hpp"

namespace springtide::api {
namespace {

using ApiSimulation = OnApiTarget;

TEST_P(ApiSimulation, GivesTheBitsOfTheSolverHoweverItIsStopped) {
    const Model model = shipped_model("dam_break_2d.toml", {"simulation.spacing=0.0292"});
    const Particles wanted = state_at(*start_simulation(model, engine()).solver, 0.1);
    Simulation simulation(small_dam(), device());
    int stops = 0;
    for (; simulation.status().time < 0.1; ++stops)
        simulation.advance_to(0.1, [](const Status&) { return false; });
    EXPECT_GT(stops, 2);
    const State state = simulation.state();
    ASSERT_EQ(std::vector<std::uint64_t>(state.id.begin(), state.id.end()), wanted.id);
    EXPECT_EQ(state.time, 0.1);
    for (std::size_t i = 0; i < state.size(); ++i)
        EXPECT_EQ(Vector(state.position[i].data()), wanted.position[i]);
    EXPECT_THAT([&] { simulation.advance_to(0.05); }, refuses("only goes on"));
    EXPECT_THAT([&] { simulation.advance_to(NAN); }, refuses("cannot go to"));
}

TEST_P(ApiSimulation, StepsAreTheSameHoweverTheyAreCountedOff) {
    Simulation at_once(small_dam(), device());
    Simulation singly(small_dam(), device());
    at_once.step(50);
    for (int k = 0; k < 50; ++k) singly.step();
    EXPECT_EQ(at_once.status().steps, 50);
    EXPECT_EQ(at_once.state().position, singly.state().position);

    Simulation fixed(Scene::load("scenes/two_masses.toml"), device());
    fixed.step(1200);
    EXPECT_NEAR(fixed.status().time, 0.12, 0.12 * 1e-5);
}

TEST_P(ApiSimulation, SaysWhyItCannotGoOn) {
    Simulation rash(small_dam().with({{"simulation.time_step", 0.05}}), device());
    EXPECT_THAT([&] { rash.step(1000); },
                testing::ThrowsMessage<RunError>(testing::HasSubstr("remove it to let the step")));
    const Table belt{{"velocity", {0.1, 0, 0}}};
    Simulation planned(
        small_dam().with({{"simulation.duration", 0.01}, {"wall.tank.motion", belt}}), device());
    EXPECT_THAT([&] { planned.advance_to(0.02); }, refuses("planned up to t = 0.01 s"));
    EXPECT_THAT([&] { planned.step(1000); }, refuses("planned up to t = 0.01 s"));
    EXPECT_EQ(planned.status().time, 0.01);
}

TEST_P(ApiSimulation, RecordsFromWhereItIs) {
    const std::filesystem::path path =
        testing::TempDir() + "springtide_api_" + std::to_string(getpid()) + ".h5";
    Simulation simulation(small_dam(), device());
    simulation.advance_to(0.015);
    const double front = simulation.probes()["front"].at(0);
    simulation.record(path, 0.04);
    EXPECT_THAT([&] { simulation.record(path, 0.05); }, refuses("already exists"));

    const api::Run run(path);
    EXPECT_THAT(run.times(), testing::ElementsAre(0.015, 0.02, 0.03, 0.04));
    EXPECT_EQ(run.attributes().at("status"), "finished");
    EXPECT_EQ(run.probe("front").values.front(), front);
    EXPECT_EQ(run.probe("front").times.at(1), 0.016);
    EXPECT_EQ(run.diagnostic("momentum").values.size(), 3 * 4);
    EXPECT_LT(largest_gap(run.frame(-1).position, simulation.state().position), 1e-7);
    EXPECT_THAT([&] { return run.probe("frnt"); }, refuses("Did you mean \"front\"?"));
    EXPECT_THAT([&] { return run.frame(4); }, refuses("from 0 to 3"));

    const auto give_up = [](const Status& now) {
        return now.time < 0.05 ? true : throw std::domain_error("enough");
    };
    EXPECT_THROW(simulation.record(path, 1, true, give_up), std::domain_error);
    EXPECT_EQ(api::Run(path).attributes().at("status"), "interrupted");
    EXPECT_THAT([&] { return run.frame(0); }, refuses("has changed since it was opened"));
    std::filesystem::remove(path);
}

RUN_ON(ApiSimulation, backends());

}  // namespace
}  // namespace springtide::api
