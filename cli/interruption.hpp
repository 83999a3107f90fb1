#pragma once

#include <atomic>
#include <csignal>
#include <ctime>

namespace springtide::cli {

inline std::atomic<bool> interrupted = false;

// As under nohup. It is read as the program starts, since an OpenCL driver may then set its own
// handler.
inline const bool hangups_ignored = []() noexcept {
    struct sigaction inherited {};
    return sigaction(SIGHUP, nullptr, &inherited) == 0 && inherited.sa_handler == SIG_IGN;
}();

// A limit on the size of files is then an error like a full disk, and a log that nobody reads any
// more is none.
inline void ignore_signals_of_writes() {
    for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
}

// Ctrl-C, a closed terminal and the signals of schedulers end a command cleanly. Schedulers and
// `timeout` send a signal twice, to the process and to its group, so it takes a later SIGINT, a
// second or more on, to kill it.
inline void stop_on_signals() {
    struct sigaction action {};
    action.sa_handler = [](int signal) {
        static std::atomic<double> first = 0;
        timespec clock{};
        clock_gettime(CLOCK_MONOTONIC, &clock);
        const double now = double(clock.tv_sec) + 1e-9 * double(clock.tv_nsec);
        double before = 0;
        interrupted = true;
        if (first.compare_exchange_strong(before, now) || signal != SIGINT || now < before + 1)
            return;
        std::signal(SIGINT, SIG_DFL);
        std::raise(SIGINT);
    };
    action.sa_flags = SA_RESTART;
    struct sigaction ignoring {};
    ignoring.sa_handler = SIG_IGN;
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU})
        sigaction(signal, &action, nullptr);
    ignore_signals_of_writes();  // An OpenCL driver may have set its own handlers.
    sigaction(SIGHUP, hangups_ignored ? &ignoring : &action, nullptr);
}

}  // namespace springtide::cli
