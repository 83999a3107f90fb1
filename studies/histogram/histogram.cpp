#include "studies/histogram/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/step/accumulator.hpp"

namespace springtide {
namespace {

// Sums one batch of values at a time on the device, and the batches on the host in double
// precision. No float on the device then takes more than 65,536 terms, whose rounding it keeps
// track of.
template <class Real>
class Binner {
  public:
    Binner(ComputeDevice& device, std::span<const double> values, std::span<const double> weights,
           std::vector<double> edges)
        : kernels_{device},
          values_(values),
          weights_(weights),
          bins_(std::uint32_t(edges.size() - 1)),
          batch_(std::min<std::size_t>(values.size(), device.info().gpu ? 1U << 22U : 1U << 16U)),
          copies_(std::clamp<std::uint32_t>(std::uint32_t(most_bins) / bins_, 1, 32)),
          items_(device.info().gpu ? std::clamp<std::uint32_t>((1U << 19U) / bins_, 64, 32768)
                                   : 64),
          edges_(device, edges.size()),
          device_values_(device, batch_),
          device_weights_(device, batch_) {
        edges.back() = std::nextafter(edges.back(), INFINITY);
        device.upload(edges_.handle(), edges.data(), edges_.bytes());
        // A power of two brings the weights within 1, and so within a float's range, with no
        // rounding.
        double largest = 0;
        for (const double weight : weights) largest = std::max(largest, std::abs(weight));
        exponent_ = largest > 0 ? std::max(std::ilogb(largest) + 1, -1000) : 0;
    }

    Histogram run(std::optional<Accumulate> asked) {
        Histogram result{std::vector<std::uint64_t>(bins_), std::vector<double>(bins_),
                         asked.value_or(usual_strategy())};
        use(result.accumulate);
        for (std::size_t first = 0; first < values_.size(); first += batch_) {
            load(first);
            sum();
            collect(result);
        }
        for (double& sum : result.sums) sum = std::ldexp(sum, exponent_);
        return result;
    }

  private:
    // Gathering is repeatable, but needs a copy of the bins for each thread.
    [[nodiscard]] Accumulate usual_strategy() const {
        if (bins_ <= GROUP_BINS) return Accumulate::gather;
        const std::vector<Accumulate> strategies =
            strategies_of(kernels_.device.info(), Kernels<Real>::precision);
        return strategies[std::min<std::size_t>(1, strategies.size() - 1)];
    }

    void use(Accumulate accumulate) {
        sums_.emplace(kernels_,
                      std::size_t(bins_) * (accumulate == Accumulate::gather ? items_ : copies_));
        sums_->use(accumulate, {.force = 1, .rate = 0, .terms = batch_});
    }

    void load(std::size_t first) {
        count_ = std::uint32_t(std::min(batch_, values_.size() - first));
        const double scale = std::ldexp(1.0, -exponent_);
        scaled_.resize(count_);
        for (std::size_t i = 0; i < count_; ++i) scaled_[i] = Real(weights_[first + i] * scale);
        kernels_.device.upload(device_values_.handle(), values_.data() + first,
                               count_ * sizeof(double));
        device_weights_.upload(scaled_);
    }

    void sum() {
        sums_->sums.clear();
        sums_->totals.clear();
        if (!sums_->scatters()) {
            kernels_.gather_bins(items_, items_, count_, bins_, edges_, device_values_,
                                 device_weights_, sums_->sums);
            return;
        }
        for (std::uint32_t first = 0; first < bins_; first += GROUP_BINS) {
            kernels_.scatter_bins({count_, 32}, first, std::min(GROUP_BINS, bins_ - first), bins_,
                                  copies_, edges_, device_values_, device_weights_, sums_->sums,
                                  sums_->sink, sums_->totals);
        }
    }

    void collect(Histogram& result) const {
        const std::size_t size = sums_->sums.size();
        if (sums_->strategy() == Accumulate::fixed) {
            std::vector<std::int64_t> totals = sums_->totals.download();
            for (std::size_t k = size; k-- > 0;) {
                result.counts[k % bins_] += std::uint64_t(totals[2 * size + k]);
                // The copies are added as integers, since which copy a term went to may vary.
                if (k >= bins_) totals[k - bins_] += totals[k];
                if (k < bins_)
                    result.sums[k] += double(totals[k]) / double(sums_->sink.force_scale);
            }
            return;
        }
        const auto sums = sums_->sums.download();
        for (std::size_t k = 0; k < size; ++k) {
            result.counts[k % bins_] += std::uint64_t(sums[k].z);
            result.sums[k % bins_] += double(sums[k].x) + double(sums[k].y);
        }
    }

    Kernels<Real> kernels_;
    std::span<const double> values_;
    std::span<const double> weights_;
    std::uint32_t bins_;
    std::size_t batch_;
    std::uint32_t copies_;  // of the bins, in a scatter
    std::uint32_t items_;   // and in a gather
    Buffer<std::int64_t> edges_;
    Buffer<std::int64_t> device_values_;
    Buffer<Real> device_weights_;
    std::vector<Real> scaled_;
    std::optional<Accumulator<Real>> sums_;
    std::uint32_t count_ = 0;
    int exponent_ = 0;
};

// The reference: one value after another, in extended precision.
Histogram count_plainly(std::span<const double> values, std::span<const double> weights,
                        const std::vector<double>& edges) {
    std::vector<long double> sums(edges.size() - 1);
    Histogram result{std::vector<std::uint64_t>(sums.size()), {}};
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] < edges.front() || values[i] > edges.back()) continue;
        const auto bin =
            std::upper_bound(edges.begin(), edges.end() - 1, values[i]) - edges.begin() - 1;
        ++result.counts[bin];
        sums[bin] += weights[i];
    }
    result.sums.assign(sums.begin(), sums.end());
    return result;
}

}  // namespace

std::vector<double> even_edges(double least, double most, std::size_t bins) {
    if (least == most) std::tie(least, most) = std::pair(least - 0.5, most + 0.5);
    std::vector<double> edges(bins + 1, most);
    for (std::size_t k = 0; k < bins; ++k) {
        // Rounded before it is added, which a fused multiply-add would not do.
        const volatile double offset = double(k) * ((most - least) / double(bins));
        edges[k] = least + offset;
    }
    return edges;
}

Histogram make_histogram(const Engine& engine, std::span<const double> values,
                         std::span<const double> weights, const std::vector<double>& edges) {
    if (engine.device() == nullptr || values.empty()) return count_plainly(values, weights, edges);
    const std::optional<Accumulate> asked = engine.options().accumulate;
    if (engine.precision() == Precision::single)
        return Binner<float>(*engine.device(), values, weights, edges).run(asked);
    return Binner<double>(*engine.device(), values, weights, edges).run(asked);
}

}  // namespace springtide
