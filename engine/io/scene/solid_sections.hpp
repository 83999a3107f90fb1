// Reads the [[body]] and [[network]] tables of a scene.
#pragma once

#include <filesystem>

#include "engine/io/toml/toml_section.hpp"

namespace springtide {

// Files are looked for from `folder`.
BodyDefinition read_body(const TomlSection& table, int dimensions,
                         const std::filesystem::path& folder);
NetworkDefinition read_network(const TomlSection& table, int dimensions,
                               const std::filesystem::path& folder);

}  // namespace springtide
