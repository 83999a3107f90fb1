// How far a state's fluid is from being incompressible.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// The room that the fluid takes over its volume at rest, less 1. It comes from the positions, since
// particles can drift apart with no change in their densities. It is the mean over a sample of the
// particles that have fluid all round, and 0 if there are none.
double volume_error(const Model& model, const Particles& state);

// The greatest density over rest density, less 1; 0 if no particle is compressed.
double greatest_compression(const Model& model, const Particles& state);

}  // namespace springtide
