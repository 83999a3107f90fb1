// Built-in cases for solids: motions with exact solutions, and a scene that uses every term.
#pragma once

#include "solvers/simulation.hpp"
#include "studies/validate/range_case.hpp"

namespace springtide {

// The period of a motion from its crossings of its mean, going up, at even samples.
double period_of(const std::vector<double>& samples, double interval);

// Two free masses on a spring, with the automatic time step.
Check check_spring_period(const Engine& engine);

// A damped bar of this model and shape, stretched by 0.5% between pins: the Young's modulus that
// its tension shows, over the one asked for. In 2-D that is the plane-strain modulus.
double bar_modulus_ratio(const Engine& engine, const std::string& model, int dimensions,
                         bool round = false, std::optional<double> poisson_ratio = {},
                         Figure* figure = nullptr);

// A block on a slope with a friction of 0.5: its acceleration down the slope, over that of gravity.
// The slope is a wall, or a pinned body.
double block_acceleration(const Engine& engine, double degrees, int dimensions, bool on_body,
                          Figure* figure = nullptr);

// The two above, against their exact values and with their figures.
std::vector<Check> check_bars(const Engine& engine);
std::vector<Check> check_slopes(const Engine& engine);

// Every model of body, touching each other and every shape of wall, with a network that breaks.
SceneDefinition every_solid_scene(int dimensions);

// The scenes of solids in scenes/cases/, whose first lines derive their answers.
std::vector<RangeCase> solid_range_cases();

}  // namespace springtide
