#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace springtide::cli {
namespace {

bool on_a_terminal() {
    const char* const name = std::getenv("TERM");
    return isatty(STDERR_FILENO) == 1 && (name == nullptr || std::string_view(name) != "dumb");
}

int terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string clock_time(double seconds) {
    const long whole = std::lround(std::min(seconds, 1e12));
    if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
    return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(RunLimits limits, const Status& start)
    : limits_(limits),
      start_(start),
      terminal_(on_a_terminal()),
      next_seconds_(terminal_ ? 0 : 1) {}

Progress::~Progress() {
    if (terminal_) std::fputs("\r\033[K", stderr);
}

double Progress::share_done(const Status& status) const {
    return std::max(status.time / limits_.until, double(status.steps) / double(limits_.steps));
}

void Progress::show(const Status& status, std::size_t frames) {
    if (status.steps == start_.steps) return;
    const double seconds = stopwatch_.seconds();
    const double done = share_done(status);
    if (seconds < next_seconds_ && done < 1) return;
    // Plain lines thin out, so that a run of days does not fill its log.
    next_seconds_ = seconds + (terminal_ ? 0.1 : std::clamp(seconds / 4, 2.0, 600.0));

    const double rate = double(status.steps - start_.steps) / seconds;
    // The last line comes before the last frame is written, and the outcome then gives the count.
    const std::string written =
        done < 1 ? fmt::format("  {} frame{}", frames, frames == 1 ? "" : "s") : "";
    const std::string line = fmt::format(
        "{:3.0f}%  t = {:#.4g} of {:g} s{}  {:.{}f} steps/s  {} left", std::floor(100 * done),
        status.time, limits_.until, written, rate, rate < 10 ? 2 : 0,
        clock_time(seconds * (1 - done) / (done - share_done(start_))));
    if (!terminal_) {
        std::fputs((line + "\n").c_str(), stderr);
        return;
    }
    const int width = terminal_width();
    const int length = std::clamp(width - 68, 0, 40);
    std::string bar;
    for (int k = 0; k < length; ++k) bar += k < int(done * length) ? "█" : "░";
    std::fputs(fmt::format("\r{} {:.{}}\033[K", bar, line, std::max(0, width - length - 2)).c_str(),
               stderr);
}

}  // namespace springtide::cli
