// Histograms on every back end and with every strategy.
#include "studies/histogram/histogram.hpp"

#include <random>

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

}  // namespace
}  // namespace springtide
