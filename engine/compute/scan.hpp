#pragma once

#include "engine/compute/physics_kernels.hpp"

namespace springtide {

// An exclusive prefix sum, in place, of a buffer of a given size.
template <class Real>
class Scan {
  public:
    using Counts = Buffer<std::uint32_t>;

    Scan(const Kernels<Real>& kernels, std::uint32_t size)
        : kernels_(kernels),
          // A GPU thread takes a cache line or two; a CPU thread takes a good many.
          chunk_(kernels.device.info().gpu ? 16 : 2048),
          native_bytes_(kernels.device.native_scan_bytes(size)),
          scratch_(kernels.device, native_bytes_) {
        if (native_bytes_ > 0) return;
        do {
            size = (size + chunk_ - 1) / chunk_;
            levels_.emplace_back(kernels.device, size);
        } while (size > 1);
    }

    void operator()(Counts& values) {
        if (native_bytes_ > 0) {
            kernels_.device.native_scan(values.handle(), size_of(values), scratch_.handle(),
                                        native_bytes_);
            return;
        }
        const auto below = [&](std::size_t level) -> Counts& {
            return level == 0 ? values : levels_[level - 1];
        };
        for (std::size_t level = 0; level + 1 < levels_.size(); ++level) {
            kernels_.sum_chunks(levels_[level].size(), chunk_, size_of(below(level)), below(level),
                                levels_[level]);
        }
        for (std::size_t level = levels_.size(); level-- > 0;) {
            kernels_.scan_chunks(levels_[level].size(), chunk_, size_of(below(level)),
                                 levels_[level], below(level));
        }
    }

  private:
    static std::uint32_t size_of(const Counts& counts) { return std::uint32_t(counts.size()); }

    const Kernels<Real>& kernels_;
    std::uint32_t chunk_;
    std::size_t native_bytes_;
    Buffer<std::uint8_t> scratch_;
    std::vector<Counts> levels_;  // The sums of chunks, of chunks of those, and so on.
};

}  // namespace springtide
