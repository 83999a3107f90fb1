// CUDA's specialisations of the physics.
#include "kernels/backends/cuda/entry.cuh"
#include "kernels/core/sort_of_few.cuh"
#include "kernels/solids/cuda_coasting.cuh"
#include "kernels/solids/cuda_springs.cuh"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace tuned {

constexpr unsigned spring_block = 256;
CUDA_GLOBAL(TunedSprings, gather_records, spring_block)
constexpr unsigned lattice_block = 512;
CUDA_GLOBAL(TunedSprings, gather_lattice, lattice_block, sizeof(Real) == 4 ? 2 : 1)
#if FAST_MATHS
constexpr unsigned sort_block = SortOfFew<float>::threads;
CUDA_LONE_GLOBAL(SortOfFew, sort_few, sort_block)
template <class Real>
using SortSignature = std::add_pointer_t<decltype(SortOfFew<Real>::sort_few)>;
#endif

// The launch of `coast` gives its block size.
const CudaEntry entries[] = {
    CUDA_ENTRY(gather_records, spring_block),
    CUDA_ENTRY(gather_lattice, lattice_block),
#if FAST_MATHS
    CUDA_WAITING_ENTRY(sort_few, sort_few_address<float>(SortSignature<float>{}),
                       sort_few_address<double>(SortSignature<double>{}), sort_block),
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
