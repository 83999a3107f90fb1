// One rigid body, by Newton's and Euler's laws as docs/solid-methods.md steps them.
#pragma once

#include <span>

#include "solvers/reference/solids/solid_state.hpp"

namespace springtide::reference {

// A force and a torque, or any other pair of a linear and an angular vector.
using Wrench = Eigen::Matrix<double, 6, 1>;

inline Wrench joined(const Vector& linear, const Vector& angular) {
    return (Wrench() << linear, angular).finished();
}

class RigidEquations {
  public:
    // It keeps the body's points in `state` where the body carries them.
    RigidEquations(const Model& model, const RigidBody& body, SolidState& state)
        : model_(model),
          body_(body),
          state_(state),
          points_(model.structure->objects[body.body]),
          origin_(body.placement * body.origin),
          turn_(body.placement.linear()),
          velocity_(body.velocity),
          momentum_(body.first_angular_momentum()) {
        for (std::uint32_t k = 0; k < points_.count; ++k) carried_.push_back(points_.first + k);
        carried_.insert(carried_.end(), body.tied.begin(), body.tied.end());
    }

    [[nodiscard]] Vector span_of(const MooringDefinition& line) const {
        return line.anchor - origin_ - arm_of(line.at);
    }
    [[nodiscard]] double tension_in(const MooringDefinition& line) const {
        const double stretch = span_of(line).norm() - line.rest_length;
        const double stretching =
            -span_of(line).normalized().dot(velocity_ + spin_at(turn_).cross(arm_of(line.at)));
        const double tension = line.stiffness * stretch + line.damping * stretching;
        return !line.slack || (stretch > 0 && tension > 0) ? tension : 0;
    }

    // Sums the forces on its points, its weight, its moorings and the load of contact.
    void take(const std::vector<Vector>& forces, const Vector& push, const Vector& moment) {
        force_ = push;
        torque_ = moment;
        const auto add = [&](const Vector& at_rest, const Vector& force) {
            force_ += force;
            torque_ += arm_of(at_rest).cross(force);
        };
        add(body_.centre, body_.mass * model_.scene.simulation.gravity);
        for (const std::uint32_t i : carried_) add(model_.structure->rest[i], forces[i]);
        for (const MooringDefinition& line : model_.scene.bodies[body_.body].moorings)
            add(line.at, tension_in(line) * span_of(line).normalized());
        if (body_.hinged) force_.setZero();
    }

    void note_touch(bool touching, double time_step) {
        touch_ = touching
                     ? 1
                     : std::max(0.0, touch_ - time_step / model_.numerics.borrowing.touch_memory);
    }
    // It is 1 while the body touches anything, and then falls to 0.
    [[nodiscard]] double touch() const { return touch_; }

    void kick(double duration) {
        velocity_ += duration * acceleration();
        momentum_ += duration * torque_;
        carry();
    }

    // A kick by the change in the forces on its points, which it feels from then on.
    void kick_by_change(const std::vector<Vector>& changes, double duration) {
        const Wrench change = wrench_of(changes);
        const Vector force = body_.hinged ? Vector::Zero() : Vector(change.head<3>());
        force_ += force;
        torque_ += change.tail<3>();
        velocity_ += duration * force / body_.mass;
        momentum_ += duration * change.tail<3>();
        carry();
    }

    void drift(double duration) {
        const auto turned = [&](const Vector& angle) -> Eigen::Matrix3d {
            return Eigen::AngleAxisd(angle.norm(), angle.normalized()) * turn_;
        };
        origin_ += duration * velocity_;
        turn_ = turned(duration * spin_at(turned(duration / 2 * spin_at(turn_))));
        carry();
    }

    // An impulse, and the shift and the small turn that it has already caused.
    void push(const Wrench& impulse, const Wrench& move) {
        velocity_ += impulse.head<3>() / body_.mass;
        momentum_ += impulse.tail<3>();
        origin_ += move.head<3>();
        const Vector angle = move.tail<3>();
        turn_ = Eigen::AngleAxisd(angle.norm(), angle.normalized()) * turn_;
        carry();
    }
    // A load that it feels from then on.
    void bear(const Wrench& load) {
        force_ += load.head<3>();
        torque_ += load.tail<3>();
    }
    [[nodiscard]] Vector spin_rate() const {
        return turn_ * (body_.inverse_inertia *
                        (turn_.transpose() * (torque_ - spin_at(turn_).cross(momentum_))));
    }

    [[nodiscard]] Wrench wrench_of(const std::vector<Vector>& forces) const {
        return wrench_on(carried_, forces);
    }
    // The same without the points that are pinned to it.
    [[nodiscard]] Wrench own_wrench_of(const std::vector<Vector>& forces) const {
        return wrench_on(std::span(carried_).first(carried_.size() - body_.tied.size()), forces);
    }
    [[nodiscard]] Wrench wrench() const { return joined(force_, torque_); }
    [[nodiscard]] Wrench momenta() const { return joined(body_.mass * velocity_, momentum_); }
    // What turns a wrench into the rates of its velocity and its spin.
    [[nodiscard]] Eigen::Matrix<double, 6, 6> inverse_inertia() const {
        Eigen::Matrix<double, 6, 6> inverse = Eigen::Matrix<double, 6, 6>::Zero();
        inverse.diagonal().head<3>().setConstant(body_.hinged ? 0 : 1 / body_.mass);
        inverse.bottomRightCorner<3, 3>() = turn_ * body_.inverse_inertia * turn_.transpose();
        return inverse;
    }

    [[nodiscard]] Pose pose() const {
        return {origin_,       Eigen::Quaterniond(turn_), velocity_, spin_at(turn_), Vector::Zero(),
                Vector::Zero()};
    }
    // Of a point that is at this offset from the origin, along the body's own axes.
    [[nodiscard]] Vector place_of(const Vector& own) const { return origin_ + turn_ * own; }
    [[nodiscard]] Vector velocity_of(const Vector& point) const {
        return velocity_ + spin_at(turn_).cross(point - origin_);
    }
    // The acceleration of the point at `arm` along a direction, for each newton that pushes it so.
    [[nodiscard]] double lightness(const Vector& arm, const Vector& direction) const {
        const Vector lever = turn_.transpose() * arm.cross(direction);
        return (body_.hinged ? 0 : 1 / body_.mass) + lever.dot(body_.inverse_inertia * lever);
    }

    [[nodiscard]] Vector acceleration() const { return force_ / body_.mass; }
    [[nodiscard]] Vector fastest() const {
        return (velocity_.norm() + body_.reach * spin_at(turn_).norm()) * Vector::UnitX();
    }
    [[nodiscard]] std::uint64_t id() const { return model_.structure->first_id + points_.first; }

    // The matrices and the forces are saved too, since the others give them only to rounding.
    static void save(const std::vector<RigidEquations>& bodies, SavedState& state) {
        std::vector<Vector> origins;
        std::vector<double> turns;
        std::vector<Vector> rates;
        std::vector<Vector> exact;
        std::vector<double> touches;
        for (const RigidEquations& body : bodies) {
            origins.push_back(body.origin_);
            const Eigen::Quaterniond turn(body.turn_);
            turns.insert(turns.end(), {turn.x(), turn.y(), turn.z(), turn.w()});
            rates.insert(rates.end(),
                         {body.velocity_, body.momentum_, body.acceleration(), body.torque_});
            for (int axis = 0; axis < 3; ++axis) exact.emplace_back(body.turn_.col(axis));
            exact.push_back(body.force_);
            touches.push_back(body.touch_);
        }
        state.put_vectors("rigid/position", origins);
        state.put("rigid/turn", std::move(turns), 4);
        state.put_vectors("rigid/rates", rates);
        state.put("rigid/touch", std::move(touches));
        state.put_vectors("rigid/axes_and_force", exact);
    }

    // As body `b` of so many.
    void restore(const SavedState& state, std::size_t b, std::size_t count) {
        origin_ = state.get_vectors("rigid/position", count)[b];
        const auto turns = state.get<double>("rigid/turn", 4 * count);
        turn_ = Eigen::Quaterniond(&turns[4 * b]).normalized();
        const std::vector<Vector> rates = state.get_vectors("rigid/rates", 4 * count);
        velocity_ = rates[4 * b];
        momentum_ = rates[4 * b + 1];
        force_ = body_.mass * rates[4 * b + 2];
        torque_ = rates[4 * b + 3];
        touch_ = state.has("rigid/touch") ? state.get<double>("rigid/touch", count)[b] : 0;
        if (!state.has("rigid/axes_and_force")) return;
        const std::vector<Vector> exact = state.get_vectors("rigid/axes_and_force", 4 * count);
        for (int axis = 0; axis < 3; ++axis) turn_.col(axis) = exact[4 * b + axis];
        force_ = exact[4 * b + 3];
    }

  private:
    [[nodiscard]] Wrench wrench_on(std::span<const std::uint32_t> points,
                                   const std::vector<Vector>& forces) const {
        Wrench sum = Wrench::Zero();
        for (const std::uint32_t i : points)
            sum += joined(forces[i], arm_of(model_.structure->rest[i]).cross(forces[i]));
        return sum;
    }

    [[nodiscard]] Vector arm_of(const Vector& at_rest) const {
        return turn_ * (at_rest - body_.origin);
    }
    [[nodiscard]] Vector spin_at(const Eigen::Matrix3d& turn) const {
        return turn * (body_.inverse_inertia * (turn.transpose() * momentum_));
    }

    void carry() {
        const Vector spin = spin_at(turn_);
        for (const std::uint32_t i : carried_) {
            const Vector arm = arm_of(model_.structure->rest[i]);
            state_.position[i] = origin_ + arm;
            state_.velocity[i] = velocity_ + spin.cross(arm);
        }
    }

    const Model& model_;
    const RigidBody& body_;
    SolidState& state_;
    const SolidObject& points_;
    std::vector<std::uint32_t> carried_;  // its own points, and those that are pinned to it
    Vector origin_;
    Eigen::Matrix3d turn_;
    Vector velocity_;
    Vector momentum_;  // angular
    Vector force_ = Vector::Zero();
    Vector torque_ = Vector::Zero();
    double touch_ = 0;
};

}  // namespace springtide::reference
