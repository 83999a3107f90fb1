// Counts the particles that outlets take. A kernel adds to 32 bits, which a long run overflows, so
// the host keeps the total.
#pragma once

#include <utility>

#include "engine/compute/buffer.hpp"

namespace springtide {

class DrainCount {
  public:
    explicit DrainCount(ComputeDevice& device) : counter(device, 1) {}

    void start_at(std::uint64_t total) {
        counter.clear();
        seen_ = 0;
        total_ = total;
    }

    // It waits for the device.
    std::uint64_t total() {
        const std::uint32_t now = counter.at(0);
        return total_ += now - std::exchange(seen_, now);
    }

    Buffer<std::uint32_t> counter;

  private:
    std::uint32_t seen_ = 0;
    std::uint64_t total_ = 0;
};

}  // namespace springtide
