// Everything that fluid meets other than fluid, as it lies at an instant.
#pragma once

#include "solvers/reference/solid_state.hpp"

namespace springtide::reference {

struct BoundaryPoint {
    Vector position;
    Vector normal;
    double depth = 0;   // m
    double volume = 0;  // m³
    Vector velocity = Vector::Zero();
    Vector acceleration = Vector::Zero();
    Vector belt = Vector::Zero();  // the velocity of its surface, over its own
    bool slip = false;
    bool two_sided = false;
    double area = 0;                   // of cloth, m²
    std::optional<std::size_t> owner;  // among the walls and then the bodies
    const BodySample* sample = nullptr;
};

// Positions are those at `time`, and velocities those of half a step before. The inlets' points
// come first: for each inlet, layer by layer from the front. `layers` is how many each has let in.
std::vector<BoundaryPoint> boundary_points(const Model& model, const SolidState& solids,
                                           const std::vector<std::size_t>& layers, double time,
                                           double time_step);

}  // namespace springtide::reference
