// The portable traversals, compiled for CUDA.
#include "kernels/sph/cuda_entry.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

namespace portable {

constexpr unsigned block_size = 128;

// clang-format off
#define GATHERED(name, Name) EACH(sph_##name, name##_gather)
#define REACTING(name, Name) GATHERED(name, Name) EACH(sph_##name##_scatter, name##_scatter)
#define FLUID(name, Name, first) REACTING(name, Name) EACH(sph_##name##_join, name##_join)

#define EACH(kernel, traversal) CUDA_PASS(kernel, (block_size), S::traversal(work, in))
SPH_PASSES(FLUID, GATHERED, GATHERED, REACTING, GATHERED)
#undef EACH

#define EACH(kernel, traversal) CUDA_PASS_ENTRY(kernel, block_size)
const CudaEntry sph_entries[] = {SPH_PASSES(FLUID, GATHERED, GATHERED, REACTING, GATHERED)};
// clang-format on

}  // namespace portable
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<Sph, FAST_MATHS != 0>() {
    return {portable::sph_entries, std::extent_v<decltype(portable::sph_entries)>};
}

}  // namespace springtide::kernels
