// Reads what a scene prescribes in time. Files are looked for from `folder`.
#pragma once

#include <filesystem>

#include "engine/io/toml_table.hpp"

namespace springtide {

Motion read_motion(const TomlTable& table, const std::filesystem::path& folder);

// Gravity that is given as a table, and not as three numbers.
void read_varying_gravity(const TomlTable& table, const std::filesystem::path& folder,
                          SimulationDefinition& simulation);

}  // namespace springtide
