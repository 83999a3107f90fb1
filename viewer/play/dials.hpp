// The values of a scene that may change while it runs, and the saving of those changes.
#pragma once

#include "viewer/play/situation.hpp"

namespace springtide::viewer {

std::vector<Dial> dials_of(const Scene& scene);

// The scene's overrides, with this one in place of any other for its key.
std::vector<std::string> overrides_with(const Scene& scene, const Dial& dial);

// Writes the scene with its overrides applied. Throws InputError, and writes nothing, if the file
// exists, or if the files that the scene names could not be found from there.
void save_scene(const Scene& scene, const std::string& path);

}  // namespace springtide::viewer
