// The values of a scene that may change while it runs.
#pragma once

#include "api/player/ui_state.hpp"

namespace springtide::viewer {

std::vector<LiveParameter> live_parameters_of(const SceneDefinition& scene);

// The scene's overrides, with this one in place of any other for its key.
std::vector<std::string> overrides_with(const SceneDefinition& scene,
                                        const LiveParameter& parameter);

}  // namespace springtide::viewer
