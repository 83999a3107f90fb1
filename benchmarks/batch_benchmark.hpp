// Variants of a small scene as an ensemble, against one after another. docs/fit.md gives the
// method.
#pragma once

#include "solvers/simulation.hpp"

namespace springtide {

struct BatchBenchmark {
    std::string name;
    std::string accumulate;
    std::size_t particles = 0;  // that move, in each variant
    std::size_t variants = 0;
    std::uint64_t steps = 0;  // of them all
    double seconds = 0;       // for them all, together
    std::uint64_t launches = 0;
    std::size_t timed_alone = 0;  // evenly spaced among the variants
    double seconds_alone = 0;     // for them all, from those by the number of steps
    double difference = 0;        // of the probes between the two ways, over their range
};

// A fluid and a beam. Each is told to `starting` first.
std::vector<BatchBenchmark> benchmark_batches(
    const Engine& engine, const std::function<void(const std::string&)>& starting);

}  // namespace springtide
