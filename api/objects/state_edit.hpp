#pragma once

#include "engine/model/model.hpp"
#include "engine/model/saved_state.hpp"
#include "include/springtide/state.hpp"

namespace springtide::api {

// The saved state with these particles changed. Throws InputError, naming the first that cannot be.
SavedState edited(const Model& model, SavedState saved, const State& changes);

// A solver that restores the state then drops the batch of steps that was under way, and finds the
// forces again, so that probes and pictures can be read at once.
void mark_as_edited(SavedState& state);

}  // namespace springtide::api
