// The reference solver's part in raising the sound speed.
#pragma once

#include <algorithm>

#include "engine/model/model.hpp"

namespace springtide::reference {

// The histogram that SoundSpeedControl::check takes.
inline std::vector<double> count_compressed(const Model& model, const Particles& fluid,
                                            const std::vector<double>& levels) {
    std::vector<double> counts(levels.size());
    for (std::size_t i = 0; i < fluid.size(); ++i) {
        const auto next = std::ranges::lower_bound(levels, model.compression_of(fluid, i));
        if (next != levels.begin()) ++counts[std::size_t(next - levels.begin()) - 1];
    }
    return counts;
}

// Gives the fluid the densities at which it has, with `next`, the pressures that it has now.
inline void keep_pressures(const Model& model, const Numerics& next, Particles& fluid) {
    for (std::size_t i = 0; i < fluid.size(); ++i) {
        const double pressure = model.numerics.pressure_at(model.compression_of(fluid, i));
        if (pressure == 0) continue;
        fluid.density[i] =
            model.scene.fluids[fluid.object[i]].density * (1 + next.compression_at(pressure));
    }
}

}  // namespace springtide::reference
