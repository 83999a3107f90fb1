// The weights of the stages in which a thick fluid's viscosity acts: a damped Chebyshev recurrence
// (van der Houwen and Sommeijer 1980). docs/viscosity.md has the equations.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace springtide {

// The finest motion of the particles decays at up to this times ν / h², beside a flat wall. The
// second of these is a bound on the part that is not the wall's drag.
inline double fastest_viscous_decay(double smoothing_ratio) { return 8 + 7 * smoothing_ratio; }
constexpr double decay_beside_walls = 9;

// A step leaves no more than 1 / cosh(damping) of any motion that it does not resolve, but may
// reverse it. Sound that is reversed too fully grows, so the damping must be the stronger, the more
// that pressure does in a step. `sound_over_viscosity` is the ratio of the two for a long wave.
inline double damping_of_stages(double sound_over_viscosity) {
    constexpr double least = 1.1;
    constexpr double most = 2.5;
    if (sound_over_viscosity >= 2) return most;
    return std::clamp(2 * std::atanh(std::sqrt(sound_over_viscosity / 2)), least, most);
}

struct ViscousStage {
    double last, older;  // the weights of the two stages before
    double gain;         // that of the acceleration, times the step
    double reached;      // the share of the step that the stage before stands for
};

inline std::vector<ViscousStage> viscous_stages(int count, double damping) {
    const double angle = damping / count;
    const auto value = [&](int stage) { return std::cosh(stage * angle); };
    const auto slope = [&](int stage) {
        return stage * std::sinh(stage * angle) / std::sinh(angle);
    };
    const double rate = value(count) / slope(count);
    std::vector<ViscousStage> stages{{0, 0, rate / value(1), 0}};
    for (int k = 2; k <= count; ++k) {
        const double ratio = value(k - 1) / value(k);
        stages.push_back({2 * value(1) * ratio, -value(k - 2) / value(k), 2 * rate * ratio,
                          rate * slope(k - 1) / value(k - 1)});
    }
    return stages;
}

// The greatest rate of decay, times the step, for which so many stages are stable.
inline double reach_of_stages(int count, double damping) {
    return count * std::tanh(damping) / std::tanh(damping / count / 2);
}

}  // namespace springtide
