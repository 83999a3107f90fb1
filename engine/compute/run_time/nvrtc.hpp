// NVRTC and the CUDA driver, which are loaded only when they are first needed.
#pragma once

#include <array>
#include <string>

namespace springtide {

// Machine code for a GPU of ten times this compute capability, or PTX if NVRTC is too old to know
// it. It needs no GPU, and defines FAST_MATHS as 0 or 1. Throws RunError if NVRTC is missing or the
// source is wrong.
std::string compile_with_nvrtc(const std::string& source, int capability, bool fast_maths = true);

// A CUkernel, for any device that the image suits. It is never freed.
const void* load_cuda_kernel(const std::string& image, const char* name);

// The driver launches it, since the runtime takes a CUkernel only from CUDA 12.8 on.
void launch_cuda_kernel(const void* kernel, std::array<unsigned, 2> blocks, unsigned block_size,
                        void* stream, void** values);

}  // namespace springtide
