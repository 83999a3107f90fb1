// Histograms on every back end and with every strategy, and the comparison of those strategies.
#include "studies/histogram/histogram.hpp"

#include <numeric>
#include <random>

#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"
#include "kernels/sph/pass_list.h"
#include "studies/ab/comparison.hpp"
#include "studies/ab/kernel_words.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

const Engine& reference_engine() {
    static const Engine engine(SolverOptions{.reference = true});
    return engine;
}

class Histograms : public OnTarget {
  protected:
    static void expect_agreement(const std::vector<double>& values,
                                 const std::vector<double>& weights,
                                 const std::vector<double>& edges,
                                 const std::vector<Engine>& engines) {
        const Histogram exact = make_histogram(reference_engine(), values, weights, edges);
        for (const Engine& one : engines) {
            const Histogram found = make_histogram(one, values, weights, edges);
            EXPECT_EQ(found.counts, exact.counts) << describe(one);
            for (std::size_t k = 0; k < exact.sums.size(); ++k)
                ASSERT_NEAR(found.sums[k], exact.sums[k], 1e-5 * std::abs(exact.sums[k]))
                    << describe(one) << ", bin " << k;
        }
    }
};
RUN_ON(Histograms, backends());

TEST_P(Histograms, EveryKernelPutsAValueOnTheRightSideOfAnEdge) {
    const std::vector<double> edges = even_edges(-0.3, 0.9, 12);
    std::vector<double> values{-0.0, 0.0, -1e300, 1e300};
    for (const double edge : edges)
        values.insert(values.end(), {std::nextafter(edge, -9), edge, std::nextafter(edge, 9)});
    std::vector<double> weights(values.size());
    std::iota(weights.begin(), weights.end(), 1);
    expect_agreement(values, weights, edges, every_engine());

    const Histogram found = make_histogram(engine(), std::vector{0.0, 1.0, 2.0, 2.5},
                                           std::vector{1e60, -2e60, 4e60, 1e60}, {0, 1, 2});
    EXPECT_THAT(found.counts, testing::ElementsAre(1, 2));
    EXPECT_NEAR(found.sums[1], 2e60, 1e54);
}

TEST_P(Histograms, MoreBinsThanAWorkGroupHoldsAgreeWithTheReference) {
    std::mt19937 generator(2);
    std::normal_distribution<double> normal;
    std::vector<double> values(150'000);
    std::vector<double> weights(values.size());
    for (double& value : values) value = normal(generator);
    for (double& weight : weights) weight = std::exp(normal(generator));
    expect_agreement(values, weights, even_edges(-3, 3, 2500), every_strategy_engine());
}

// Equal weights in two bins are the worst case: a plain float sum would stop growing at a sixth.
TEST_P(Histograms, AHundredMillionWeightsSumToOnePartIn100000) {
    std::vector<double> values(100'000'000, 0.1);
    for (std::size_t i = 0; i < values.size(); i += 10) values[i] = 0.7;
    for (const Engine& one : every_strategy_engine()) {
        const Histogram found = make_histogram(one, values, values, {0, 0.5, 1});
        EXPECT_THAT(found.counts, testing::ElementsAre(90'000'000, 10'000'000));
        EXPECT_NEAR(found.sums[0] / 9e6, 1, 1e-5) << describe(one);
        EXPECT_NEAR(found.sums[1] / 7e6, 1, 1e-5) << describe(one);
    }
}

using Finish = Standings::Outcome;

// Contenders with these times, on a machine whose samples scatter by a share `noise`, and are up to
// ten times too long with a chance of `stalls`. It has time for 40 blocks.
Race made_up_race(const std::vector<double>& times, double noise, double stalls, unsigned seed) {
    std::mt19937 random(seed);
    std::lognormal_distribution<double> scatter(0, noise);
    std::uniform_real_distribution<double> chance(0, 1);
    int blocks = 0;
    const auto sample = [&](std::size_t k) {
        const double stall = chance(random) < stalls ? 1 + 9 * chance(random) : 1;
        return std::optional(times[k] * scatter(random) * stall);
    };
    return run_race({times.size(), [&] { ++blocks; }, sample, [&] { return blocks >= 40; }});
}

TEST(Races, AClearLeadIsFoundOnABusyMachine) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        const Standings found = made_up_race({1.06, 0.58, 1.5}, 0.4, 0.3, seed).standings;
        ASSERT_EQ(found.outcome, Finish::fastest) << seed;
        ASSERT_EQ(found.leader, 1) << seed;
    }
}

TEST(Races, AQuietMachineNeedsOneBlock) {
    const Race race = made_up_race({1.1, 1}, 0.005, 0, 1);
    EXPECT_EQ(race.standings.outcome, Finish::fastest);
    EXPECT_EQ(race.standings.rounds, 11);
    EXPECT_LT(race.standings.rivals.at(0).least, 1.1);
    EXPECT_GT(race.standings.rivals.at(0).most, 1.1);
    EXPECT_NEAR(race.timings[0].median, 1.1, 0.01);
}

TEST(Races, EqualTimesAreLevelOrElseTooNoisy) {
    int wrong = 0;
    for (unsigned seed = 0; seed < 100; ++seed) {
        ASSERT_EQ(made_up_race({1, 1, 2}, 0.02, 0.05, seed).standings.outcome, Finish::level);
        wrong += int(made_up_race({1, 1}, 0.5, 0.3, seed).standings.outcome != Finish::too_noisy);
    }
    // Forty looks at 0.1% each allow a wrong call in at most 4% of races.
    EXPECT_LE(wrong, 4);
}

TEST(Races, TheIntervalIsThatOfTheSignTest) {
    // Of 30 fair coins, up to 5 heads have a chance of 0.016%, and up to 6 of 0.072%.
    std::vector<double> slower(30);
    std::iota(slower.begin(), slower.end(), 2);
    const Standings::Rival rival = judge_samples({std::vector(30, 1.0), slower}).rivals.at(0);
    EXPECT_EQ(rival.least, slower[5]);
    EXPECT_EQ(rival.most, slower[24]);
    EXPECT_EQ(judge_samples({std::vector(10, 1.0), std::vector(10, 9.0)}).outcome,
              Finish::too_noisy);
}

TEST(Races, AContenderThatDropsOutCannotWin) {
    int taken = 0;
    const auto sample = [&](std::size_t k) {
        return k == 0 && ++taken > 5 ? std::nullopt : std::optional(1.0 + double(k));
    };
    const Standings found = run_race({3, [] {}, sample, [] { return true; }}).standings;
    EXPECT_EQ(found.leader, 1);
    EXPECT_EQ(found.rivals.size(), 1);
}

TEST(Races, TheVerdictSaysWhatWasFound) {
    const auto verdict = [](const std::vector<double>& times, double noise) {
        const Race race = made_up_race(times, noise, 0, 1);
        Comparison comparison;
        comparison.standings = race.standings;
        comparison.strategies.resize(2);
        comparison.strategies[1].accumulate = Accumulate::cas;
        for (std::size_t k = 0; k < 2; ++k) comparison.strategies[k].step = race.timings[k];
        return comparison.verdict();
    };
    EXPECT_THAT(verdict({1.06, 0.58}, 1e-6),
                testing::StartsWith("cas is fastest, at 0.58 ms a step; gather takes 1.83 times"));
    EXPECT_THAT(verdict({1, 1.01}, 1e-6), testing::StartsWith("gather is level with cas"));
    EXPECT_THAT(verdict({1, 1}, 1), testing::StartsWith("The machine is too noisy"));
}

class Strategies : public OnTarget {};
RUN_ON(Strategies, backends());

TEST_P(Strategies, EachKernelOfAStepHasWords) {
    std::vector<Model> models{build_model(read_scene("tests/long_runs/everything.toml")),
                              shipped_model("hubs.toml", {"network.web.hubs.points=200"}),
                              shipped_model("cloth_on_sphere.toml", {"simulation.spacing=0.05"}),
                              shipped_model("droplet.toml", {"simulation.spacing=0.0006"}),
                              shipped_model("bungee.toml")};
    for (const Model& model : models) {
        for (const Engine& one : every_strategy_engine()) {
            const StartedSolver started = start_simulation(model, one);
            const auto times =
                one.device()->profile([&] { repeated_steps(model, *started.solver)(2); });
            EXPECT_FALSE(times.empty());
            for (const auto& [name, time] : times) EXPECT_NE(kernel_in_words(name), "") << name;
        }
    }
}

TEST(KernelWords, EveryPassOfSphHasThemInEveryTraversal) {
#define NAME(name, ...) "sph_" #name,
    for (const std::string name : {SPH_PASSES(NAME, NAME, NAME, NAME, NAME)}) {
        for (const char* suffix : {"", "_tiled", "_scatter", "_join", "_few", "_scatter_few"})
            EXPECT_NE(kernel_in_words(name + suffix), "") << name << suffix;
    }
#undef NAME
    EXPECT_EQ(kernel_in_words("sph_unheard_of_tiled"), "");
}

}  // namespace
}  // namespace springtide
