// The kernels that clear, copy and scan in rows.
#pragma once

#include "kernels/backends/table.hpp"

namespace springtide {

kernels::CudaEntry cuda_mover();
kernels::CudaEntry cuda_scanner();

}  // namespace springtide
