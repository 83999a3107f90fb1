#include "solvers/reference/contact_equations.hpp"

#include <algorithm>
#include <cmath>

namespace springtide::reference {
namespace {

constexpr double facing = 0.2;
constexpr double overhang = 0.1;

Vector tangential(const Vector& vector, const Vector& normal) {
    return vector - vector.dot(normal) * normal;
}

// The faces of a wall's matter that a point is to leave by, with its distance clear of each.
std::vector<Face> exits_from(const WallSolid& wall, const Vector& point) {
    const Face outermost = wall.region.outermost_face(point);
    Face outside{outermost.distance - (wall.container ? wall.thickness : 0), outermost.outward};
    wall.region.for_each_plane([&](const Vector& anchor, const Vector& outward, bool closed) {
        if (!closed && outward.dot(point - anchor) > outside.distance)
            outside = {outward.dot(point - anchor), outward};
    });
    if (!wall.container || outside.distance > -outermost.distance) return {outside};
    std::vector<Face> inside;
    for (const Face& face : wall.region.closed_faces(point))
        inside.push_back({-face.distance, -face.outward});
    return inside;
}

// The trilinear interpolant of a field. Its gradient follows from central differences, which are
// exact within a cell.
std::vector<Face> exits_from(const DistanceField& field, const Vector& point) {
    const Eigen::Array3d at = (point - field.corner) / field.step;
    const Eigen::Array3i low = (field.counts.array() == 1).select(0, at.floor().cast<int>());
    const Eigen::Array3i high = (field.counts.array() == 1).select(0, low + 1);
    if ((low < 0).any() || (high >= field.counts.array()).any()) return {};
    const auto value = [&](const Eigen::Array3d& where) {
        double sum = 0;
        for (int corner = 0; corner < 8; ++corner) {
            const Eigen::Array3i far(corner & 1, corner >> 1 & 1, corner >> 2);
            const Eigen::Array3i node = (far == 1).select(high, low);
            const Eigen::Array3d inside = where - low.cast<double>();
            sum += (far == 1).select(inside, 1 - inside).prod() *
                   double(field.values[(std::size_t(node.z()) * field.counts.y() + node.y()) *
                                           field.counts.x() +
                                       node.x()]);
        }
        return sum;
    };
    Vector gradient;
    for (int axis = 0; axis < 3; ++axis)
        gradient[axis] = field.counts[axis] == 1 ? 0
                                                 : value(at + Vector::Unit(axis).array()) -
                                                       value(at - Vector::Unit(axis).array());
    return {{value(at), gradient.normalized()}};
}

}  // namespace

ContactEquations::ContactEquations(const Model& model, const SolidState& state)
    : model_(model),
      structure_(*model.structure),
      state_(state),
      spacing_(model.scene.simulation.spacing),
      wall_slips_(structure_.size(), Vector::Zero()),
      body_slips_(wall_slips_),
      felt_overlaps_(structure_.size()) {
    for (std::size_t k = 0; k < structure_.objects.size(); ++k)
        object_.insert(object_.end(), structure_.objects[k].count, k);
    for (std::size_t w = 0; structure_.size() > 0 && w < model.solids.size(); ++w)
        fields_.push_back(distance_field_of(model.solids[w], spacing_, model.dimensions()));

    std::vector<bool> on_surface(structure_.size());
    for (const Facet& facet : structure_.facets) {
        for (int k = 0; k < 3; ++k) on_surface[facet.corners[k]] = true;
    }
    for (std::size_t i = 0; i < structure_.size(); ++i) {
        if (on_surface[i] || object_[i] >= model.scene.bodies.size()) touchers_.push_back(i);
    }
}

void ContactEquations::set_time(double time, double time_step) {
    time_ = time;
    middle_ = time - time_step / 2;
}

bool ContactEquations::is_cloth(std::size_t body) const {
    return model_.scene.bodies[body].model == BodyModel::cloth;
}

double ContactEquations::push(double overlap, double receding) const {
    const double omega = model_.numerics.solid.contact_frequency;
    return std::max(0.0, omega * (omega * overlap - 2 * contact_damping_ratio * receding));
}

Vector ContactEquations::friction(const Vector& normal, const Vector& velocity, double limit,
                                  double time_step, Vector& slip) const {
    const double omega = model_.numerics.solid.contact_frequency;
    slip = tangential(slip + time_step * velocity, normal);
    Vector force =
        -omega * (omega * slip + 2 * contact_damping_ratio * tangential(velocity, normal));
    if (force.norm() <= limit) return force;
    slip = -limit * force.normalized() / (omega * omega);
    return limit * force.normalized();
}

Vector ContactEquations::wall_force(std::size_t i, std::size_t first_wall, std::size_t end_wall,
                                    double time_step, Vector& slip) const {
    const bool body = object_[i] < model_.scene.bodies.size();
    const double margin = body ? model_.margin_of(object_[i]) : 0;
    const Vector point = model_.wrapped(state_.position[i]);
    Vector total = Vector::Zero();
    Vector belt = Vector::Zero();
    double limit = 0;
    for (std::size_t w = first_wall; w < end_wall; ++w) {
        const WallDefinition& wall = model_.scene.walls[w];
        const double coefficient =
            std::max(wall.friction, body ? model_.scene.bodies[object_[i]].friction : 0);
        Eigen::Quaterniond turn = Eigen::Quaterniond::Identity();
        Vector at_start = point;
        Vector carried = Vector::Zero();
        if (wall.motion) {
            const springtide::Pose pose = wall.motion->at(time_);
            turn = pose.turn;
            at_start = wall.motion->pivot() + turn.conjugate() * (point - pose.origin);
            carried = wall.motion->at(middle_).velocity_at(point - pose.origin);
        }
        const std::optional<DistanceField>& field = fields_[w];
        for (const Face& exit :
             field ? exits_from(*field, at_start) : exits_from(model_.solids[w], at_start)) {
            if (exit.distance >= margin) continue;
            const Vector outward = turn * exit.outward;
            const double size =
                push(margin - exit.distance, (state_.velocity[i] - carried).dot(outward));
            total += size * outward;
            limit += coefficient * size;
            belt += coefficient * size * (carried + tangential(turn * wall.velocity, outward));
        }
    }
    if (limit == 0) slip.setZero();
    if (limit > 0)
        total +=
            friction(total.normalized(), state_.velocity[i] - belt / limit, limit, time_step, slip);
    return mass_of(i) * total;
}

Vector ContactEquations::force_on(std::size_t wall) const {
    Vector force = Vector::Zero();
    for (const std::size_t i : touchers_) {
        Vector slip = wall_slips_[i];
        if (state_.present[i]) force -= wall_force(i, wall, wall + 1, 0, slip);
    }
    return force;
}

auto ContactEquations::pose_of(const Facet& facet, const std::vector<Vector>& points) const
    -> Pose {
    const Vector& a = points[facet.corners[0]];
    const Vector& b = points[facet.corners[1]];
    const Vector& c = points[facet.corners[2]];
    if (model_.dimensions() == 2)
        return {(a + b) / 2, (b - a).cross(Vector::UnitY()).normalized(), true};
    return {(a + b + c) / 3, (b - a).cross(c - a).normalized(), true};
}

inline bool ContactEquations::within_reach(std::size_t i, const Pose& pose) const {
    return periods_.nearest_image(state_.position[i] - pose.centre).squaredNorm() <
           contact_reach * contact_reach * spacing_ * spacing_;
}

auto ContactEquations::touch_of(std::size_t i, const Vector& outward,
                                const std::vector<Pose>& poses) const -> std::optional<Touch> {
    std::optional<Touch> nearest;
    double distance = never;
    for (std::size_t f = 0; f < poses.size(); ++f) {
        if (!poses[f].usable || !within_reach(i, poses[f])) continue;
        const Facet& facet = structure_.facets[f];
        if (facet.body == object_[i] &&
            (!model_.scene.bodies[facet.body].self_contact ||
             (pose_of(facet, structure_.rest).centre - structure_.rest[i]).norm() <
                 contact_kinship * spacing_))
            continue;

        const Vector offset = periods_.nearest_image(state_.position[i] - poses[f].centre);
        Vector normal = poses[f].normal;
        double gap = model_.margin_of(facet.body) + model_.margin_of(object_[i]);
        if (is_cloth(facet.body) && is_cloth(object_[i])) {
            if (normal.dot(offset) < 0) normal = -normal;
            gap = std::max(gap, contact_sheet_gap * spacing_);
        } else if (!is_cloth(object_[i])) {
            if (is_cloth(facet.body) && normal.dot(outward) > 0) normal = -normal;
            if (normal.dot(outward) >= -facing) continue;
        }
        const double height = normal.dot(offset);
        if (height >= gap || height <= -contact_depth * spacing_ || std::abs(height) >= distance)
            continue;

        const Vector& a = state_.position[facet.corners[0]];
        Eigen::Matrix3d basis;
        basis << state_.position[facet.corners[1]] - a,
            model_.dimensions() == 2 ? Vector::UnitY()
                                     : Vector(state_.position[facet.corners[2]] - a),
            normal;
        const Vector solved = basis.inverse() * (poses[f].centre + offset - a);
        const Vector shares(1 - solved[0] - solved[1], solved[0], solved[1]);
        if (shares.minCoeff() < -overhang) continue;
        nearest = Touch{f, normal, gap - height, shares};
        distance = std::abs(height);
    }
    return nearest;
}

double ContactEquations::add_touch(std::size_t i, const Touch& touch, double time_step,
                                   Vector& slip, std::vector<Vector>& forces) const {
    const Facet& facet = structure_.facets[touch.facet];
    Vector velocity = state_.velocity[i];
    double lightest = never;
    for (int k = 0; k < 3; ++k) {
        velocity -= touch.shares[k] * state_.velocity[facet.corners[k]];
        lightest = std::min(lightest, mass_of(facet.corners[k]));
    }
    double overlap = touch.overlap;
    if (time_step > 0) {
        overlap = std::min(
            overlap, contact_easing * spacing_ +
                         std::max(0.0, felt_overlaps_[i] - time_step * velocity.dot(touch.normal)));
    }
    const double size = push(overlap, velocity.dot(touch.normal));
    const double coefficient = std::max(model_.scene.bodies[object_[i]].friction,
                                        model_.scene.bodies[facet.body].friction);
    const Vector force = (size * touch.normal +
                          friction(touch.normal, velocity, coefficient * size, time_step, slip)) /
                         (1 / mass_of(i) + 1 / lightest);
    forces[i] += force;
    for (int k = 0; k < 3; ++k) forces[facet.corners[k]] -= touch.shares[k] * force;
    return overlap;
}

void ContactEquations::add_forces(const std::vector<bool>& wanted, double time_step,
                                  std::vector<Vector>& forces) {
    std::vector<Pose> poses;
    std::vector<Pose> wanted_poses;
    std::vector<Vector> outward(structure_.size(), Vector::Zero());
    for (const Facet& facet : structure_.facets) {
        Pose& pose = poses.emplace_back(pose_of(facet, state_.position));
        const auto behind = [&](const std::vector<Vector>& points) {
            return pose_of(facet, points)
                .normal.dot(points[facet.corners[0]] - points[facet.corners[3]]);
        };
        pose.usable = behind(state_.position) >= contact_crushed * behind(structure_.rest) &&
                      !pose.normal.isZero(0);
        bool any_wanted = false;
        for (int k = 0; k < model_.dimensions(); ++k) {
            outward[facet.corners[k]] += pose.normal;
            pose.usable = pose.usable && state_.present[facet.corners[k]];
            any_wanted = any_wanted || wanted[facet.corners[k]];
        }
        if (any_wanted) wanted_poses.push_back(pose);
    }

    for (const std::size_t i : touchers_) {
        if (!state_.present[i]) continue;
        Vector wall_slip = wall_slips_[i];
        if (wanted[i]) forces[i] += wall_force(i, 0, model_.solids.size(), time_step, wall_slip);
        if (time_step > 0) wall_slips_[i] = wall_slip;

        const auto reaches = [&](const Pose& pose) { return within_reach(i, pose); };
        const bool alone = model_.scene.bodies.size() == 1 && !model_.scene.bodies[0].self_contact;
        if (object_[i] >= model_.scene.bodies.size() || alone ||
            !(wanted[i] || std::any_of(wanted_poses.begin(), wanted_poses.end(), reaches)))
            continue;
        const std::optional<Touch> touch = touch_of(i, outward[i].normalized(), poses);
        Vector slip = touch ? body_slips_[i] : Vector::Zero();
        const double felt = touch ? add_touch(i, *touch, time_step, slip, forces) : 0;
        if (time_step > 0) std::tie(body_slips_[i], felt_overlaps_[i]) = std::pair(slip, felt);
    }
}

}  // namespace springtide::reference
