// A wall's displacement or rotation, as a formula in time. Its rates are exact derivatives.
#pragma once

#include "engine/model/formulas/formula.hpp"

namespace springtide {

class Course {
  public:
    // Throws InputError if it is not finite, or jumps, within the duration.
    Course(Formula formula, double duration);

    // The change since time 0. Throws InputError if that or its rate is not finite.
    [[nodiscard]] Signal::Sample at(double time) const;
    [[nodiscard]] double finest_time() const { return finest_time_; }

  private:
    void refuse_jump(double from, double to, double size) const;

    Formula formula_;  // with its two derivatives as further results
    Vector start_ = Vector::Zero();
    double finest_time_ = 1e30;
};

}  // namespace springtide
