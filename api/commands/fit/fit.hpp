#pragma once

#include "api/commands/common/command.hpp"

namespace springtide::commands {

// What is absent is as the fit file says.
struct FitOptions {
    bool resume = false;
    std::string plot;
    std::optional<bool> by_gradients;  // L-BFGS, and not CMA-ES
    std::optional<std::size_t> population;
    std::optional<std::size_t> evaluations;
    std::optional<std::size_t> seed;
    std::optional<double> wall_time;  // s
};

Report fit(const Options& options, const FitOptions& own);

}  // namespace springtide::commands
