// The compiled kernels, as the back ends look them up by name.
#pragma once

#include <cstddef>

namespace springtide::kernels {

// Kernels come in programs, each built apart, so that OpenCL compiles only what a command uses.
struct Physics;
struct Sph;
struct Passes;
struct Cnn;
struct Rendering;
struct Sorting;

template <class Entry>
struct Table {
    const Entry* entries;
    std::size_t size;
};

constexpr std::size_t most_arguments = 88;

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
    unsigned shared_bytes = 0;  // of dynamic shared memory
    bool from_nvrtc = false;    // Its functions are then the driver's CUkernels.
    bool waits = false;         // It begins with wait_for_earlier_kernels(), so it may start early.
};

// One pair of tables for each instruction set. A tuned kernel has its portable form's name.
template <class Tag, int VectorBits>
Table<CpuEntry> portable_cpu_kernels();
template <class Tag, int VectorBits>
Table<CpuEntry> tuned_cpu_kernels();

// Without fast maths there is single precision alone.
template <class Tag, bool FastMaths>
Table<CudaEntry> portable_cuda_kernels();
template <class Tag, bool FastMaths>
Table<CudaEntry> tuned_cuda_kernels();

// The tables are fetched on use: even that is code which only some processors can run.
template <class Entry>
struct KernelTables {
    Table<Entry> (*portable)();
    Table<Entry> (*tuned)();
};

template <class Tag, int PortableBits, int TunedBits>
constexpr KernelTables<CpuEntry> cpu_tables() {
    return {portable_cpu_kernels<Tag, PortableBits>, tuned_cpu_kernels<Tag, TunedBits>};
}

template <class Tag, bool FastMaths>
constexpr KernelTables<CudaEntry> cuda_tables() {
    return {portable_cuda_kernels<Tag, FastMaths>, tuned_cuda_kernels<Tag, FastMaths>};
}

struct Program {
    const char* opencl_source;        // the dialect and the shared kernels
    KernelTables<CpuEntry> cpu[3];    // for 128, 256 and 512 bits
    KernelTables<CudaEntry> cuda[2];  // without fast maths, if it is built so too, and then with
};

template <class Tag>
const Program& program();

// Memory of the calling thread, aligned to 64 bytes and valid until its next call.
void* thread_scratch(std::size_t bytes);

}  // namespace springtide::kernels
