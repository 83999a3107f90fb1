// Lets ranks that share a GPU take turns on it. Otherwise its driver would interrupt their kernels
// every few milliseconds, and spend a seventh of the time on saving and restoring them.
#pragma once

#include <cstdio>

#include "engine/base/ranks.hpp"
#include "engine/compute/device.hpp"

namespace springtide {

class GpuTurn final : public Turn {
  public:
    // It is collective. A rank that has its device to itself always has the turn.
    GpuTurn(const Ranks& ranks, ComputeDevice& device);

    void take() override;
    // It first waits for the device.
    void give_way() override;

  private:
    ComputeDevice& device_;
    // The turn is a lock on this, so it ends with its process.
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
    bool held_ = false;
};

}  // namespace springtide
