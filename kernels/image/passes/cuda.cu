// The image passes' kernels and their specialisations, compiled for CUDA.
#include "kernels/backends/cuda/entry.cuh"
#include "kernels/image/passes/source.hpp"

#define ENTRY(name) CUDA_SINGLE_ENTRY(PassSource, name, PassSource::GROUP_SIZE),

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace portable_passes {

#define DEFINE_PORTABLE(name) CUDA_SINGLE_GLOBAL(PassSource, name, PassSource::GROUP_SIZE)
PASS_KERNELS(DEFINE_PORTABLE)
const CudaEntry entries[] = {PASS_KERNELS(ENTRY)};

}  // namespace portable_passes

namespace tuned_passes {

#define DEFINE_TUNED(name) CUDA_SINGLE_GLOBAL(PassSourceOf<true>, name, PassSource::GROUP_SIZE)
STAGED_PASS_KERNELS(DEFINE_TUNED)
const CudaEntry entries[] = {STAGED_PASS_KERNELS(ENTRY)};

}  // namespace tuned_passes
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Passes, true>() {
    return {portable_passes::entries, std::extent_v<decltype(portable_passes::entries)>};
}

template <>
Table<CudaEntry> tuned_cuda_kernels<Passes, true>() {
    return {tuned_passes::entries, std::extent_v<decltype(tuned_passes::entries)>};
}

}  // namespace springtide::kernels
