// These throw InputError for a scene that is past the limits in docs/limits.md.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// From the shapes alone, before any is sampled.
void refuse_if_too_large(const Model& model, const std::vector<Region>& fluids);
void refuse_if_too_wide(const SceneDefinition& scene);

// Every particle that an inlet lets in takes a new id.
void refuse_if_inlets_give_too_many(const Model& model);
void refuse_if_no_step_is_stable(const Model& model);

}  // namespace springtide
