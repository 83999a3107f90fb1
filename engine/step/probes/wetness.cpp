#include "engine/step/probes/wetness.hpp"

#include <algorithm>
#include <cmath>

namespace springtide {
namespace {

// The share of a point's surroundings, walls apart, that fluid fills.
double filled_share(const FieldSample& sample) {
    return sample.fluid / std::max(1 - sample.wall, 0.05);
}

// 0 in air, 1 under water, and a half at the surface. Saturating early at both ends keeps the
// ripple of the particle sum, and thin spray, out of a measurement.
double wetness_at(double share) { return std::clamp((share - 0.1) / 0.8, 0.0, 1.0); }

}  // namespace

double presence(const FieldSample& sample) {
    return std::min(1.0, 2.5 * wetness_at(filled_share(sample)));
}

double wetted_length(std::span<const FieldSample> samples, const std::vector<bool>& in_solid,
                     double interval) {
    double length = 0;
    double wet = 0;
    for (std::size_t k = samples.size(); k-- > 0;) {
        wet = in_solid[k] ? std::round(wet) : wetness_at(filled_share(samples[k]));
        length += wet * interval;
    }
    return length;
}

}  // namespace springtide
