// Built-in cases: flows with exact solutions, and a scene that uses every term.
#pragma once

#include "solvers/simulation.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

// A tank of water, `layers` particles deep, after 2 s: the floor's pressure and the top speed.
std::vector<Check> check_still_water(const Engine& engine, int dimensions, int layers);

// Flow driven between two plates: the largest error in the profile, over its peak.
Check check_poiseuille(const Engine& engine);

// Taylor–Green vortices at a Reynolds number of 100. The relative L2 error of the velocity after
// one turnover time must fall at least as fast as the spacing does.
std::vector<Check> check_taylor_green(const Engine& engine);

// A small scene with two fluids, every shape, slip and no slip, a belt and a periodic axis.
SceneDefinition every_term_scene(int dimensions);

}  // namespace springtide
