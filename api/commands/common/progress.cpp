#include "api/commands/common/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace springtide::commands {
namespace {

std::string clock_time(double seconds) {
    const long whole = std::lround(std::min(seconds, 1e12));
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(RunLimits limits, const SolverStatus& start, const Console& console)
    : limits_(limits),
      start_(start),
      console_(console),
      next_seconds_(console.has_progress_bar() ? 0 : 1) {}

double Progress::share_done(const SolverStatus& status) const {
    return std::max(status.time / limits_.until, double(status.steps) / double(limits_.steps));
}

void Progress::show(const SolverStatus& status, std::size_t frames) {
    if (status.steps == start_.steps) return;
    const double seconds = stopwatch_.seconds();
    const double done = share_done(status);
    if (seconds < next_seconds_ && done < 1) return;
    // Plain lines thin out, so that a run of days does not fill its log.
    next_seconds_ =
        seconds + (console_.has_progress_bar() ? 0.1 : std::clamp(seconds / 4, 2.0, 600.0));

    const double rate = double(status.steps - start_.steps) / seconds;
    // The last line comes before the last frame is written, and the outcome then gives the count.
    const std::string written =
        done < 1 ? fmt::format("  {} frame{}", frames, frames == 1 ? "" : "s") : "";
    const std::string line = fmt::format(
        "{:3.0f}%  t = {:#.4g} of {:g} s{}  {:.{}f} steps/s  {} left", std::floor(100 * done),
        status.time, limits_.until, written, rate, rate < 10 ? 2 : 0,
        clock_time(seconds * (1 - done) / (done - share_done(start_))));
    if (console_.has_progress_bar())
        console_.show_progress(done, line);
    else
        console_.say(line);
}

}  // namespace springtide::commands
