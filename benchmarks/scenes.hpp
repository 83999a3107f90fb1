// The scenes that are timed. Each override is as given to --set.
#pragma once

#include "engine/model/scene.hpp"

namespace springtide {

// The Kleefsman dam break as it is shipped.
Scene dam_break_scene(double spacing, const std::vector<std::string>& overrides);

// The same at the settings of the comparison with DualSPHysics, with no probes. Its duration is the
// stretch that is timed.
Scene benchmark_scene(double spacing, const std::vector<std::string>& overrides);

// scenes/soft_body.toml, with so many points along a side.
Scene soft_body_scene(const std::string& model, int side);

// scenes/coupled.toml, and its parts. The fluid alone has the same volume.
Scene coupled_scene(const std::string& model, double spacing);
Scene coupled_body_alone(const std::string& model, double spacing);
Scene coupled_fluid_alone(double spacing);

// scenes/stiff_NAME.toml, where the name is beam, cloth or plate.
Scene stiff_scene(const std::string& name, const std::vector<std::string>& overrides);

// So many small walls as a floor, or rigid blocks in a tank. The rest of the scene grows with them.
Scene soft_body_on_tiles(int count);
Scene fluid_on_tiles(int count);
Scene blocks_in_fluid(int count);

}  // namespace springtide
