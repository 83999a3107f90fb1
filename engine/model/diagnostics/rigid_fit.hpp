// Finds the rigid motion that is nearest to where a body's points are, and how they move.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

struct RigidFit {
    Vector was = Vector::Zero();       // the mean of the points at rest, m
    Vector is = Vector::Zero();        // and now
    Vector velocity = Vector::Zero();  // of that mean, m/s
    Eigen::Matrix3d turn;
    Vector spin;  // rad/s; about the axle, if the body has one

    [[nodiscard]] Vector moved(const Vector& at_rest) const { return is + turn * (at_rest - was); }
    [[nodiscard]] Vector velocity_at(const Vector& point) const {
        return velocity + spin.cross(point - is);
    }
};

// There is a position and a velocity for each of the body's points, in order.
RigidFit fit_rigid_body(const Model& model, const RigidBody& rigid, const Vector* positions,
                        const Vector* velocities);

}  // namespace springtide
