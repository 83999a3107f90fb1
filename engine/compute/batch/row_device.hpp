// What a back end adds to ComputeDevice so that it can run a batch: see
// kernels/backends/batch_rows.hpp.
#pragma once

#include "engine/compute/device.hpp"

namespace springtide {

struct RowKernel {
    const void* handle = nullptr;  // null if there is none
    std::size_t group_size = 1;    // threads
};

// A merged launch, with one row of arguments for each simulation. A batch has three buffers: the
// arena holds the simulations' memory, the inbox holds the rows and the data being uploaded, and
// the outbox holds the data being downloaded.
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
    // The value that stands, in a row of arguments, for a buffer at the very start of the arena.
    [[nodiscard]] virtual std::uintptr_t origin_of(void* arena) const = 0;
    // A thread other than the one that opened the device calls this before it uses it.
    virtual void enter_thread() {}

    // A back end may lack a batched form only if a buffer in the arena can be passed to the kernel
    // itself.
    virtual RowKernel find_in_rows(const kernels::Program& program, std::string_view name,
                                   Precision precision) = 0;
    // The kernel that clears and copies. Each of its rows is a Transfer, and may be given any
    // number of work-groups.
    virtual RowKernel find_mover() = 0;
    // The kernel that scans, for a back end that has a native scan. Each of its rows is a Transfer,
    // and is given one work-group.
    virtual RowKernel find_scanner() { return {}; }

    virtual void queue_rows(const void* handle, const RowLaunch& launch) = 0;
};

}  // namespace springtide
