// What contact remembers of each feature and shape that touch, in a saved state.
#pragma once

#include <map>

#include "engine/model/saved_state.hpp"

namespace springtide {

struct TouchMemory {
    Vector slip = Vector::Zero();  // the friction spring's stretch, times the root of its stiffness
    double forgiven = 0;           // m of overlap that they began with, and that is not felt yet
};

// By the indices of the feature and the shape.
using SavedTouches = std::map<std::pair<std::uint32_t, std::uint32_t>, TouchMemory>;

inline void save_touches(const SavedTouches& touches, SavedState& state) {
    std::vector<std::uint32_t> features;
    std::vector<std::uint32_t> shapes;
    std::vector<double> rows;
    for (const auto& [pair, memory] : touches) {
        features.push_back(pair.first);
        shapes.push_back(pair.second);
        rows.insert(rows.end(),
                    {memory.slip.x(), memory.slip.y(), memory.slip.z(), memory.forgiven});
    }
    state.put("touches/feature", std::move(features));
    state.put("touches/shape", std::move(shapes));
    state.put("touches/memory", std::move(rows), 4);
}

// A state that lacks them, or whose solids were moved by hand, starts each touch afresh.
inline SavedTouches restore_touches(const SavedState& state, std::size_t feature_count,
                                    std::size_t shape_count) {
    SavedTouches touches;
    if (!state.has("touches/feature")) return touches;
    const auto features = state.get_indices("touches/feature", feature_count);
    const auto shapes = state.get_indices("touches/shape", shape_count, features.size());
    const auto rows = state.get<double>("touches/memory", 4 * features.size());
    for (std::size_t k = 0; k < features.size(); ++k)
        touches[{features[k], shapes[k]}] = {Vector(&rows[4 * k]), rows[4 * k + 3]};
    return touches;
}

}  // namespace springtide
