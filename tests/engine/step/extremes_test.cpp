// Values that are not numbers or far too large, stray particles, and counts past 2³¹.
#include <fstream>

#include "engine/base/errors.hpp"
#include "engine/base/host_limits.hpp"
#include "engine/compute/physics_kernels.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"
#include "engine/step/link_rows.hpp"
#include "studies/validate/cases.hpp"
#include "studies/validate/coupled_cases.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using testing::HasSubstr;

class Poison : public OnTarget {};
RUN_ON(Poison, variants());

// Finding the first forces runs most kernels on the value. With no limit on speed, those that are
// finite go on through whole steps.
TEST_P(Poison, EveryKernelEndsAndTheFaultIsCaught) {
    for (const SceneDefinition& scene :
         {every_term_scene(2), every_solid_scene(2), every_coupling_scene(2)}) {
        const Model sound = build_model(scene);
        for (const double value : {double(NAN), double(INFINITY), -3e38, 1e15}) {
            Model model = sound;
            for (std::size_t i = 0; i < model.particles.size(); i += 7)
                model.particles.velocity[i] = Vector(value, 0, -value);
            Model unguarded = model;
            unguarded.numerics.speed_limit = INFINITY;
            unguarded.scene.simulation.time_step = sound.numerics.step_at_rest();
            for (const Engine& one : every_strategy_engine()) {
                EXPECT_TRUE(start_simulation(model, one).solver->status().fault)
                    << value << ", " << describe(one);
                const StartedSolver simulation = start_simulation(unguarded, one);
                simulation.solver->run_to(1, 4);
                const SolverStatus& status = simulation.solver->status();
                EXPECT_TRUE(status.fault || status.steps == 4) << value << ", " << describe(one);
                EXPECT_EQ(simulation.solver->capture()().size(), status.particles);
            }
        }
    }
}

class Extremes : public OnTarget {};
RUN_ON(Extremes, backends());

TEST_P(Extremes, AStepTooShortToMoveTheClockIsAFault) {
    // The square of this acceleration overflows a float, so the step would be 0.
    const Model model = model_of(R"(
        simulation = { duration = 1 }
        network = [{ name = "chain", points = [[0, 0, 0], [1, 0, 0], [2, 0, 0]], springs = [[0, 1], [1, 2]], mass = [1, 1, 1e-25], stiffness = 100, rest_length = 0.5 }])");
    EXPECT_THAT(model.warnings, testing::ElementsAre(HasSubstr("steps. Check the duration")));
    const StartedSolver simulation = start_simulation(model, engine());
    simulation.solver->run_to(1, 1000);
    ASSERT_TRUE(simulation.solver->status().fault);
    EXPECT_THAT(explain_fault(model, simulation.solver->status(), simulation.solver->capture()()),
                HasSubstr("particle 2 of \"chain\", near (2, 0, 0), is pushed so hard"));
}

TEST_P(Extremes, AStrayParticleIsCountedAndChangesNothingElse) {
    // With a step that adapts, the two runs would take different steps while it is there.
    const Model model = shipped_model("dam_break_2d.toml",
                                      {"simulation.spacing=0.0146", "simulation.time_step=5e-4"});
    Model with_stray = model;
    Particles& particles = with_stray.particles;
    particles.append(model.particles, 0);
    particles.id.back() = std::uint32_t(model.particles.size());
    particles.position.back() = Vector(0.5, 0, model.domain.max().z() - 0.01);
    particles.velocity.back() = Vector(0, 0, 5 * model.numerics.sound_speed);

    ComputeDevice& device = *engine().device();
    const Particles expected = state_at(*start_simulation(model, engine()).solver, 0.02);
    const StartedSolver simulation = start_simulation(with_stray, engine());
    const std::size_t bytes = device.bytes_in_use();
    const Particles found = state_at(*simulation.solver, 0.02);
    EXPECT_EQ(simulation.solver->status().lost(with_stray), 1);
    EXPECT_EQ(device.bytes_in_use(), bytes);
    ASSERT_EQ(found.id, expected.id);
    for (std::size_t i = 0; i < found.size(); ++i)
        ASSERT_LT((found.position[i] - expected.position[i]).norm(), 1e-9);
}

TEST_P(Extremes, ABodyFarFromTheRestDoesNotGrowTheGrid) {
    const Model model = model_of(R"(
        simulation = { duration = 0.01, spacing = 0.1 }
        body = [{ name = "a", model = "elastic", box = { min = [0, 0, 0], max = [0.3, 0.3, 0.3] } },
                { name = "b", model = "elastic", sphere = { center = [1e6, -1e6, 1e6], radius = 0.2 } }])");
    const StartedSolver simulation = start_simulation(model, engine());
    EXPECT_LT(engine().device()->bytes_in_use(), 1'000'000);
    const Particles state = state_at(*simulation.solver, 0.01);
    ASSERT_EQ(state.size(), model.particles.size());
    EXPECT_NEAR(state.velocity.back().z(), -0.0981, 1e-3);
}

TEST_P(Extremes, ABufferMayHaveMoreBytesThan31BitsCount) {
    ComputeDevice& device = *engine().device();
    if (device.info().memory < 10'000'000'000) GTEST_SKIP() << "the device has under 10 GB";
    // Only its last page is touched.
    constexpr std::uint32_t last = (1U << 29U) + 5;
    Buffer<std::uint32_t> counts(device, last + 1);
    const std::uint32_t before = 7;
    device.queue_upload(counts.handle(), counts.bytes() - sizeof before, &before, sizeof before);
    const Buffer<std::uint32_t> cells(device, std::vector<std::uint32_t>{last});
    Buffer<std::uint32_t> arrivals(device, 1);
    Kernels<float>{device}.count_cells(1, cells, counts, arrivals);
    EXPECT_EQ(arrivals.at(0), before);
    EXPECT_EQ(counts.at(last), before + 1);
}

TEST_P(Extremes, ALaunchWhoseIndexWouldWrapIsRefused) {
    ComputeDevice& device = *engine().device();
    Buffer<std::uint32_t> values(device, 1);
    EXPECT_THROW(Kernels<float>{device}.sum_chunks(3'000'000'000, 0, 0, values, values), RunError);
}

TEST(Limits, LinksAreNumberedPast31BitsAndRefusedPast32) {
    constexpr std::uint32_t degree = 1'000'000;
    LinkRows<float> plan(std::vector<std::uint32_t>(3200, degree), degree);
    EXPECT_EQ(plan.places(), 3'200'000'000);
    EXPECT_EQ(plan.take_place(3199), (3200 - SLICE_ROWS) * degree + SLICE_ROWS - 1);
    EXPECT_THROW(LinkRows<float>(std::vector<std::uint32_t>(4320, degree), degree), InputError);
}

TEST(Limits, MemoryIsThatOfTheTightestControlGroup) {
    const std::filesystem::path root = testing::TempDir() + "groups." + std::to_string(getpid());
    const auto write = [&](const char* name, const char* text) {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream(root / name) << text;
    };
    EXPECT_GT(host_memory(root), 100'000'000);
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/memory.max", "max\n");
    write("sys/fs/cgroup/job/memory.max", "5000000\n");
    EXPECT_EQ(host_memory(root), 5'000'000);
    write("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n");
    write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3000000\n");
    EXPECT_EQ(host_memory(root), 3'000'000);

    EXPECT_EQ(within_cpu_quota(64, root), 64);
    write("proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/job\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "400000\n");
    write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(within_cpu_quota(64, root), 4);
    EXPECT_EQ(within_cpu_quota(2, root), 2);
    write("proc/self/cgroup", "0::/job/step\n");
    write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    write("sys/fs/cgroup/job/cpu.max", "20000 100000\n");
    EXPECT_EQ(within_cpu_quota(64, root), 1);
    std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace springtide
