// Makes a program of text that is written at run time, so that ComputeDevice::find_kernel serves
// for it. The same text gives the same program, which lasts as long as the process. Any thread may
// ask.
#pragma once

#include "engine/compute/device.hpp"

namespace springtide {

// As Kernel takes them.
struct RunTimeKernel {
    const kernels::Program& program;
    const char* name;
};

// The text is whole, in the language of the device, which is a CUDA or an OpenCL one. For CUDA it
// is in one precision, and `name` is an extern "C" kernel for blocks of `run_time_block_size`.
RunTimeKernel run_time_kernel(const DeviceInfo& device, const std::string& text, const char* name);

constexpr unsigned run_time_block_size = 128;

}  // namespace springtide
