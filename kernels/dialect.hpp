// The kernel dialect of whichever C++ compiler this is.
#pragma once

#ifdef __CUDACC__
#include "kernels/cuda/dialect.cuh"
#else
#include "kernels/cpu/dialect.hpp"
#endif

// Each compilation with its own flags names its own namespace, so that the linker keeps them apart.
#ifndef SPRINGTIDE_TARGET
#define SPRINGTIDE_TARGET host
#endif
