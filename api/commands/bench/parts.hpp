// The parts of springtide bench, and what they share.
#pragma once

#include "api/commands/bench/bench.hpp"
#include "api/commands/bench/summary.hpp"
#include "benchmarks/step_benchmark.hpp"

namespace springtide::commands {

struct Bench {
    const Options& options;
    const BenchOptions& own;
    const Engine& engine;
    double opening_seconds;  // that the engine took
    BenchSize size;
    Report& report;
    Summary summary{};

    template <class Value>
    [[nodiscard]] Value by_size(const Value& full, const Value& small, const Value& tiny) const {
        if (size == BenchSize::full) return full;
        return size == BenchSize::small ? small : tiny;
    }

    // For so many steps at full size, and fewer at the others.
    [[nodiscard]] StepBenchmark time_steps(const SceneDefinition& scene, std::uint64_t steps,
                                           const Engine& on) const;

    // Another device, with the same options as far as it has them.
    [[nodiscard]] Engine engine_on(Backend backend, int index, int threads = 0) const;
    // The GPU under both back ends, in that order. It is empty if the device is no such GPU.
    [[nodiscard]] std::vector<Engine> cuda_and_opencl() const;

    void print(const std::string& paragraph);
};

constexpr const char* needs_both = "it needs a GPU that has both CUDA and OpenCL";

// Each gives why any of its figures has no value.
std::string bench_sph(Bench& bench);
std::string bench_kleefsman(Bench& bench);
std::string bench_cpu(Bench& bench);
std::string bench_opencl(Bench& bench);
std::string bench_features(Bench& bench);
std::string bench_small(Bench& bench);
std::string bench_sort(Bench& bench);
std::string bench_soft(Bench& bench);
std::string bench_stiff(Bench& bench);
std::string bench_coupled(Bench& bench);
std::string bench_frames(Bench& bench);
std::string bench_setup(Bench& bench);
std::string bench_capacity(Bench& bench);
std::string bench_springs(Bench& bench);
std::string bench_scaling(Bench& bench);
std::string bench_ranks(Bench& bench);
std::string bench_batch(Bench& bench);
std::string bench_surface(Bench& bench);

// Such as "82,350 particles".
std::string count_of(const StepBenchmark& result);
Json json_of(const StepBenchmark& result);

// One column for each, under its heading: its size and step, and each kernel, slowest first.
using StepColumns = std::vector<std::pair<std::string, StepBenchmark>>;
std::string step_table(const std::string& title, const StepColumns& columns);

}  // namespace springtide::commands
