// The kernels that exchange particles, compiled for CUDA.
#include "kernels/backends/cuda/plain_program.cuh"
#include "kernels/halo/source.hpp"

namespace springtide::kernels {

CUDA_PLAIN_PROGRAM(Halos, halo, HaloSource, HALO_KERNELS)

}  // namespace springtide::kernels
