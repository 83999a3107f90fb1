// Compares the accumulation strategies on one scene and device. docs/accumulation.md gives the
// method.
#pragma once

#include "studies/validate/agreement.hpp"

namespace springtide {

struct StrategyResult {
    Accumulate accumulate = Accumulate::gather;
    std::optional<std::string> obstacle;  // why the device cannot run it; the rest is then unset
    std::optional<std::string> failure;  // why its run did not count; its step is then not reported
    Timing step;
    Timing forces;
    double error = 0;  // of the forces against the reference, relative L2
    bool repeatable = false;
    std::size_t bytes = 0;
    std::map<std::string, double> kernel_ms;  // in one step, each timed alone

    [[nodiscard]] bool counts() const { return !obstacle && !failure; }
};

// Moving the positions and velocities of every particle between host and device.
struct Transfers {
    std::size_t bytes = 0;
    Timing upload;
    Timing download;
};

struct Comparison {
    std::string label;  // what sets it apart from the others in a study
    std::string backend;
    std::string device;
    Precision precision = Precision::single;
    std::vector<StrategyResult> strategies;
    Transfers transfers;

    // The one with the shortest step, and the runner-up, among those that count. Null if there is
    // none.
    [[nodiscard]] const StrategyResult* ranked(std::size_t place = 0) const;
    [[nodiscard]] std::string verdict() const;
};

// The state is that of the reference's model. If the engine names a strategy, it alone is run.
Comparison compare_strategies(const RateComparison& reference, const Engine& engine,
                              const TimingPlan& plan = thorough_timing);

// Steps, as work to be timed.
Repeatable repeated_steps(const Model& model, Solver& solver);

}  // namespace springtide
