// Captures the work of one stream as a graph, and shapes that graph so that it runs with short
// pauses between its kernels.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <vector>

namespace springtide::cuda {

class GraphCapture {
  public:
    explicit GraphCapture(cudaStream_t stream);
    GraphCapture(const GraphCapture&) = delete;
    GraphCapture& operator=(const GraphCapture&) = delete;
    // It drops a capture that has not ended.
    ~GraphCapture();

    std::shared_ptr<CUgraph_st> end();

    // As ComputeDevice::overlap. An empty branch leaves no trace in the graph.
    void branch(const std::function<void()>& aside, const std::function<void()>& main);

    // For the next kernel: its priority, and whether it starts before the last one has ended. It
    // can do that only if it `waits`, as kernels/backends/cuda/dialect.cuh describes.
    std::vector<cudaLaunchAttribute> attributes_of_next(bool waits);

  private:
    using Nodes = std::vector<cudaGraphNode_t>;

    // The nodes on which the next one will depend.
    [[nodiscard]] Nodes last_nodes() const;
    void set_last_nodes(Nodes nodes);
    [[nodiscard]] bool follows_one_kernel() const;

    cudaStream_t stream_;
    bool ended_ = false;
    int asides_ = 0;  // under way, within each other
};

}  // namespace springtide::cuda
