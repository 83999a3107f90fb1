// A command's link to its caller: where its messages go, and whether it has been asked to stop.
#pragma once

#include <exception>
#include <mutex>

#include "include/springtide/commands.hpp"

namespace springtide::commands {

// Ends a command that has nothing to save. It is no RunError, so that a command which carries on
// after one of its parts has failed does not carry on after this.
class Interrupted : public std::exception {
  public:
    [[nodiscard]] const char* what() const noexcept override { return "Interrupted."; }
};

// Any thread may use it. The monitor's functions are called one at a time.
class Console {
  public:
    explicit Console(const api::Monitor& monitor) : monitor_(monitor) {}

    void say(std::string_view message) const {
        const std::scoped_lock lock(mutex_);
        if (monitor_.message) monitor_.message(message);
    }
    // Says what the command is about to do, or throws Interrupted.
    void say_next(std::string_view message) const {
        throw_if_stopped();
        say(message);
    }

    [[nodiscard]] bool has_progress_bar() const { return bool(monitor_.progress); }
    void show_progress(double share_done, std::string_view line) const {
        const std::scoped_lock lock(mutex_);
        monitor_.progress(share_done, line);
    }

    // A command calls this before the work that it will end cleanly on stop_requested().
    void allow_stop() const {
        if (monitor_.started) monitor_.started();
    }
    [[nodiscard]] bool stop_requested() const { return monitor_.stop != nullptr && *monitor_.stop; }
    [[nodiscard]] const std::atomic<bool>* stop_flag() const { return monitor_.stop; }
    void throw_if_stopped() const {
        if (stop_requested()) throw Interrupted();
    }

  private:
    const api::Monitor& monitor_;
    mutable std::mutex mutex_;
};

}  // namespace springtide::commands
