// The device that one simulation of a batch sees. It only queues operations, for Merger to run.
#pragma once

#include "engine/compute/batch/arena.hpp"

namespace springtide {

class ProxyDevice final : public ComputeDevice {
  public:
    // `wait` comes back once the queue has been done and cleared.
    ProxyDevice(BatchArena& shared, Queue& queue, std::function<void()> wait);

    Memory allocate_pinned(std::size_t bytes) override;
    void queue_upload(void* to, std::size_t offset, const void* from, std::size_t bytes) override;
    void queue_download(void* to, const void* from, std::size_t offset, std::size_t bytes) override;
    void finish() override;
    const void* find_kernel(const kernels::Program& program, std::string_view name,
                            Precision precision) override;
    [[nodiscard]] bool lacks_tuned_kernels() const override {
        return shared_.device.lacks_tuned_kernels();
    }
    std::size_t native_scan_bytes(std::uint32_t count) override;
    std::function<void()> record(std::function<void()> work, bool small) override;

  private:
    Memory allocate_raw(std::size_t bytes) override;
    void queue_clear(void* memory, std::size_t bytes) override;
    void queue_kernel(const void* kernel, Launch launch, std::span<Argument> arguments) override;
    void queue_scan(void* values, std::uint32_t count, void* scratch, std::size_t bytes) override;
    double time(const std::function<void()>& queue) override;

    BatchArena& shared_;
    Queue& queue_;
    std::function<void()> wait_;
    int recordings_ = 0;  // under way, within each other
    // Freed buffers, by size. Queued operations may still use them, so only this simulation, whose
    // operations stay in order, may reuse them.
    std::multimap<std::size_t, void*> freed_;
};

}  // namespace springtide
