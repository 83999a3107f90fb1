// How far a simulated curve is from a measured one.
#pragma once

#include <cmath>
#include <optional>

#include "studies/compare/check.hpp"

namespace springtide {

struct ScoreOptions {
    double window = 0;  // of a centred moving average of both curves, in the units of x
    double from = -HUGE_VAL;
    double to = HUGE_VAL;
};

// An error is the simulated value less the measured one.
struct Score {
    double rms = 0;
    double relative = 0;  // the L2 norm of the errors over that of the measurements
    double largest = 0;   // in size
    double largest_at = 0;
    double bias = 0;  // the mean error
    Trace simulated;  // as scored: averaged, and cut to the range and the overlap
    Trace measured;   // the same, with a point for each error
};

// The errors at the measured points that lie within the simulated curve, which is interpolated
// linearly; nothing if there are none. Points may come in any order, and a NaN is a missing one.
std::optional<Score> score(const Trace& simulated, const Trace& measured,
                           const ScoreOptions& options);

}  // namespace springtide
