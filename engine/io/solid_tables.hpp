// Reads the [[body]] and [[network]] tables of a scene.
#pragma once

#include <filesystem>

#include "engine/io/toml_table.hpp"

namespace springtide {

BodyDefinition read_body(const TomlTable& table, int dimensions);

// Files are looked for from `folder`.
NetworkDefinition read_network(const TomlTable& table, int dimensions,
                               const std::filesystem::path& folder);

}  // namespace springtide
