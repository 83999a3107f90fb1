// Times the upscaling network with one family of kernels.
#pragma once

#include "benchmarks/pass_benchmark.hpp"
#include "engine/image/cnn/network_pass.hpp"

namespace springtide::upscaling {

struct NetworkBenchmark {
    ImageFormat format;  // of the result
    double ms = 0;
    std::optional<double> ms_with_transfers;  // on a GPU
    PassCost cost;
    std::size_t scratch_bytes = 0;
    std::map<std::string, double> kernel_ms;
};

NetworkBenchmark benchmark_network(ComputeDevice& device, const Layers& layers, Method method);

}  // namespace springtide::upscaling
