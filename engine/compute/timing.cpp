#include "engine/compute/timing.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/stopwatch.hpp"

namespace springtide {
namespace {

constexpr int longest_burst = 64;

double seconds_for(const Repeatable& work, int times) {
    const Stopwatch stopwatch;
    work(times);
    return stopwatch.seconds() / times;
}

Timing summarise(std::vector<double> seconds) {
    std::sort(seconds.begin(), seconds.end());
    const auto quantile = [&](double share) {
        const double at = share * double(seconds.size() - 1);
        return 1e3 * std::lerp(seconds[std::size_t(at)], seconds[std::size_t(std::ceil(at))],
                               at - std::floor(at));
    };
    return {quantile(0.5), quantile(0.75) - quantile(0.25)};
}

}  // namespace

std::vector<Timing> time_in_turns(const std::vector<Repeatable>& contenders,
                                  const TimingPlan& plan) {
    if (contenders.empty()) return {};
    std::vector<int> bursts;
    std::vector<std::vector<double>> first_looks;
    double round_seconds = 0;
    for (const Repeatable& work : contenders) {
        work(1);  // Some drivers compile a kernel when it is first launched.
        const double seconds = first_looks.emplace_back(1, seconds_for(work, 1)).front();
        bursts.push_back(
            int(std::clamp<double>(std::ceil(plan.burst / seconds), 1, longest_burst)));
        round_seconds += seconds;
    }

    std::vector<std::vector<double>> samples(contenders.size());
    const Stopwatch total;
    const int least =
        round_seconds < std::max(plan.budget, 0.3) ? 3 : int(round_seconds < 50 * plan.budget);
    for (int round = 0;
         round < plan.rounds && (round < least || (least > 0 && total.seconds() < plan.budget));
         ++round) {
        for (std::size_t k = 0; k < contenders.size(); ++k)
            samples[k].push_back(seconds_for(contenders[k], bursts[k]));
    }
    std::vector<Timing> timings(contenders.size());
    for (std::size_t k = 0; k < contenders.size(); ++k)
        timings[k] = summarise(samples[k].empty() ? first_looks[k] : samples[k]);
    return timings;
}

}  // namespace springtide
