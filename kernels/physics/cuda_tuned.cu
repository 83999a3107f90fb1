// CUDA's specialisations of the physics.
#include "kernels/backends/cuda/entry.cuh"
#include "kernels/solids/cuda_coasting.cuh"
#include "kernels/solids/cuda_springs.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace tuned {

constexpr unsigned spring_block = 256;
CUDA_GLOBAL(TunedSprings, gather_records, spring_block)

// The launch of `coast` gives its block size.
const CudaEntry entries[] = {
    CUDA_ENTRY(gather_records, spring_block),
#if FAST_MATHS
    {"coast", reinterpret_cast<const void*>(coast<float>),
     reinterpret_cast<const void*>(coast<double>), 0},
#else
    {"coast", reinterpret_cast<const void*>(coast<float>), nullptr, 0},
#endif
};

}  // namespace tuned
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> tuned_cuda_kernels<Physics, FAST_MATHS != 0>() {
    return {tuned::entries, std::extent_v<decltype(tuned::entries)>};
}

}  // namespace springtide::kernels
