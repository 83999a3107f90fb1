// Times several pieces of work against each other.
#pragma once

#include <functional>
#include <vector>

namespace springtide {

struct Timing {
    double median = 0;  // ms
    double spread = 0;  // ms between the quartiles
};

struct TimingPlan {
    int rounds;  // at most; the budget may cut them to three, and very slow work to one
    double
        burst;  // s that one sample should last, so that the clock and the waiting count for little
    double budget;  // s after which no more rounds start
};

constexpr TimingPlan thorough_timing{15, 0.01, 3};
constexpr TimingPlan quick_timing{5, 0.0005, 0.02};

// Does something this many times, and waits until it is done.
using Repeatable = std::function<void(int times)>;

// The time for doing each once. All are warmed up, and then take turns, so that a drift in the
// machine's speed falls on all alike.
std::vector<Timing> time_in_turns(const std::vector<Repeatable>& contenders,
                                  const TimingPlan& plan);

}  // namespace springtide
