// Runs a test on every back end. One that is not on this machine reports itself skipped.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "solvers/simulation.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

struct Target {
    const char* name;
    Backend backend;
    ComputeOptions options;
};

std::ostream& operator<<(std::ostream& stream, const Target& target);

// Each back end as users get it.
std::vector<Target> backends();
// And with each instruction set, with the kernels of large scenes in place of those for few
// particles, and with the portable kernels in place of the tuned ones.
std::vector<Target> variants();

class OnTarget : public testing::TestWithParam<Target> {
  protected:
    void SetUp() override;

    // It gathers. Engines are opened once and shared between tests.
    [[nodiscard]] static const Engine& engine(Precision precision = Precision::single);
    // One for each precision and strategy that the device has.
    [[nodiscard]] static std::vector<Engine> every_engine();
    // The same in single precision alone, for long runs.
    [[nodiscard]] static std::vector<Engine> every_strategy_engine();
};

std::string describe(const Engine& engine);
void expect_all_hold(const std::vector<Check>& checks);
Model model_of(const std::string& text, const std::vector<std::string>& overrides = {});
Model shipped_model(const std::string& name, const std::vector<std::string>& overrides = {});

// The state at a time, failing the test if the run diverges first.
Particles state_at(Solver& solver, double time);

#define RUN_ON(Suite, targets)                                      \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(targets), \
                             testing::PrintToStringParamName())

}  // namespace springtide
