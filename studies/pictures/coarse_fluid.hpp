// Brings the fluid of several ranks to the one that draws it. If that would be more than a picture
// can show, neighbouring particles are first merged, so that no rank holds all of a large fluid.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// The spacing of the merged particles over the scene's, for pictures of so many pixels. It is 1 if
// none need be merged.
double coarseness_for(const Model& model, double pixels);

// It is collective, and takes a state as Solver::capture() gives it. Only rank 0 gets any
// particles.
Particles gather_coarsely(const Model& model, Particles state, double coarseness);

}  // namespace springtide
