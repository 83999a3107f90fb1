// Prints messages and a progress bar on standard error. A log that cannot be written is no reason
// to stop, so errors are ignored.
#pragma once

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace springtide::cli {

class Terminal {
  public:
    static bool is_interactive() {
        const char* const name = std::getenv("TERM");
        return isatty(STDERR_FILENO) == 1 && (name == nullptr || std::string_view(name) != "dumb");
    }

    void print(std::string_view message) {
        clear_bar();
        std::fputs(fmt::format("{}\n", message).c_str(), stderr);
    }

    void draw_bar(double share_done, std::string_view line) {
        winsize size{};
        const int width =
            ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
        const int length = std::clamp(width - 68, 0, 40);
        std::string bar;
        for (int k = 0; k < length; ++k) bar += k < int(share_done * length) ? "█" : "░";
        std::fputs(
            fmt::format("\r{} {:.{}}\033[K", bar, line, std::max(0, width - length - 2)).c_str(),
            stderr);
        has_bar_ = true;
    }

    void clear_bar() {
        if (std::exchange(has_bar_, false)) std::fputs("\r\033[K", stderr);
    }

  private:
    bool has_bar_ = false;
};

}  // namespace springtide::cli
