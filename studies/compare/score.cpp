#include "studies/compare/score.hpp"

#include <algorithm>

namespace springtide {
namespace {

// Straight lines through a trace's finite points.
class Curve {
  public:
    explicit Curve(const Trace& trace) {
        std::vector<std::size_t> order;
        for (std::size_t k = 0; k < trace.x.size(); ++k) {
            if (std::isfinite(trace.x[k]) && std::isfinite(trace.y[k])) order.push_back(k);
        }
        std::stable_sort(order.begin(), order.end(),
                         [&](auto a, auto b) { return trace.x[a] < trace.x[b]; });
        for (const std::size_t k : order) {
            areas_.push_back(x.empty() ? 0
                                       : areas_.back() +
                                             (trace.x[k] - x.back()) * (trace.y[k] + y.back()) / 2);
            x.push_back(trace.x[k]);
            y.push_back(trace.y[k]);
        }
    }

    [[nodiscard]] double at(double place) const {
        const std::size_t k = last_before(place);
        if (k + 1 == x.size() || place <= x[k]) return y[k];
        return std::lerp(y[k], y[k + 1], (place - x[k]) / (x[k + 1] - x[k]));
    }

    // An integral and not a mean of samples, so that it does not depend on their rate.
    [[nodiscard]] double mean(double from, double to) const {
        return (area_to(to) - area_to(from)) / (to - from);
    }

    std::vector<double> x;
    std::vector<double> y;

  private:
    [[nodiscard]] std::size_t last_before(double place) const {
        return std::size_t(std::upper_bound(x.begin() + 1, x.end(), place) - x.begin()) - 1;
    }

    [[nodiscard]] double area_to(double place) const {
        const std::size_t k = last_before(place);
        return areas_[k] + (place - x[k]) * (y[k] + at(place)) / 2;
    }

    std::vector<double> areas_;  // up to each point
};

}  // namespace

std::optional<Score> score(const Trace& simulated, const Trace& measured,
                           const ScoreOptions& options) {
    const Curve run(simulated);
    const Curve data(measured);
    if (run.x.empty() || data.x.empty()) return std::nullopt;
    const double first = std::max(run.x.front(), data.x.front());
    const double last = std::min(run.x.back(), data.x.back());
    // A time that was rounded on its way through a table still meets the end of the run.
    const double slack = 1e-9 * std::max(std::abs(first), std::abs(last));
    const double from = std::max(first, options.from) - slack;
    const double to = std::min(last, options.to) + slack;

    // The window stops at the ends of the overlap, so that both averages cover the same stretch.
    const auto averaged = [&](const Curve& curve, double place, double value) {
        const double low = std::max(first, place - options.window / 2);
        const double high = std::min(last, place + options.window / 2);
        return high - low > slack ? curve.mean(low, high) : value;
    };

    Score found{.simulated = {simulated.name, {}, {}, false},
                .measured = {measured.name, {}, {}, true}};
    double squared_errors = 0;
    double squared_values = 0;
    for (std::size_t k = 0; k < data.x.size(); ++k) {
        const double place = data.x[k];
        if (place < from || place > to) continue;
        const double value = averaged(data, place, data.y[k]);
        const double error = averaged(run, place, run.at(place)) - value;
        squared_errors += error * error;
        squared_values += value * value;
        found.bias += error;
        if (found.measured.x.empty() || std::abs(error) > found.largest) {
            found.largest = std::abs(error);
            found.largest_at = place;
        }
        found.measured.x.push_back(place);
        found.measured.y.push_back(value);
    }
    if (found.measured.x.empty()) return std::nullopt;
    const auto samples = double(found.measured.x.size());
    found.rms = std::sqrt(squared_errors / samples);
    found.relative = squared_errors == 0 ? 0 : std::sqrt(squared_errors / squared_values);
    found.bias /= samples;

    std::vector<double>& places = found.simulated.x;
    places = {found.measured.x.front()};
    for (const double place : run.x) {
        if (place > places.front() && place < found.measured.x.back()) places.push_back(place);
    }
    places.push_back(found.measured.x.back());
    for (const double place : places)
        found.simulated.y.push_back(averaged(run, place, run.at(place)));
    return found;
}

}  // namespace springtide
