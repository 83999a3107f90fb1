// The program: the library's commands, with a terminal, signals and a window.
#include <algorithm>
#include <cerrno>
#include <cstring>

#include "api/commands/dispatch.hpp"
#include "cli/interruption.hpp"
#include "cli/terminal.hpp"

#ifdef SPRINGTIDE_WITH_VIEWER
#include "viewer/viewer.hpp"
constexpr springtide::viewer::Viewer viewer{springtide::viewer::show,
                                            springtide::viewer::benchmark};
#else
constexpr springtide::viewer::Viewer viewer;
#endif

// NOLINTNEXTLINE(bugprone-exception-escape): nothing is left to report to if printing fails.
int main(int count, char** words) {
    namespace cli = springtide::cli;
    cli::ignore_signals_of_writes();
    cli::Terminal terminal;
    springtide::api::Monitor monitor;
    monitor.message = [&](std::string_view message) { terminal.print(message); };
    if (cli::Terminal::is_interactive())
        monitor.progress = [&](double share, std::string_view line) {
            terminal.draw_bar(share, line);
        };
    monitor.started = cli::stop_on_signals;
    monitor.stop = &cli::interrupted;

    const auto print = [&](const springtide::api::CommandResult& result) {
        const auto& [exit_status, text] = result;
        terminal.clear_bar();
        if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() &&
            std::fflush(stdout) == 0)
            return exit_status;
        terminal.print(std::string("Cannot write to standard output: ") + std::strerror(errno) +
                       ".");
        return std::max(exit_status, 1);
    };
    return springtide::commands::run_program({words + std::min(count, 1), words + count}, monitor,
                                             viewer, print);
}
