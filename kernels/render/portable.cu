// The renderer's kernels, compiled for CUDA.
#include "kernels/cuda/plain_program.cuh"
#include "kernels/render/source.hpp"

namespace springtide::kernels {

CUDA_PLAIN_PROGRAM(Rendering, rendering, RenderSource, SPRINGTIDE_RENDER_KERNELS)

}  // namespace springtide::kernels
