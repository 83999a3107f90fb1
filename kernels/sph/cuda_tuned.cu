// The candidate-filtered and the tiled traversals, compiled for CUDA.
#if FAST_MATHS
#define WITH_TILES
#endif
#include "kernels/neighbours/candidate_filter.cuh"
#include "kernels/sph/cuda_entry.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

namespace tuned {

constexpr unsigned fluid_block = 128;
// Most warps of the other kernels leave at once, and a small block gives their place back sooner.
constexpr unsigned sparse_block = 64;

// How many of a multiprocessor's threads must be resident, which bounds the registers of each: 56
// for 1152 threads, 64 for 1024, 80 for 768 and 96 for 640. The steps were chosen by timing.
template <template <class> class Description>
constexpr unsigned resident_threads() {
    using Pass = Description<SphSource<float>>;
    constexpr std::size_t reals = (sizeof(typename Pass::Own) + sizeof(typename Pass::Neighbour) +
                                   sizeof(typename Pass::Sums)) /
                                  sizeof(float);
    return reals <= 12 ? 1152 : reals <= 23 ? 1024 : reals <= 42 ? 768 : 640;
}

template <template <class> class Description, unsigned BlockSize, unsigned MostThreads = 2048>
constexpr unsigned resident_blocks = (resident_threads<Description>() < MostThreads
                                          ? resident_threads<Description>()
                                          : MostThreads) /
                                     BlockSize;

// clang-format off
#define GATHERED(name, Name) FILTERED(sph_##name, Name, sparse_block, gather<Name##Description<S>>)
#define ACROSS(name, Name) GATHERED(name, Name) TILED(sph_##name##_tiled, name##_tiled, Name)
#define REACTING(name, Name)                                                                       \
    ACROSS(name, Name)                                                                             \
    FILTERED(sph_##name##_scatter, Name, sparse_block, gather<Name##Description<S>, true>)
#define FLUID(name, Name, first)                                                                   \
    FILTERED(sph_##name, Name, fluid_block, gather<Name##Description<S>>)                          \
    FILTERED(sph_##name##_scatter, Name, fluid_block, scatter<Name##Description<S>>)               \
    TILED(sph_##name##_tiled, name##_tiled, Name)

#define FILTERED(kernel, Name, block, ...)                                                         \
    CUDA_PASS(kernel, (block, resident_blocks<Name##Description, block, 1024>),                    \
              CandidateFilter<Real, block>::template __VA_ARGS__(work, in))
#if FAST_MATHS
static_assert(fluid_block == GROUPS_IN_BLOCK * GROUP_THREADS);
#define TILED(kernel, traversal, Name)                                                             \
    CUDA_PASS(kernel, (fluid_block, resident_blocks<Name##Description, fluid_block>),              \
              using Vec4 = typename S::Vec4; TILE_MEMORY(memory); S::traversal(work, in, memory))
CUDA_PASS(sph_list_near, (fluid_block), S::list_near(work, in))
CUDA_PASS(sph_list_wet, (fluid_block), S::list_wet(work, in))
#else
#define TILED(kernel, traversal, Name)
#endif
SPH_PASSES(FLUID, ACROSS, REACTING, GATHERED)

#undef FILTERED
#define FILTERED(kernel, Name, block, ...) CUDA_PASS_ENTRY(kernel, block)
const CudaEntry sph_entries[] = {
#if FAST_MATHS
#undef TILED
#define TILED(kernel, traversal, Name) CUDA_SINGLE_PASS_ENTRY(kernel, fluid_block)
    CUDA_SINGLE_PASS_ENTRY(sph_list_near, fluid_block)
    CUDA_SINGLE_PASS_ENTRY(sph_list_wet, fluid_block)
#endif
    SPH_PASSES(FLUID, ACROSS, REACTING, GATHERED)};
// clang-format on

}  // namespace tuned
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> tuned_cuda_kernels<Sph, FAST_MATHS != 0>() {
    return {tuned::sph_entries, std::extent_v<decltype(tuned::sph_entries)>};
}

}  // namespace springtide::kernels
