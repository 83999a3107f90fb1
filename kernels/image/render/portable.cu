// The renderer's kernels, compiled for CUDA.
#include "kernels/backends/cuda/plain_program.cuh"
#include "kernels/image/render/source.hpp"

namespace springtide::kernels {

CUDA_PLAIN_PROGRAM(Rendering, rendering, RenderSource, SPRINGTIDE_RENDER_KERNELS)

}  // namespace springtide::kernels
