// The hand's kernels, compiled for CUDA.
#include "kernels/cuda/plain_program.cuh"
#include "kernels/hand/source.hpp"

namespace springtide::kernels {

CUDA_PLAIN_PROGRAM(Handling, handling, HandSource, SPRINGTIDE_HAND_KERNELS)

}  // namespace springtide::kernels
