#pragma once

#include <cstdint>

namespace springtide::layout {

// Numbers that are the same with every standard library, and quicker than its generators.
class Random {
  public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    // From 0 up to 1: the top bits of a linear congruential generator with Knuth's constants.
    double next() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return double(state_ >> 32U) * 0x1p-32;
    }

  private:
    std::uint64_t state_;
};

}  // namespace springtide::layout
