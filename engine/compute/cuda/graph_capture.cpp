#include "engine/compute/cuda/graph_capture.hpp"

#include "engine/compute/cuda/calls.hpp"

namespace springtide::cuda {

GraphCapture::GraphCapture(cudaStream_t stream) : stream_(stream) {
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
}

GraphCapture::~GraphCapture() {
    cudaGraph_t graph = nullptr;
    if (!ended_ && cudaStreamEndCapture(stream_, &graph) == cudaSuccess)
        check_release(cudaGraphDestroy(graph));
}

std::shared_ptr<CUgraph_st> GraphCapture::end() {
    ended_ = true;
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_, &graph), "recording a graph");
    return own(graph, cudaGraphDestroy);
}

auto GraphCapture::last_nodes() const -> Nodes {
    cudaStreamCaptureStatus status{};
    const cudaGraphNode_t* nodes = nullptr;
    std::size_t count = 0;
#if CUDART_VERSION >= 13000
    const cudaGraphEdgeData* edges = nullptr;
    check(cudaStreamGetCaptureInfo(stream_, &status, nullptr, nullptr, &nodes, &edges, &count),
          "reading a graph");
#else
    check(cudaStreamGetCaptureInfo(stream_, &status, nullptr, nullptr, &nodes, &count),
          "reading a graph");
#endif
    return {nodes, nodes + count};
}

void GraphCapture::set_last_nodes(Nodes nodes) {
    constexpr unsigned replace = cudaStreamSetCaptureDependencies;
#if CUDART_VERSION >= 13000
    check(
        cudaStreamUpdateCaptureDependencies(stream_, nodes.data(), nullptr, nodes.size(), replace),
        "branching a graph");
#else
    check(cudaStreamUpdateCaptureDependencies(stream_, nodes.data(), nodes.size(), replace),
          "branching a graph");
#endif
}

void GraphCapture::branch(const std::function<void()>& aside, const std::function<void()>& main) {
    const Nodes before = last_nodes();
    ++asides_;
    aside();
    --asides_;
    Nodes ends = last_nodes();
    set_last_nodes(before);
    main();
    if (ends == before) return;
    if (const Nodes of_main = last_nodes(); of_main != before)
        ends.insert(ends.end(), of_main.begin(), of_main.end());
    set_last_nodes(ends);
}

bool GraphCapture::follows_one_kernel() const {
    const Nodes nodes = last_nodes();
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    if (nodes.size() == 1) check(cudaGraphNodeGetType(nodes[0], &type), "reading a graph");
    return type == cudaGraphNodeTypeKernel;
}

std::vector<cudaLaunchAttribute> GraphCapture::attributes_of_next(bool waits) {
    std::vector<cudaLaunchAttribute> attributes;
    if (asides_ > 0) {
        attributes.emplace_back().id = cudaLaunchAttributePriority;
        attributes.back().val.priority = -1;  // A lower number is a higher priority.
    }
    if (waits && follows_one_kernel()) {
        attributes.emplace_back().id = cudaLaunchAttributeProgrammaticStreamSerialization;
        attributes.back().val.programmaticStreamSerializationAllowed = 1;
    }
    return attributes;
}

}  // namespace springtide::cuda
