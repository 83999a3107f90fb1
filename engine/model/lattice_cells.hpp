// The law that keeps the cells of spring lattices from turning inside out. docs/solid-methods.md
// has the equations.
#pragma once

#include <cmath>

#include "engine/model/model.hpp"

namespace springtide {

// A corner pushes back once its fullness is under the first of these, and shortens the step from
// the second on. No corner starts with less than 0.3.
constexpr double crushed_fullness = 0.2;
constexpr double watched_fullness = 0.29;

// J. A corner's energy is half of this times the square of the fullness that it lacks.
inline double corner_stiffness(const Model& model, std::uint32_t body) {
    constexpr double times_modulus = 20;
    return times_modulus * model.scene.bodies[body].youngs_modulus *
           std::abs(model.structure->objects[body].cell_volume) / (1 << model.dimensions());
}

// s². Times a squared frequency, it gives the share of the limit of stability that this takes up.
inline double squared_step_share(const SolidNumerics& solid) {
    return std::pow(solid.step / (2 * solid_step_safety), 2);
}

// The edges that meet at a corner of a cell, each along its axis. In 2-D the last is a metre of y.
inline Eigen::Matrix3d edges_at(const LatticeCell& cell, int corner,
                                const std::vector<Vector>& points, int dimensions) {
    Eigen::Matrix3d edges;
    edges.col(2) = Vector::UnitY();
    for (int axis = 0; axis < dimensions; ++axis) {
        edges.col(axis) =
            points[cell.corners[corner | 1 << axis]] - points[cell.corners[corner & ~(1 << axis)]];
    }
    return edges;
}

}  // namespace springtide
