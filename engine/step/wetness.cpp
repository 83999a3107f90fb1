#include "engine/step/wetness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace springtide {
namespace {

// The share of a point's surroundings, walls apart, that fluid fills.
double filled_share(const FieldSample& sample) {
    return sample.fluid / std::max(1 - sample.wall, 0.05);
}

// 0 in air, 1 under water, and a half at the surface. Saturating early at both ends keeps the
// ripple of the particle sum, and thin spray, out of a measurement.
double wetness_at(double share) { return std::clamp((share - 0.1) / 0.8, 0.0, 1.0); }

// Particles that have drifted apart fill less of their surroundings, and are still water. A thin
// sheet or a drop fills as little, but only over a short way. So a long stretch of shares is wet
// throughout, and its ends are judged against the packing just inside them.
void allow_for_loose_packing(std::span<const double> shares, std::span<double> wetness,
                             std::size_t reach) {
    const auto packing_of = [](std::span<const double> part) {
        return std::accumulate(part.begin(), part.end(), 0.0) / double(part.size());
    };
    const std::size_t end = (2 * reach + 2) / 3;  // A surface blurs the share over so many points.
    const auto core = shares.subspan(end, shares.size() - 2 * end);
    if (packing_of(core) < 0.4) return;
    const std::size_t some = std::min(reach, core.size());
    const double lower = std::min(1.0, packing_of(core.first(some)) / 0.95);
    const double upper = std::min(1.0, packing_of(core.last(some)) / 0.95);
    std::ranges::fill(wetness, 1.0);
    for (std::size_t k = 0; k < end; ++k) {
        const std::size_t last = shares.size() - 1 - k;
        wetness[k] = wetness_at(shares[k] / lower);
        wetness[last] = wetness_at(shares[last] / upper);
    }
}

}  // namespace

double presence(const FieldSample& sample) {
    return std::min(1.0, 2.5 * wetness_at(filled_share(sample)));
}

double wetted_length(std::span<const FieldSample> samples, const std::vector<bool>& in_solid,
                     double interval, double support) {
    constexpr double sparsest_water = 0.3;
    const std::size_t count = samples.size();
    std::vector<double> shares(count);
    std::vector<double> wetness(count);
    for (std::size_t k = 0; k < count; ++k) {
        shares[k] = in_solid[k] ? 0 : filled_share(samples[k]);
        wetness[k] = wetness_at(shares[k]);
    }
    const auto reach = std::size_t(std::max(2L, std::lround(support / interval)));
    for (std::size_t first = 0, end = 0; first < count; first = ++end) {
        while (end < count && shares[end] > sparsest_water) ++end;
        if (end - first <= 2 * reach) continue;
        allow_for_loose_packing(std::span(shares).subspan(first, end - first),
                                std::span(wetness).subspan(first, end - first), reach);
    }
    double length = 0;
    double wet = 0;
    for (std::size_t k = count; k-- > 0;) {
        wet = in_solid[k] ? std::round(wet) : wetness[k];
        length += wet * interval;
    }
    return length;
}

}  // namespace springtide
