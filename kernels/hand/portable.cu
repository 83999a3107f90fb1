// The hand's kernels, compiled for CUDA.
#include "kernels/cuda/entry.cuh"
#include "kernels/hand/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace handling {

constexpr unsigned block_size = 128;

#define DEFINE(name) CUDA_SINGLE_GLOBAL(HandSource, name, block_size)
SPRINGTIDE_HAND_KERNELS(DEFINE)

#define ENTRY(name) CUDA_SINGLE_ENTRY(HandSource, name, block_size),
const CudaEntry entries[] = {SPRINGTIDE_HAND_KERNELS(ENTRY)};

}  // namespace handling
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Handling, true>() {
    return {handling::entries, std::extent_v<decltype(handling::entries)>};
}

template <>
Table<CudaEntry> tuned_cuda_kernels<Handling, true>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
