// The portable kernels, compiled for CUDA.
#include "kernels/backends/cuda/entry.cuh"
#include "kernels/physics/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace portable {

constexpr unsigned block_size = 128;

#define DEFINE(name) CUDA_GLOBAL(Source, name, block_size)
SPRINGTIDE_KERNELS(DEFINE)

#define ENTRY(name) CUDA_ENTRY(name, block_size),
const CudaEntry entries[] = {SPRINGTIDE_KERNELS(ENTRY)};

}  // namespace portable
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Physics, FAST_MATHS != 0>() {
    return {portable::entries, std::extent_v<decltype(portable::entries)>};
}

}  // namespace springtide::kernels
