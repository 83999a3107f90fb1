// Writes a changed scene as its author would have: comments, order and layout stay.
#pragma once

#include "engine/scene/scene.hpp"

namespace springtide::viewer {

// The scene's text, with its overrides applied. Throws InputError, and writes nothing, if the file
// exists, or if the files that the scene names could not be found from there.
void save_scene(const SceneDefinition& scene, const std::string& path);

}  // namespace springtide::viewer
