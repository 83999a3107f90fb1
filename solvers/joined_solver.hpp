// A device solver with terms that are not the scene's own, such as the viewer's mouse spring.
#pragma once

#include "engine/step/term.hpp"
#include "solvers/device_solver.hpp"

namespace springtide {

// Is given the scene's terms, and appends its own, which must outlive the solver.
template <class Real>
using Join = std::function<void(ParticleStore<Real>& store, std::vector<Term<Real>*>& terms)>;

// One for each precision.
struct Joins {
    Join<float> single;
    Join<double> double_;
};

// It is still to be loaded and started.
std::unique_ptr<DeviceSolver> make_joined_solver(const Model& model, ComputeDevice& device,
                                                 Precision precision, const Joins& joins);

}  // namespace springtide
