// The scenes that are timed. Each override is as given to --set.
#pragma once

#include <array>

#include "engine/scene/scene.hpp"

namespace springtide {

// The Kleefsman dam break as it is shipped.
SceneDefinition dam_break_scene(double spacing, const std::vector<std::string>& overrides);

// The same at the settings of the comparison with DualSPHysics, with no probes. Its duration is the
// stretch that is timed.
SceneDefinition benchmark_scene(double spacing, const std::vector<std::string>& overrides);

// scenes/still_water.toml with one feature added, or with none. Its name is among these.
inline constexpr std::array still_water_features{"plain",    "second_fluid", "periodic",
                                                 "shifting", "tension",      "non_newtonian"};
SceneDefinition still_water_scene(const std::string& feature, double spacing);

// The shipped dam_break_on_wall.toml or rising_bubble.toml, by that name without its ending.
SceneDefinition small_scene(const std::string& name, const std::vector<std::string>& overrides);

// scenes/soft_body.toml, with so many points along a side.
SceneDefinition soft_body_scene(const std::string& model, int side);

// scenes/coupled.toml, and its parts. The fluid alone has the same volume.
SceneDefinition coupled_scene(const std::string& model, double spacing);
SceneDefinition coupled_body_alone(const std::string& model, double spacing);
SceneDefinition coupled_fluid_alone(double spacing);

// scenes/stiff_NAME.toml, where the name is beam, cloth or plate.
SceneDefinition stiff_scene(const std::string& name, const std::vector<std::string>& overrides);

// So many small walls as a floor, or rigid blocks in a tank. The rest of the scene grows with them.
SceneDefinition soft_body_on_tiles(int count);
SceneDefinition fluid_on_tiles(int count);
SceneDefinition blocks_in_fluid(int count);

}  // namespace springtide
