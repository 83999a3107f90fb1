#pragma once

#include <array>
#include <charconv>

#include "engine/model/saved_state.hpp"

namespace springtide {

// Simulated times at whole multiples of an interval. Times that differ by rounding count as one.
class Schedule {
  public:
    explicit Schedule(double interval) : interval_(interval) {}

    [[nodiscard]] double next() const { return next_; }
    [[nodiscard]] std::uint64_t done() const { return done_; }

    // Whether something is due, which is then taken as done.
    bool take(double time) {
        if (time < next_ * (1 - 1e-12)) return false;
        last_ = time;
        count(done_ + 1);
        return true;
    }

    // Whether a run that ends now has still to do it.
    [[nodiscard]] bool behind(double time) const { return time > last_; }

    void save(SavedState& state, const std::string& name) const {
        state.put("schedule/" + name, std::vector{interval_, double(done_), last_});
    }

    void restore(const SavedState& state, const std::string& name) {
        const auto saved = state.get<double>("schedule/" + name, 3);
        interval_ = saved[0];
        last_ = saved[2];
        count(std::uint64_t(saved[1]));
    }

  private:
    // With 15 digits, 3 × 0.1 is the 0.3 that someone would type. A run that ends there then takes
    // the same steps as one that goes on.
    void count(std::uint64_t done) {
        done_ = done;
        std::array<char, 32> text{};
        const char* const end = std::to_chars(text.begin(), text.end(), double(done) * interval_,
                                              std::chars_format::scientific, 14)
                                    .ptr;
        std::from_chars(text.begin(), end, next_);
    }

    double interval_;
    std::uint64_t done_ = 0;
    double next_ = 0;
    double last_ = -1;
};

}  // namespace springtide
