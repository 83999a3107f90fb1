// The mass that light rigid bodies borrow from the fluid, so that it can keep its step.
// docs/coupling-methods.md has the rules.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// `step` is the one that the fluid would take with no bodies, s.
Borrowing choose_borrowing(const Model& model, const Numerics& numerics, double step);

// A sample of a body's cell, as it lies at rest.
struct SampleAtRest {
    SampleAtRest(const Model& model, const BodySample& sample);

    Vector centre;  // m
    Vector normal;
    double volume;  // m³
};

}  // namespace springtide
