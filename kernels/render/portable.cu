// The renderer's kernels, compiled for CUDA.
#include "kernels/cuda/entry.cuh"
#include "kernels/render/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace rendering {

constexpr unsigned block_size = 128;

#define DEFINE(name) CUDA_SINGLE_GLOBAL(RenderSource, name, block_size)
SPRINGTIDE_RENDER_KERNELS(DEFINE)

#define ENTRY(name) CUDA_SINGLE_ENTRY(RenderSource, name, block_size),
const CudaEntry entries[] = {SPRINGTIDE_RENDER_KERNELS(ENTRY)};

}  // namespace rendering
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Rendering, true>() {
    return {rendering::entries, std::extent_v<decltype(rendering::entries)>};
}

template <>
Table<CudaEntry> tuned_cuda_kernels<Rendering, true>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
