// The candidate-filtered and the tiled traversals, and those for few particles, compiled for CUDA.
#if FAST_MATHS
#define WITH_TILES
#endif
#include "kernels/neighbours/candidate_filter.cuh"
#include "kernels/neighbours/few_particles.cuh"
#include "kernels/sph/cuda_entry.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

namespace tuned {

constexpr unsigned fluid_block = 128;
// Most warps of the other kernels leave at once, and a small block gives their place back sooner.
constexpr unsigned sparse_block = 64;

// How many of a multiprocessor's threads must be resident, which bounds the registers of each: 56
// for 1152 threads, 64 for 1024, 80 for 768, 96 for 640, 128 for 512 and 168 for 384. The steps
// were chosen by timing.
template <class Real, template <class> class Description>
constexpr unsigned resident_threads() {
    using Pass = Description<SphSource<float>>;
    constexpr std::size_t reals = (sizeof(typename Pass::Own) + sizeof(typename Pass::Neighbour) +
                                   sizeof(typename Pass::Sums)) /
                                  sizeof(float);
    if (sizeof(Real) == 8) return reals <= 12 ? 768 : reals <= 30 ? 512 : 384;
    return reals <= 12 ? 1152 : reals <= 23 ? 1024 : reals <= 42 ? 768 : 640;
}

template <class Real, template <class> class Description, unsigned BlockSize,
          unsigned MostThreads = 2048>
constexpr unsigned resident_blocks = (resident_threads<Real, Description>() < MostThreads
                                          ? resident_threads<Real, Description>()
                                          : MostThreads) /
                                     BlockSize;

// clang-format off
#define GATHERED(name, Name)                                                                       \
    FILTERED(sph_##name, Name, sparse_block, gather<Name##Description<S>>)                         \
    FEW(sph_##name##_few, gather<Name##Description<S>>)
#define ACROSS(name, Name) GATHERED(name, Name) TILED(sph_##name##_tiled, name, Name)
#define REACTING(name, Name)                                                                       \
    ACROSS(name, Name)                                                                             \
    FILTERED(sph_##name##_scatter, Name, sparse_block, gather<Name##Description<S>, true>)
#define FLUID(name, Name, first)                                                                   \
    FILTERED(sph_##name, Name, fluid_block, gather<Name##Description<S>>)                          \
    FILTERED(sph_##name##_scatter, Name, fluid_block, scatter<Name##Description<S>>)               \
    FEW(sph_##name##_few, gather<Name##Description<S>, true>)                                      \
    FEW(sph_##name##_scatter_few, scatter<Name##Description<S>>)                                   \
    TILED(sph_##name##_tiled, name, Name)

#define FILTERED(kernel, Name, block, ...)                                                         \
    CUDA_PASS(kernel, (block, resident_blocks<Real, Name##Description, block, 1024>),              \
              CandidateFilter<Real, block>::template __VA_ARGS__(work, in))
#if FAST_MATHS
static_assert(fluid_block == GROUPS_IN_BLOCK * GROUP_THREADS);
#define TILED(kernel, name, Name)                                                                  \
    CUDA_PASS(kernel, (fluid_block, resident_blocks<Real, Name##Description, fluid_block>),        \
              using Chunk = typename S::Chunk; TILE_MEMORY(memory, S::name##_tile_chunks);         \
              S::name##_tiled(work, in, memory))
// A batch never takes these, so they have no batched form.
#define FEW(kernel, ...)                                                                           \
    CUDA_LONE_PASS(kernel, (fluid_block, sizeof(Real) == 4 ? 5 : 3),                               \
                   FewParticles<Real, fluid_block>::template __VA_ARGS__(work, in))
CUDA_PASS(sph_list_near, (fluid_block), S::list_near(work, in))
CUDA_PASS(sph_list_wet, (fluid_block), S::list_wet(work, in))
#else
#define TILED(kernel, name, Name)
#define FEW(kernel, ...)
#endif
SPH_PASSES(FLUID, ACROSS, ACROSS, REACTING, GATHERED)

#undef FILTERED
#define FILTERED(kernel, Name, block, ...) CUDA_PASS_ENTRY(kernel, block)
const CudaEntry sph_entries[] = {
#if FAST_MATHS
#undef TILED
#define TILED(kernel, name, Name) CUDA_PASS_ENTRY(kernel, fluid_block)
#undef FEW
#define FEW(kernel, ...) CUDA_PASS_ENTRY(kernel, fluid_block)
    CUDA_PASS_ENTRY(sph_list_near, fluid_block)
    CUDA_PASS_ENTRY(sph_list_wet, fluid_block)
#endif
    SPH_PASSES(FLUID, ACROSS, ACROSS, REACTING, GATHERED)};
// clang-format on

}  // namespace tuned
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> tuned_cuda_kernels<Sph, FAST_MATHS != 0>() {
    return {tuned::sph_entries, std::extent_v<decltype(tuned::sph_entries)>};
}

}  // namespace springtide::kernels
