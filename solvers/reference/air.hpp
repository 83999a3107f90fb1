// How far air has reached each particle of fluid, from 0 where it is sealed in to 1.
#pragma once

#include <unordered_map>

#include "engine/model/model.hpp"

namespace springtide::reference {

// Particles::air is only a float, which is too coarse to carry from step to step in a solver that
// double precision is checked against. This holds doubles, and goes by id.
class Air {
  public:
    Air() = default;

    // The start of a run. Under gravity, fluid that bears no weight is falling through the air.
    Air(const Model& model, const Particles& fluid) {
        if (model.numerics.balanced_gravity.isZero(0)) return;
        for (std::size_t i = 0; i < fluid.size(); ++i)
            set(fluid.id[i], model.compression_of(fluid, i) <= 0 ? 1 : 0);
    }

    // A particle that has not been set, such as one fresh from an inlet, is sealed in.
    [[nodiscard]] double of(std::uint32_t id) const {
        const auto found = shares_.find(id);
        return found == shares_.end() ? 0 : found->second;
    }

    void set(std::uint32_t id, double share) {
        if (share > 0) {
            shares_[id] = share;
        } else {
            shares_.erase(id);
        }
    }

  private:
    std::unordered_map<std::uint32_t, double> shares_;
};

}  // namespace springtide::reference
