// The kernels of the radix sort, compiled for CUDA. The tuned sort there is CUB's.
#include "kernels/backends/cuda/plain_program.cuh"
#include "kernels/sorting/source.hpp"

namespace springtide::kernels {

CUDA_PLAIN_PROGRAM(Sorting, sorting, SortingSource, SORTING_KERNELS)

}  // namespace springtide::kernels
