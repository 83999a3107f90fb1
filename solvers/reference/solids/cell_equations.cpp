#include "solvers/reference/solids/cell_equations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace springtide::reference {
namespace {

using Eigen::Matrix3d;

// The coordinate of a corner along an axis of its cell.
double side_of(int corner, int axis) { return (corner >> axis & 1) != 0 ? 1 : -1; }

}  // namespace

Matrix3d cofactors(const Matrix3d& m) {
    Matrix3d result;
    for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) {
            result(i, j) = m((i + 1) % 3, (j + 1) % 3) * m((i + 2) % 3, (j + 2) % 3) -
                           m((i + 1) % 3, (j + 2) % 3) * m((i + 2) % 3, (j + 1) % 3);
        }
    }
    return result;
}

CellEquations::CellEquations(const Model& model, const ElasticCell& cell)
    : cell_(cell), body_(model.scene.bodies[cell.body]), dimensions_(model.dimensions()) {
    const int corners = 1 << dimensions_;
    const AtCorners rest = offsets_of(model.structure->rest);
    // Gauss's rule is exact for the volume and the mean gradients.
    for (int point = 0; point < corners; ++point) {
        AtCorners slopes = AtCorners::Zero();
        for (int k = 0; k < corners; ++k) {
            for (int axis = 0; axis < dimensions_; ++axis) {
                slopes(axis, k) = side_of(k, axis) / corners;
                for (int other = 0; other < dimensions_; ++other) {
                    if (other == axis) continue;
                    slopes(axis, k) *=
                        1 + side_of(k, other) * side_of(point, other) / std::numbers::sqrt3;
                }
            }
        }
        Matrix3d jacobian = rest.lazyProduct(slopes.transpose());
        if (dimensions_ == 2) jacobian.col(2) = Vector::UnitY();
        gradients_ += cofactors(jacobian).lazyProduct(slopes);
        volume_ += jacobian.determinant();
    }
    gradients_ /= volume_;
    volume_ = std::abs(volume_);

    for (int mode = 1; mode < corners; ++mode) {
        for (int k = 0; k < corners; ++k) {
            shares_(k, mode) = 1.0 / corners;
            for (int axis = 0; axis < dimensions_; ++axis)
                shares_(k, mode) *= (mode >> axis & 1) != 0 ? side_of(k, axis) : 1;
        }
    }
    if (dimensions_ == 2) shares_.col(7) << -0.375, -0.375, -0.375, -0.375, 1.5, 0, 0, 0;
    for (int axis = 0; axis < 3; ++axis)
        half_lengths_[axis] = (rest * shares_.col(1 << axis)).norm();
    // No uniform deformation gives any of an hourglass mode.
    for (const int mode : {3, 5, 6, 7})
        shares_.col(mode) -= gradients_.transpose() * Vector(rest * shares_.col(mode));
}

auto CellEquations::offsets_of(const std::vector<Vector>& values) const -> AtCorners {
    AtCorners offsets;
    for (int k = 0; k < 8; ++k)
        offsets.col(k) = values[cell_.corners[k]] - values[cell_.corners[0]];
    return offsets;
}

double CellEquations::add_forces(const SolidState& state, std::vector<Vector>& forces) const {
    const AtCorners places = offsets_of(state.position);
    const AtCorners velocities = offsets_of(state.velocity);
    Matrix3d f = places.lazyProduct(gradients_.transpose());
    if (dimensions_ == 2) f(1, 1) = 1;
    const Matrix3d rate = velocities.lazyProduct(gradients_.transpose());

    const double nu = body_.poisson_ratio;
    const double mu = body_.youngs_modulus / (2 * (1 + nu));
    const double lambda = body_.youngs_modulus * nu / ((1 + nu) * (1 - 2 * nu));
    const double stable_mu = 4 * mu / 3;
    const double stable_lambda = lambda + 5 * mu / 6;
    const double alpha = 1 + 3 * stable_mu / (4 * stable_lambda);
    const Matrix3d strain_rate = (f.transpose() * rate + rate.transpose() * f) / 2;
    const Matrix3d stress =
        stable_mu * (1 - 1 / (f.squaredNorm() + 1)) * f +
        stable_lambda * (f.determinant() - alpha) * cofactors(f) +
        body_.damping / body_.youngs_modulus * f * hooke(mu, lambda, strain_rate);

    const AtCorners slope =
        volume_ * stress.lazyProduct(gradients_) + hourglass_slope(places, velocities);
    for (int k = 0; k < 8; ++k) forces[cell_.corners[k]] -= slope.col(k);
    return std::max(f.squaredNorm(), cofactors(f).squaredNorm()) - 2;
}

auto CellEquations::hourglass_slope(const AtCorners& places, const AtCorners& velocities) const
    -> AtCorners {
    const AtCorners modes = places.lazyProduct(shares_);
    const AtCorners rates = velocities.lazyProduct(shares_);
    const double nu = body_.poisson_ratio;
    const double stiffness = volume_ * body_.youngs_modulus;
    const double shear = stiffness / (2 * (1 + nu));
    const Vector& length = half_lengths_;
    const double firmness =
        2 * shear / 9 *
        std::pow(dimensions_ == 2 ? 1 / length.maxCoeff()
                                  : std::pow(length.minCoeff(), 2) / length.prod(),
                 2);

    // The part of a mode that lies along an axis, with what its rate adds, and the work that a
    // force on that part does.
    AtCorners on_modes = AtCorners::Zero();
    const auto along = [&](int axis, int mode) {
        const double rate =
            rates.col(1 << axis).dot(modes.col(mode)) + modes.col(1 << axis).dot(rates.col(mode));
        return (modes.col(1 << axis).dot(modes.col(mode)) +
                body_.damping / body_.youngs_modulus * rate) /
               length[axis];
    };
    const auto push = [&](int axis, int mode, double force) {
        on_modes.col(mode) += force / length[axis] * modes.col(1 << axis);
        on_modes.col(1 << axis) += force / length[axis] * modes.col(mode);
    };
    for (int a = 0; a < dimensions_; ++a) {
        push(a, 7, stiffness / 9 * along(a, 7) / (length[a] * length[a]));
        // Across each other axis, the strains grow as they do through a plate.
        for (int across = 0; across < dimensions_; ++across) {
            if (across == a) continue;
            const int b = 3 - a - across;
            const int own = 1 << a | 1 << across;
            const int other = 1 << b | 1 << across;
            const double stretch = along(a, own) / length[a] +
                                   (b < dimensions_ ? nu * along(b, other) / length[b] : 0);
            push(a, own, stiffness / (3 * (1 - nu * nu)) * stretch / length[a]);
            if (b == dimensions_) continue;
            const double twist = along(a, other) / length[b] + along(b, own) / length[a];
            push(a, other, shear / 3 * twist / length[b]);
        }
    }
    for (const int mode : {3, 5, 6, 7}) {
        on_modes.col(mode) += firmness * modes.col(mode);
        for (int a = 0; a < dimensions_; ++a)
            push(a, mode, -firmness * modes.col(1 << a).dot(modes.col(mode)) / length[a]);
    }
    return on_modes.lazyProduct(shares_.transpose());
}

}  // namespace springtide::reference
