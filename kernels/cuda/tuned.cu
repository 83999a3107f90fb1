// CUDA twins of portable kernels.
#include "kernels/cuda/entry.cuh"

namespace springtide::kernels {

Table<CudaEntry> tuned_cuda_kernels() { return {nullptr, 0}; }

}  // namespace springtide::kernels
