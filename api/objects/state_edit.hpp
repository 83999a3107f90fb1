#pragma once

#include "engine/model/model.hpp"
#include "engine/model/saved_state.hpp"
#include "include/springtide/state.hpp"

namespace springtide::api {

// The saved state with these particles changed. Throws InputError, naming the first that cannot be.
SavedState edited(const Model& model, SavedState saved, const State& changes);

}  // namespace springtide::api
