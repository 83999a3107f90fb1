// The compiled kernels, as the CPU and CUDA back ends look them up by name.
#pragma once

#include <cstddef>

namespace springtide::kernels {

template <class Entry>
struct Table {
    const Entry* entries;
    std::size_t size;
};

constexpr std::size_t most_arguments = 32;

// `arguments` points at each of the kernel's arguments in turn.
using CpuFunction = void (*)(const void* const* arguments);

struct CpuEntry {
    const char* name;
    CpuFunction single_precision;
    CpuFunction double_precision;
};

struct CudaEntry {
    const char* name;
    const void* single_precision;
    const void* double_precision;
    unsigned block_size;
};

// One pair of tables for each instruction set. A tuned kernel has its portable twin's name.
template <int VectorBits>
Table<CpuEntry> portable_cpu_kernels();
template <int VectorBits>
Table<CpuEntry> tuned_cpu_kernels();

// Without fast maths there is single precision alone.
template <bool FastMaths>
Table<CudaEntry> portable_cuda_kernels();
template <bool FastMaths>
Table<CudaEntry> tuned_cuda_kernels();

// The OpenCL dialect and the shared kernels, as one program.
extern const char* const opencl_source;

// Memory of the calling thread, aligned to 64 bytes and valid until its next call.
void* thread_scratch(std::size_t bytes);

}  // namespace springtide::kernels
