// Ids beyond 32 bits, which a scene would need over four billion particles to reach.
#include "engine/image/scenery/replay.hpp"
#include "engine/io/run/recorder.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class LongIds : public OnTarget {};
RUN_ON(LongIds, backends());

const char* const two_fluids = R"(
    simulation = { dimensions = 2, spacing = 0.02, duration = 0.1 }
    output.interval = 0.05
    fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.3, 0, 0.1] } },
             { name = "oil", density = 800, box = { min = [0, 0, 0.1], max = [0.3, 0, 0.2] } }]
    inlet = [{ name = "tap", box = { min = [0.4, 0, 0.2], max = [0.46, 0, 0.2] }, velocity = [0, 0, -1] }]
    wall = [{ name = "tank", container = true, box = { min = [0, 0, 0], max = [0.6, 0, 0.4] } }]
    body = [{ name = "jelly", model = "elastic", box = { min = [0.34, 0, 0], max = [0.4, 0, 0.06] } }]
    probes.drop = { kind = "position", of = "oil", at = [0.11, 0, 0.15] })";

// The first ids all end in the same 32 bits, and those of the inlet go past a multiple of 2³².
std::uint64_t long_id(const Model& model, std::uint64_t id) {
    const std::uint64_t fluid = model.structure->first_id;
    if (id < fluid) return id << 32U | 7U;
    return ((fluid + 1) << 32U) - 5 + id - model.id_count();
}

Model with_long_ids(const Model& model) {
    Model changed = model;
    for (std::uint64_t& id : changed.particles.id) id = long_id(model, id);
    auto structure = std::make_shared<Structure>(*model.structure);
    structure->first_id = long_id(model, structure->first_id);
    changed.structure = std::move(structure);
    return changed;
}

TEST_P(LongIds, ChangeNothingElseAndOutlastACheckpoint) {
    const Model model = model_of(two_fluids);
    const Model changed = with_long_ids(model);
    const auto plain = start_simulation(model, engine()).solver;
    const auto first = start_simulation(changed, engine()).solver;
    state_at(*plain, 0.05);
    state_at(*first, 0.05);
    SavedState saved;
    dynamic_cast<Resumable&>(*first).save(saved);
    const auto second = start_simulation(changed, engine()).solver;
    dynamic_cast<Resumable&>(*second).restore(saved);

    Particles expected = state_at(*plain, 0.1);
    const Particles found = state_at(*second, 0.1);
    ASSERT_GT(second->status().let_in, 10U);
    for (std::uint64_t& id : expected.id) id = long_id(model, id);
    EXPECT_EQ(found.id, expected.id);
    EXPECT_EQ(found.object, expected.object);
    EXPECT_EQ(found.position, expected.position);
    for (const std::uint64_t id : {std::uint64_t{90}, model.structure->first_id + 1})
        EXPECT_EQ(second->position_of(long_id(model, id)), plain->position_of(id));
}

TEST_P(LongIds, AreWrittenWhole) {
    const Model model = with_long_ids(model_of(two_fluids));
    const auto solver = start_simulation(model, engine()).solver;
    const std::string path = testing::TempDir() + "long_ids_" + GetParam().name + ".h5";
    {
        RunFile file(path, true, model, {});
        const auto always = [](const SolverStatus& /*status*/) { return true; };
        ASSERT_EQ(record_run(model, *solver, file, {0.1}, always).outcome, "finished");
    }
    EXPECT_EQ(Replay(path).frame(2).particles.id, solver->capture()().id);
    std::filesystem::remove(path);
}

TEST_P(LongIds, NameTheParticleThatDiverged) {
    Model model = with_long_ids(model_of(two_fluids));
    model.particles.velocity[20].x() = 1e6;
    const auto solver = start_simulation(model, engine()).solver;
    ASSERT_TRUE(solver->status().fault);
    EXPECT_THAT(explain_fault(model, solver->status(), solver->capture()()),
                testing::HasSubstr(std::to_string(model.particles.id[20])));
}

}  // namespace
}  // namespace springtide
