#include "studies/sweep/ensemble.hpp"

#include <fmt/format.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "engine/compute/batch/batch.hpp"
#include "engine/compute/batch/share_out.hpp"
#include "engine/compute/buffer.hpp"
#include "studies/sweep/memory_budget.hpp"
#include "studies/sweep/probe_history.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

class Ensembles : public OnTarget {
  protected:
    struct Together {
        std::vector<RunSummary> histories;
        std::vector<std::exception_ptr> failures;
        std::uint64_t launches;
    };

    using Build = std::function<Model(std::size_t)>;

    static Together run_together(const Engine& engine, std::size_t count, const Build& build,
                                 double until, std::size_t at_once = Ensemble::largest_batch) {
        Ensemble ensemble(engine, at_once);
        std::vector<RunSummary> histories(count);
        const auto run = [&](std::size_t k, const Model& model, Solver& solver) {
            histories[k] = probe_history(model, solver, until);
        };
        std::vector<std::exception_ptr> failures = ensemble.run({count, build, run});
        return {std::move(histories), std::move(failures), ensemble.launches()};
    }

    // A batched form is compiled apart, and may round differently, so this allows for a few
    // roundings of single precision in each of some hundred steps.
    static void expect_as_alone(const Engine& engine, const Model& model, const RunSummary& history,
                                double until) {
        const RunSummary alone =
            probe_history(model, *start_simulation(model, engine).solver, until);
        EXPECT_EQ(history.steps, alone.steps);
        ASSERT_EQ(history.probe_times, alone.probe_times);
        for (std::size_t p = 0; p < alone.probes.size(); ++p) {
            const auto [least, most] = std::ranges::minmax(alone.probes[p].values);
            EXPECT_GT(most, least);
            EXPECT_THAT(history.probes[p].values,
                        testing::Pointwise(testing::DoubleNear(2e-5 * (most - least)),
                                           alone.probes[p].values));
        }
    }
};

// They differ in their time steps, their numbers of particles and the sizes of their grids.
Model oil_variant(std::size_t k) {
    return shipped_model("fit/oil.toml",
                         {fmt::format("fluid.oil.viscosity={}", 1e-3 * double(1 + 3 * k)),
                          fmt::format("simulation.spacing={}", k % 3 == 2 ? 0.004 : 0.008),
                          "probes.drag={ kind = 'force', of = 'lid' }"});
}

Model beam_variant(std::size_t k) {
    return shipped_model(
        "fit/beam.toml",
        {fmt::format("body.beam.youngs_modulus={}", 1e5 * double(1 + k)), "body.beam.damping=10"});
}

// A batch of both has queues with little in common.
Model mixed_variant(std::size_t k) { return k % 2 == 0 ? oil_variant(k / 2) : beam_variant(k); }

TEST_P(Ensembles, VariantsGiveWhatTheyGiveAlone) {
    for (const Accumulate strategy : {Accumulate::gather, Accumulate::fixed}) {
        // PoCL takes too long to compile a second set of kernels.
        if (strategy == Accumulate::fixed && !engine().device()->info().gpu) continue;
        const Engine chosen = engine().with(strategy);
        const Together together = run_together(chosen, 9, mixed_variant, 0.03, 6);
        for (std::size_t k = 0; k < 9; ++k) {
            SCOPED_TRACE(k);
            ASSERT_FALSE(together.failures[k]);
            expect_as_alone(chosen, mixed_variant(k), together.histories[k], 0.03);
        }
    }
}

TEST_P(Ensembles, AFullBatchAndMoreGivesWhatEachGivesAlone) {
    if (!engine().device()->info().gpu) GTEST_SKIP() << "it takes a GPU to be quick";
    const auto build = [](std::size_t k) {
        return shipped_model("fit/oil.toml",
                             {"simulation.spacing=0.002",
                              fmt::format("fluid.oil.viscosity={}", 1e-5 * double(1 + k))});
    };
    const Together together = run_together(engine(), 260, build, 0.02);
    EXPECT_THAT(together.failures, testing::Each(testing::IsFalse()));
    // In so thin an oil, some probes see nothing but rounding yet. So the sums must be made in a
    // batch's order, which the kernels for few particles do not keep.
    SolverOptions options = engine().options();
    options.device_options.for_few = false;
    const Engine alone(options);
    for (const std::size_t k : {0, 1, 128, 255, 256, 259})
        expect_as_alone(alone, build(k), together.histories[k], 0.02);
}

TEST_P(Ensembles, AVariantGivesTheSameBitsInAnyCompany) {
    const Together few = run_together(engine(), 2, mixed_variant, 0.02);
    const Together many = run_together(engine(), 8, mixed_variant, 0.02);
    for (std::size_t k = 0; k < 2; ++k)
        EXPECT_EQ(few.histories[k].probes.at(0).values, many.histories[k].probes.at(0).values);
}

TEST_P(Ensembles, OneThatDivergesOrCannotBeBuiltLeavesTheRestAlone) {
    const auto build = [](std::size_t k) {
        if (k == 0 || k == 3) return shipped_model("fit/beam.toml", {"body.beam.density=-1"});
        if (k == 2) return shipped_model("fit/beam.toml", {"simulation.time_step=0.005"});
        return beam_variant(k);
    };
    const Together together = run_together(engine(), 5, build, 0.1);
    ASSERT_TRUE(together.failures[0] && together.failures[2] && together.failures[3]);
    EXPECT_THROW(std::rethrow_exception(together.failures[0]), InputError);
    EXPECT_THROW(std::rethrow_exception(together.failures[2]), VariantError);
    EXPECT_THROW(std::rethrow_exception(together.failures[3]), InputError);
    for (const std::size_t k : {1, 4}) {
        ASSERT_FALSE(together.failures[k]);
        expect_as_alone(engine(), build(k), together.histories[k], 0.1);
    }
}

TEST_P(Ensembles, VariantsThatAreAlikeTakeNoMoreLaunchesThanOne) {
    if (!can_batch(*engine().device(), Precision::single)) GTEST_SKIP() << "it has threads instead";
    const auto alike = [](std::size_t) { return oil_variant(0); };
    const std::uint64_t of_one = run_together(engine(), 1, alike, 0.01).launches;
    EXPECT_GT(of_one, 50U);
    EXPECT_EQ(run_together(engine(), 12, alike, 0.01).launches, of_one);
}

TEST_P(Ensembles, EachJobOfABatchGetsItsOwnBytesBack) {
    if (!can_batch(*engine().device(), Precision::single)) GTEST_SKIP() << "it has threads instead";
    Batch batch(*engine().device(), 2);
    constexpr std::size_t greedy = 7;
    const auto job = [](std::size_t k, ComputeDevice& device) {
        std::vector<std::uint8_t> bytes(k == greedy ? 1U << 25U
                                                    : 40 + k * k * 31 + (k == 20 ? 1U << 23U : 0));
        std::iota(bytes.begin(), bytes.end(), std::uint8_t(k));
        Buffer<std::uint8_t> buffer(device, bytes);
        device.clear(buffer.handle(), k + 9);
        std::fill_n(bytes.begin(), k + 9, 0);
        EXPECT_TRUE(buffer.download() == bytes) << k;
        EXPECT_EQ(buffer.at(k + 9), bytes[k + 9]);
    };
    const std::vector<std::exception_ptr> failures = batch.run(40, 1U << 24U, job);
    for (std::size_t k = 0; k < failures.size(); ++k) ASSERT_EQ(bool(failures[k]), k == greedy);
    EXPECT_THROW(std::rethrow_exception(failures[greedy]), ArenaFull);
}

TEST_P(Ensembles, LargerVariantsAreNotAllBuiltBeforeAnyIsRun) {
    // The first is tiny, and three of the others fill a batch. Wall particles count, though
    // these lie outside the domain and so cost little.
    const Model small = oil_variant(0);
    WallParticle far = small.walls.front();
    far.position.z() += 100;
    std::atomic<int> built = 0;
    std::atomic<int> built_at_first_run = 0;
    std::vector<int> runs(7);
    const auto build = [&](std::size_t k) {
        ++built;
        Model model = small;
        if (k > 0) model.walls.resize(700'000, far);
        return model;
    };
    const auto run = [&](std::size_t k, const Model& /*model*/, Solver& /*solver*/) {
        int none = 0;
        built_at_first_run.compare_exchange_strong(none, built);
        ++runs[k];
    };
    SolverOptions options = engine().options();
    options.device_options.threads = 1;
    options.accumulate = Accumulate::gather;
    EXPECT_THAT(Ensemble(Engine(options)).run({runs.size(), build, run}), testing::Each(nullptr));
    EXPECT_THAT(runs, testing::Each(1));
    EXPECT_LE(built_at_first_run, 4);
}

TEST(MemoryBudgets, NoMoreRunAtOnceThanFitAndOneThatIsTooLargeRunsAlone) {
    for (const auto& [size, most] : {std::pair{40, 2}, {60, 1}, {500, 1}}) {
        MemoryBudget budget(100);
        std::atomic<int> running = 0;
        std::atomic<int> done = 0;
        share_among_threads(0, 24, 6, [&, size = size, most = most](std::size_t, std::size_t) {
            MemoryBudget::Share share(budget);
            share.resize(size);
            EXPECT_LE(++running, most);
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            --running;
            ++done;
        });
        EXPECT_EQ(done, 24);
    }
}

RUN_ON(Ensembles, backends());

}  // namespace
}  // namespace springtide
