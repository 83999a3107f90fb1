// NVRTC and the CUDA driver, which are loaded only when they are first needed.
#pragma once

#include <string>

namespace springtide {

// Machine code for a GPU of ten times this compute capability, or PTX if NVRTC is too old to know
// it. It needs no GPU, and defines FAST_MATHS as 0 or 1. Throws RunError if NVRTC is missing or the
// source is wrong.
std::string compile_with_nvrtc(const std::string& source, int capability, bool fast_maths = true);

// What cudaLaunchKernel takes as a function, on any device that the image suits. It is never freed.
const void* load_cuda_kernel(const std::string& image, const char* name);

}  // namespace springtide
