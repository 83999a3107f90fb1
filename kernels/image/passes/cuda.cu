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
// With more blocks of the blur on a multiprocessor, its window would not fit in registers.
CUDA_SINGLE_GLOBAL(PassSourceOf<true>, blur_in_tiles, PassSource::GROUP_SIZE, 5)
CUDA_SINGLE_GLOBAL(PassSourceOf<true>, lift_in_tiles, PassSource::LIFTED_TILE, 3)
CUDA_SINGLE_GLOBAL(PassSourceOf<true>, unlift_in_tiles, PassSource::LIFTED_TILE, 4)
const CudaEntry entries[] = {
    STAGED_PASS_KERNELS(ENTRY) ENTRY(blur_in_tiles)
        CUDA_SINGLE_ENTRY(PassSource, lift_in_tiles, PassSource::LIFTED_TILE),
    CUDA_SINGLE_ENTRY(PassSource, unlift_in_tiles, PassSource::LIFTED_TILE)};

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
