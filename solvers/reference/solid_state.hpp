#pragma once

#include "engine/model/model.hpp"

namespace springtide::reference {

// Every point of the model's structure, lost ones too.
struct SolidState {
    SolidState(const Model& model, const Particles& state)
        : position(model.structure->size(), Vector::Zero()),
          velocity(position),
          present(position.size()) {
        for (std::size_t row = model.fluid_count(state); row < state.size(); ++row) {
            const std::size_t i = state.id[row] - model.structure->first_id;
            position[i] = state.position[row];
            velocity[i] = state.velocity[row];
            present[i] = true;
        }
    }

    std::vector<Vector> position;
    std::vector<Vector> velocity;
    std::vector<bool> present;
};

}  // namespace springtide::reference
