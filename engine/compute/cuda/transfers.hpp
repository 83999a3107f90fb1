// The kernels that clear, copy and scan in rows, and that clear within a graph.
#pragma once

#include "kernels/backends/table.hpp"

namespace springtide {

kernels::CudaEntry cuda_mover();
kernels::CudaEntry cuda_scanner();
// Its arguments are a pointer to the memory and a 32-bit count of bytes. A thread clears 16.
kernels::CudaEntry cuda_clearer();

}  // namespace springtide
