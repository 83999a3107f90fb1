// The values of a scene that may change while it runs.
#pragma once

#include "viewer/play/situation.hpp"

namespace springtide::viewer {

std::vector<Dial> dials_of(const Scene& scene);

// The scene's overrides, with this one in place of any other for its key.
std::vector<std::string> overrides_with(const Scene& scene, const Dial& dial);

}  // namespace springtide::viewer
