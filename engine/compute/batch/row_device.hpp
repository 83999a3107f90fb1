// What a back end adds to ComputeDevice so that it can run a batch: see
// kernels/backends/batch_rows.hpp.
#pragma once

#include "engine/compute/device.hpp"

namespace springtide {

struct RowKernel {
    const void* handle = nullptr;  // null if there is none
    std::size_t group_size = 1;    // threads
};

// A batch has three buffers: the arena has the simulations' memory, the inbox has the rows and what
// is being uploaded, and the outbox what is being downloaded.
struct RowLaunch {
    void* arena;
    void* inbox;
    void* outbox;
    std::uint64_t first;   // the place of the first row in the inbox
    std::uint32_t stride;  // bytes from one row to the next
    std::size_t groups;    // of threads, for each row
    std::size_t rows;
};

class RowDevice {
  public:
    RowDevice() = default;
    RowDevice(const RowDevice&) = delete;
    RowDevice& operator=(const RowDevice&) = delete;
    virtual ~RowDevice() = default;

    // Whether the physics has batched forms.
    [[nodiscard]] virtual bool has_rows(Precision /*precision*/) const { return true; }
    // What a row gives for a buffer at the very start of the arena.
    [[nodiscard]] virtual std::uintptr_t origin_of(void* arena) const = 0;
    // A thread other than the one that opened the device calls this before it uses it.
    virtual void enter_thread() {}

    // A back end may lack a batched form only if a buffer in the arena can be passed to the kernel
    // itself.
    virtual RowKernel find_in_rows(const kernels::Program& program, std::string_view name,
                                   Precision precision) = 0;
    // The rows of these are Transfers. Any number of groups serves one of the mover's.
    virtual RowKernel find_mover() = 0;
    // One group serves one of the scanner's. It is for a back end that has a native scan.
    virtual RowKernel find_scanner() { return {}; }

    virtual void queue_rows(const void* handle, const RowLaunch& launch) = 0;
};

}  // namespace springtide
