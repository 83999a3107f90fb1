// Built-in cases in which walls, bodies and several fluids act on each other. Most are shipped
// scenes: as they are if `fine`, and else coarse enough for a CPU.
#pragma once

#include "solvers/simulation.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

// The draught of a raft, in spacings from Archimedes's.
std::vector<Check> check_floating_box(const Engine& engine, bool fine);

// The lift on a ball that is held under water, against the weight that it displaces.
std::vector<Check> check_submerged_ball(const Engine& engine, bool fine);

// The sag of a clamped plate under water, against Kirchhoff's theory.
std::vector<Check> check_plate_under_water(const Engine& engine, bool fine);

// The height and the length of waves, against linear theory: three wavelengths from the paddle if
// `fine`, and else one.
std::vector<Check> check_wave_flume(const Engine& engine, bool fine);

// That oil stays on water, and that the pressure is hydrostatic through both.
std::vector<Check> check_oil_on_water(const Engine& engine, bool fine);

// Laplace's pressure in a drop, and Rayleigh's period of its ringing.
std::vector<Check> check_droplet(const Engine& engine, bool fine);

// A small scene with every way in which fluid meets something that moves.
SceneDefinition every_coupling_scene(int dimensions);

}  // namespace springtide
