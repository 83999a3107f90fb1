// The law that keeps the cells of spring lattices from turning inside out. docs/solid-methods.md
// has the equations.
#pragma once

#include <cmath>

#include "engine/model/solids/bouncers.hpp"

namespace springtide {

// A corner pushes back once its fullness is under the first of these, before the lattice buckles.
// It shortens the step from the second on.
constexpr double crushed_fullness = 0.55;
constexpr double watched_fullness = 0.64;

// J. A corner's energy is half of this times the square of the fullness that it lacks.
inline double corner_stiffness(const Model& model, const LatticeCell& cell) {
    constexpr double times_modulus = 8;
    return times_modulus * model.scene.bodies[cell.body].youngs_modulus * std::abs(cell.volume) /
           (1 << model.dimensions());
}

// s; a crushed corner's damping over its stiffness. The damper is limited by `spare_share`.
inline double crush_retardation(const SolidNumerics& solid) { return 4 * solid.step; }

// s; the inverse of the highest frequency that the solids' step at rest is stable for.
inline double stable_radian(const SolidNumerics& solid) {
    return solid.step / (2 * solid_step_safety);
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
