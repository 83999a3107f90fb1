#pragma once

#include <atomic>
#include <csignal>

namespace springtide::cli {

inline std::atomic<bool> interrupted = false;

// The first signal ends a command cleanly; a second one kills it.
inline void stop_on_signals() {
    struct sigaction action {};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = int(SA_RESETHAND | SA_RESTART);
    for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace springtide::cli
