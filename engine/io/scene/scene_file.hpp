// Reads scenes. Anything wrong throws InputError with the file, line and cause.
#pragma once

#include <filesystem>

#include "engine/scene/scene.hpp"

namespace springtide {

// `name` stands for the file in messages. Each override is as given to --set.
SceneDefinition parse_scene(const std::string& text, const std::string& name,
                            const std::vector<std::string>& overrides = {});

SceneDefinition read_scene(const std::filesystem::path& path,
                           const std::vector<std::string>& overrides = {});

std::string_view name_of(ProbeKind kind);
std::string_view name_of(BodyModel model);

}  // namespace springtide
