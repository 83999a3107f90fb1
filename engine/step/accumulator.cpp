#include "engine/step/accumulator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace springtide {
namespace {

// A power of two, so that scaling rounds nothing, within what a float holds.
double counts_per_unit(double most_counts, double largest) {
    return std::exp2(std::clamp(std::floor(std::log2(most_counts / largest)), -100.0, 100.0));
}

}  // namespace

template <class Real>
Accumulator<Real>::Accumulator(const Kernels<Real>& kernels, std::size_t count)
    : sums(kernels.device, count), totals(kernels.device, 0), kernels_(kernels) {
    sums.clear();
}

template <class Real>
void Accumulator<Real>::use(Accumulate accumulate, const SumRange& range) {
    strategy_ = accumulate;
    sink = {0, 0, 0, std::uint32_t(sums.size()),
            accumulate == Accumulate::atomic ? SINK_ATOMIC : SINK_CAS};
    totals = {kernels_.device, 0};
    if (accumulate != Accumulate::fixed) return;

    const double most = std::ldexp(1.0, 62 - int(std::bit_width(range.terms)));
    sink.kind = SINK_FIXED;
    sink.most = Real(most);
    sink.force_scale = Real(counts_per_unit(most, range.force));
    sink.rate_scale = range.rate > 0 ? Real(counts_per_unit(most, range.rate)) : 0;
    totals = {kernels_.device, (range.rate > 0 ? 4 : 3) * sums.size() + 1};
    totals.clear();
}

template <class Real>
void Accumulator<Real>::settle(Buffer<typename K::Clock>& clock,
                               const Buffer<typename K::Tag>& tags) {
    if (strategy_ == Accumulate::fixed)
        kernels_.settle_totals(sums.size(), sink, totals, clock, tags, sums);
}

template class Accumulator<float>;
template class Accumulator<double>;

}  // namespace springtide
