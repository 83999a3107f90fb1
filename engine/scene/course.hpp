// A wall's displacement or rotation, as a formula in time. Its rates are exact derivatives.
#pragma once

#include "engine/scene/formula.hpp"

namespace springtide {

class Course {
  public:
    // Throws InputError if it is not finite, or jumps, within the duration.
    Course(Formula formula, double duration);

    // The same for another duration.
    void survey(double duration);

    // The change since time 0. Throws InputError if that or its rate is not finite.
    [[nodiscard]] Signal::Sample at(double time) const;
    [[nodiscard]] double finest_time() const { return finest_time_; }

  private:
    struct Instant {
        double time;
        Signal::Sample sample;
    };

    [[nodiscard]] Instant instant(double time) const { return {time, at(time)}; }
    void refuse_jump(Instant from, Instant to, double size) const;

    Formula formula_;  // with its two derivatives as further results
    Vector start_ = Vector::Zero();
    double finest_time_ = 1e30;
};

}  // namespace springtide
