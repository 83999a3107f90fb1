#pragma once

#include <toml++/toml.h>

#include <string>

namespace springtide {

// Applies one --set, such as "simulation.spacing=0.01" or "fluid.water.box.max=[1, 1, 1]". A list's
// entries go by name. A value that is not TOML is taken as text, since shells strip quotes.
void apply_override(toml::table& scene, const std::string& assignment);

}  // namespace springtide
