#include "studies/fit/search.hpp"

#include <gtest/gtest.h>

namespace springtide::fitting {
namespace {

struct Searcher {
    const char* name;
    Ending (*search)(const Function&, const SearchOptions&);
};

std::ostream& operator<<(std::ostream& stream, const Searcher& searcher) {
    return stream << searcher.name;
}

struct Searched {
    Ending ending = Ending::stopped;
    Numbers best;
    Outcome outcome;
    std::vector<Numbers> asked;
};

void search_with(const Searcher& searcher, const std::function<Outcome(const Numbers&)>& function,
                 const Numbers& start, std::uint64_t seed, Searched& found) {
    const auto answer = [&](const std::vector<Numbers>& points) {
        std::vector<Outcome> outcomes;
        for (const Numbers& point : points) {
            for (const double number : point) EXPECT_TRUE(number >= 0 && number <= 1) << number;
            found.asked.push_back(point);
            if (!outcomes.emplace_back(function(point)).beats(found.outcome)) continue;
            found.best = point;
            found.outcome = outcomes.back();
        }
        return found.asked.size() < 30'000 ? std::optional(outcomes) : std::nullopt;
    };
    found.ending = searcher.search(answer, {start, 1e-5, 6 + 3 * start.size(), seed, 1e-5});
}

// With both methods and several seeds, to within 100 times the tolerance.
void expect_minimum(const std::function<Outcome(const Numbers&)>& function, const Numbers& start,
                    const Numbers& minimum) {
    for (const Searcher& searcher :
         {Searcher{"CMA-ES", search_by_cma_es}, Searcher{"L-BFGS", search_by_lbfgs}}) {
        for (std::uint64_t seed = 1; seed <= 5; ++seed) {
            SCOPED_TRACE(testing::Message() << searcher << ", seed " << seed);
            Searched found;
            search_with(searcher, function, start, seed, found);
            EXPECT_EQ(found.ending, Ending::converged);
            EXPECT_EQ(found.outcome.violation(), 0);
            for (std::size_t k = 0; k < minimum.size(); ++k)
                EXPECT_NEAR(found.best.at(k), minimum[k], 1e-3);

            Searched again;
            search_with(searcher, function, start, seed, again);
            EXPECT_TRUE(again.asked == found.asked);
        }
    }
}

double squared(double value) { return value * value; }

TEST(Search, ItFollowsRosenbrocksValley) {
    const auto valley = [](const Numbers& at) {
        const double x = 4 * at[0] - 2;
        return Outcome{100 * squared(4 * at[1] - 2 - x * x) + squared(1 - x)};
    };
    expect_minimum(valley, {0.2, 0.75}, {0.75, 0.75});
}

TEST(Search, ItFindsTheBottomOfANarrowTiltedBowlOfAnySize) {
    for (const double size : {1e-12, 1e9}) {
        const auto bowl = [&](const Numbers& at) {
            double sum = 0;
            double value = 0;
            for (std::size_t k = 0; k < at.size(); ++k) {
                sum += at[k] - 0.3;
                value += std::pow(5, double(k)) * sum * sum;
            }
            return Outcome{size * value};
        };
        expect_minimum(bowl, Numbers(6, 0.8), Numbers(6, 0.3));
    }
}

TEST(Search, AMinimumBeyondABoundIsFoundOnIt) {
    const auto bowl = [](const Numbers& at) {
        return Outcome{squared(at[0] - 1.5) + squared(at[1] - 0.4 * at[0]) + squared(at[2] + 1)};
    };
    expect_minimum(bowl, {0.5, 0.5, 1}, {1, 0.4, 0});
}

TEST(Search, ItEndsOnTheConstraintsThatBindFromAStartThatBreaksThem) {
    const auto in_a_circle = [](const Numbers& at) {
        return Outcome{-3 * at[0] - 4 * at[1],
                       {1e6 * (std::hypot(at[0], at[1]) - 0.5), at[0] - 0.9}};
    };
    expect_minimum(in_a_circle, {0.95, 0.6}, {0.3, 0.4});
}

TEST(Search, PointsThatFailArePassedOver) {
    const auto with_a_cliff = [](const Numbers& at) {
        return at[0] > 0.62
                   ? Outcome{}
                   : Outcome{std::sqrt(1e-3 + squared(at[0] - 0.6) + squared(at[1] - 0.5))};
    };
    expect_minimum(with_a_cliff, {0.1, 0.2}, {0.6, 0.5});
}

TEST(Search, ItGivesUpIfEveryPointFails) {
    for (const auto search : {search_by_cma_es, search_by_lbfgs}) {
        Searched found;
        search_with(
            {"", search}, [](const Numbers&) { return Outcome{}; }, {0.5}, 1, found);
        EXPECT_EQ(found.ending, Ending::stalled);
        EXPECT_LT(found.asked.size(), 200U);
    }
}

}  // namespace
}  // namespace springtide::fitting
