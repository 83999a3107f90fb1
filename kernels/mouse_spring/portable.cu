// The mouse spring's kernels, compiled for CUDA.
#include "kernels/backends/cuda/plain_program.cuh"
#include "kernels/mouse_spring/source.hpp"

namespace springtide::kernels {

CUDA_PLAIN_PROGRAM(Dragging, handling, MouseSpringSource, SPRINGTIDE_MOUSE_SPRING_KERNELS)

}  // namespace springtide::kernels
