// The kernel dialect of whichever C++ compiler this is.
#pragma once

#ifdef __CUDACC__
#include "kernels/backends/cuda/dialect.cuh"
#else
#include "kernels/backends/cpu/dialect.hpp"
#endif

// Each compilation with its own flags names its own namespace, so that the linker keeps them apart.
#ifndef SPRINGTIDE_TARGET
#define SPRINGTIDE_TARGET host
// The host needs only the kernels' signatures. It leaves out the laws of SPH, so that an edit to
// them rebuilds none of its units.
#define SPRINGTIDE_SIGNATURES_ONLY
#endif
