// CUDA's specialisations of the physics.
#include "kernels/cuda/entry.cuh"
#include "kernels/cuda/tuned_springs.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace tuned {

constexpr unsigned spring_block = 256;
CUDA_GLOBAL(TunedSprings, gather_records, spring_block)

const CudaEntry entries[] = {CUDA_ENTRY(gather_records, spring_block)};

}  // namespace tuned
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> tuned_cuda_kernels<Physics, FAST_MATHS != 0>() {
    return {tuned::entries, std::extent_v<decltype(tuned::entries)>};
}

}  // namespace springtide::kernels
