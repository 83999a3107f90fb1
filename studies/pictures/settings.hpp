// What a scene's [render] table means to `run`, `render` and the viewer alike.
#pragma once

#include "engine/image/pass_request.hpp"
#include "engine/image/scenery/replay.hpp"
#include "engine/io/scene/render_section.hpp"

namespace springtide {

// All of these throw InputError.

// For a colour map that does not exist, or the colour of something that does not.
void check_settings(const RenderSettings& settings, const Scenery& scenery);

// The checked table, or the defaults if there is none.
RenderSettings settings_of(const std::string& scene_text, const std::string& name,
                           const std::vector<std::string>& overrides, const Scenery& scenery);

// A run's own table with `overrides` over it, which must be of that table.
RenderSettings settings_of(const Replay& replay, const std::string& name,
                           const std::vector<std::string>& overrides);

// The files that they name are looked for from `folder`.
std::vector<PassRequest> passes_from(const std::filesystem::path& folder,
                                     const std::vector<std::string>& texts);

}  // namespace springtide
