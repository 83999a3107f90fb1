#pragma once

#include <cmath>

#include "engine/model/model.hpp"

namespace springtide::reference {

class Periods {
  public:
    explicit Periods(const Model& model) {
        for (int axis = 0; axis < 3; ++axis) {
            if (model.scene.simulation.periodic[axis]) lengths_[axis] = model.domain.sizes()[axis];
            any_ |= model.scene.simulation.periodic[axis];
        }
    }

    [[nodiscard]] Vector nearest_image(Vector offset) const {
        for (int axis = 0; any_ && axis < 3; ++axis) {
            if (lengths_[axis] > 0 && std::abs(offset[axis]) > lengths_[axis] / 2)
                offset[axis] -= lengths_[axis] * std::round(offset[axis] / lengths_[axis]);
        }
        return offset;
    }

  private:
    Vector lengths_ = Vector::Zero();  // 0 along an axis that has none
    bool any_ = false;
};

}  // namespace springtide::reference
