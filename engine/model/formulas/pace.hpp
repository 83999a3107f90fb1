// How many steps a second a formula needs, as an expression in the same inputs. It comes from the
// formula's own derivatives, so that the step follows a law that stiffens. docs/expressions.md has
// the rules.
#pragma once

#include "engine/model/model.hpp"
#include "engine/scene/formula.hpp"

namespace springtide {

// The vibration that a force drives is the motion itself, and is followed in so many steps a
// radian.
constexpr double steps_a_radian = 20;

// A law's stiffness, in N/m, and its damping, in N s/m.
expression::Expression slopes_of_law(const Formula& tension, double slow_speed);

expression::Expression pace_of_force(const Model& model, const Formula& acceleration);
expression::Expression pace_of_law(const Model& model, std::size_t solid);

// What a solver reports to its clock at each step, as elements do: the step at rest is divided by
// this over 1.5. It is 0 if the step is fixed, or if the formula's slopes never change.
expression::Expression stiffening_of_force(const Model& model, const Formula& acceleration,
                                           bool of_fluids);
expression::Expression stiffening_of_law(const Model& model, std::size_t solid);

}  // namespace springtide
