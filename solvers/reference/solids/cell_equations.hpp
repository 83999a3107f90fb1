// The forces of one cell of an elastic body, from docs/solid-methods.md.
#pragma once

#include "solvers/reference/solids/solid_state.hpp"

namespace springtide::reference {

// The derivative of the determinant, from the minors, so that it holds for a flat element too.
Eigen::Matrix3d cofactors(const Eigen::Matrix3d& m);

template <class Matrix>
Matrix hooke(double mu, double lambda, const Matrix& strain) {
    return 2 * mu * strain + lambda * strain.trace() * Matrix::Identity();
}

class CellEquations {
  public:
    CellEquations(const Model& model, const ElasticCell& cell);

    // Gives how many times stiffer than at rest the cell is.
    double add_forces(const SolidState& state, std::vector<Vector>& forces) const;

  private:
    using AtCorners = Eigen::Matrix<double, 3, 8>;

    [[nodiscard]] AtCorners offsets_of(const std::vector<Vector>& values) const;
    // The slope of the energy of the hourglass modes, with their damping.
    [[nodiscard]] AtCorners hourglass_slope(const AtCorners& places,
                                            const AtCorners& velocities) const;

    const ElasticCell& cell_;
    const BodyDefinition& body_;
    int dimensions_;
    double volume_ = 0;                        // m³
    AtCorners gradients_ = AtCorners::Zero();  // the means of the shape functions', 1/m
    Vector half_lengths_;                      // m
    // Column s has each corner's share in the mode that varies along the axes whose bits are in s.
    Eigen::Matrix<double, 8, 8> shares_ = Eigen::Matrix<double, 8, 8>::Zero();
};

}  // namespace springtide::reference
