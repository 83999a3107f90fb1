// Minimises a function of a few numbers, each from 0 to 1. The function is asked for many points at
// a time, and the same answers always lead to the same questions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace springtide::fitting {

using Numbers = std::vector<double>;

struct Outcome {
    double objective = NAN;
    Numbers gaps = {};         // of each constraint; above 0 where it does not hold
    std::string failure = {};  // why there is no objective

    [[nodiscard]] bool failed() const { return std::isnan(objective); }
    [[nodiscard]] double violation() const {
        double sum = failed() ? HUGE_VAL : 0;
        for (const double gap : gaps) sum += std::max(gap, 0.0);
        return sum;
    }
    // The constraints come first, and then the objective.
    [[nodiscard]] bool beats(const Outcome& other) const {
        const double own = violation();
        const double others = other.violation();
        return own < others || (own == others && objective < other.objective);
    }
};

// It gives nothing to stop the search.
using Function = std::function<std::optional<std::vector<Outcome>>(const std::vector<Numbers>&)>;

struct SearchOptions {
    Numbers start;
    double tolerance = 1e-3;
    std::size_t population = 16;  // of CMA-ES
    std::uint64_t seed = 1;       // of CMA-ES
    double difference = 1e-3;     // the step to a neighbour
};

// A point, and then a step down and a step up along each axis.
inline std::vector<Numbers> neighbourhood_of(const Numbers& point, double step) {
    std::vector<Numbers> points(2 * point.size() + 1, point);
    for (std::size_t k = 0; k < point.size(); ++k) {
        points[2 * k + 1][k] = std::max(point[k] - step, 0.0);
        points[2 * k + 2][k] = std::min(point[k] + step, 1.0);
    }
    return points;
}

// Whether, in the outcomes of a neighbourhood, some axis changes nothing.
inline bool has_flat_axis(const std::vector<Outcome>& outcomes) {
    const auto same = [&](std::size_t k) {
        return outcomes[k].objective == outcomes[0].objective &&
               outcomes[k].gaps == outcomes[0].gaps;
    };
    for (std::size_t k = 1; k < outcomes.size(); k += 2) {
        if (same(k) && same(k + 1)) return true;
    }
    return false;
}

// It has stalled if nothing better turns up, though the points are not yet within the tolerance, or
// are so only by chance along an axis that changes nothing.
enum class Ending { converged, stalled, stopped };

// The caller keeps the best point.
Ending search_by_cma_es(const Function& function, const SearchOptions& options);
Ending search_by_lbfgs(const Function& function, const SearchOptions& options);

}  // namespace springtide::fitting
