// One sum for each particle, and what a strategy needs to add to them.
#pragma once

#include "engine/compute/physics_kernels.hpp"
#include "engine/step/accumulate.hpp"

namespace springtide {

// What fixed point must have room for. A term beyond these is an overflow.
struct SumRange {
    double force = 1;       // the largest term in x, y and z
    double rate = 0;        // and in w; 0 if w is not summed
    std::size_t terms = 1;  // the most that one sum takes
};

template <class Real>
class Accumulator {
  public:
    using K = kernels::Source<Real>;

    // It starts empty, and gathering.
    Accumulator(const Kernels<Real>& kernels, std::size_t count);

    void use(Accumulate accumulate, const SumRange& range);
    [[nodiscard]] Accumulate strategy() const { return strategy_; }
    [[nodiscard]] bool scatters() const { return strategy_ != Accumulate::gather; }

    // Makes `sums` whole after a scatter. An overflow raises a fault under the particle's id.
    void settle(Buffer<typename K::Clock>& clock, const Buffer<typename K::Tag>& tags);

    Buffer<typename K::Vec4> sums;
    // The two arguments that stand for SINK_PARAMETERS.
    typename K::Sink sink{};
    Buffer<std::int64_t> totals;

  private:
    const Kernels<Real>& kernels_;
    Accumulate strategy_ = Accumulate::gather;
};

}  // namespace springtide
