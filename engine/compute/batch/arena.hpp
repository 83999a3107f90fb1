// What the simulations of a batch share: a device, one allocation on it, and its kernels.
#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <tuple>

#include "engine/compute/batch/queue.hpp"

namespace springtide {

// The arena has no room left. The simulation is not at fault, and may still run on its own.
class ArenaFull : public std::exception {
  public:
    [[nodiscard]] const char* what() const noexcept override { return "the arena is full"; }
};

// Any thread may take memory and find kernels, as long as no round is under way.
class BatchArena {
  public:
    // The device must be a RowDevice.
    explicit BatchArena(ComputeDevice& opened);

    // Frees all allocations, and makes the arena at least `bytes` large. It also clears the cache
    // of kernels, since a scene may bring a program of its own.
    void reset(std::size_t bytes);
    // Allocates from the arena, and returns the value to pass to kernels as that buffer. The host
    // must not dereference it. Throws ArenaFull.
    void* take(std::size_t bytes);
    [[nodiscard]] void* arena() const { return arena_.get(); }
    [[nodiscard]] std::uintptr_t origin() const { return rows.origin_of(arena()); }

    const SharedKernel& find(const kernels::Program& program, std::string_view name,
                             Precision precision);
    std::size_t native_scan_bytes(std::uint32_t count);

    ComputeDevice& device;
    RowDevice& rows;

  private:
    Memory arena_;
    std::size_t size_ = 0;
    std::atomic<std::size_t> used_ = 0;
    std::mutex mutex_;
    std::exception_ptr failure_;  // to find a kernel
    std::map<std::tuple<const void*, Precision, std::string>, SharedKernel, std::less<>> kernels_;
    std::map<std::uint32_t, std::size_t> scan_bytes_;
};

}  // namespace springtide
