// Has a scene start from the state that a run reached.
#pragma once

#include <filesystem>

#include "engine/base/ranks.hpp"
#include "engine/scene/scene.hpp"

namespace springtide {

// build_model() then starts from the run's last frame. Throws InputError if the run cannot be read,
// or does not suit the scene. Each rank reads a share of the fluid.
void start_from_run(SceneDefinition& scene, const std::filesystem::path& run,
                    const Ranks& ranks = Ranks::alone());

// The same from its first frame, which builds the model of such a run again, to resume it.
void start_as_run_did(SceneDefinition& scene, const std::filesystem::path& run, const Ranks& ranks);

}  // namespace springtide
