// What each particle of fluid remembers: how far air has reached it, its recent suction, and its
// elastic stress.
#pragma once

#include <unordered_map>

#include "engine/model/model.hpp"

namespace springtide::reference {

// Particles::air is only a float, which is too coarse to carry from step to step in a solver that
// double precision is checked against. This holds doubles, and goes by id.
class Air {
  public:
    struct Memory {
        double share = 0;                                  // from 0 where it is sealed in to 1
        double suction = 0;                                // Pa
        Eigen::Matrix3d stress = Eigen::Matrix3d::Zero();  // elastic, Pa
    };

    Air() = default;

    explicit Air(const Particles& fluid) {
        for (std::size_t i = 0; i < fluid.size(); ++i) set(fluid.id[i], {fluid.air[i], 0});
    }

    // A particle that has not been set, such as one fresh from an inlet, is sealed in.
    [[nodiscard]] Memory of(std::uint64_t id) const {
        const auto found = memories_.find(id);
        return found == memories_.end() ? Memory{} : found->second;
    }

    void set(std::uint64_t id, const Memory& memory) { memories_[id] = memory; }

  private:
    std::unordered_map<std::uint64_t, Memory> memories_;
};

}  // namespace springtide::reference
