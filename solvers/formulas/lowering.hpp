// Turns an expression into what a device runs. All that is the same for every particle and instant,
// numbers and parameters too, is worked out on the host in double precision and passed as data. So
// scenes that differ in such values alone share one kernel.
#pragma once

#include "engine/expression/expression.hpp"

namespace springtide {

struct Lowered {
    struct Step {
        expression::Operation operation;
        std::uint32_t target;
        std::array<std::uint32_t, 3> operands;
    };

    // Registers hold the inputs, then the uniforms, and then what the steps make. The first
    // uniform is left for the time at which a batch begins.
    std::vector<double> uniforms{0};
    std::uint32_t registers = 0;
    std::vector<Step> steps;
    std::uint32_t timed = 0;        // The first steps depend on time alone.
    std::uint32_t before_last = 0;  // The steps after these serve only the last result.
    std::vector<std::uint32_t> results;
    std::uint32_t inputs_used = 0;  // a bit for each
};

// `inputs` has the parameters' values, after the slots that a kernel fills.
Lowered lower(const expression::Expression& expression, std::span<const double> inputs);

}  // namespace springtide
