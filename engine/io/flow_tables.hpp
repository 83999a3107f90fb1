// Reads a scene's fluids, inlets, outlets and beaches.
#pragma once

#include <filesystem>

#include "engine/io/toml_table.hpp"

namespace springtide {

Direction read_direction(const TomlTable& table, std::string_view key);
std::vector<Direction> read_directions(const TomlTable& table, std::string_view key);

FluidDefinition read_fluid(const TomlTable& table, int dimensions,
                           const std::filesystem::path& folder);
FluidDefinition read_inlet(const TomlTable& table, const SimulationDefinition& simulation);
OutletDefinition read_outlet(const TomlTable& table, int dimensions);
BeachDefinition read_beach(const TomlTable& table, int dimensions);

}  // namespace springtide
