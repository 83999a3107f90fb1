#include "solvers/reference/contact_equations.hpp"

#include <algorithm>
#include <cmath>

namespace springtide::reference {
namespace {

constexpr double facing = 0.2;
constexpr double overhang = 0.1;

}  // namespace

ContactEquations::ContactEquations(const Model& model, const SolidState& state)
    : model_(model),
      structure_(*model.structure),
      state_(state),
      spacing_(model.scene.simulation.spacing) {}

bool ContactEquations::is_cloth(std::size_t body) const {
    return model_.scene.bodies[body].model == BodyModel::cloth;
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

double ContactEquations::thickness_behind(const Facet& facet,
                                          const std::vector<Vector>& points) const {
    return pose_of(facet, points).normal.dot(points[facet.corners[0]] - points[facet.corners[3]]);
}

inline bool ContactEquations::within_reach(const Vector& place, const Pose& pose) const {
    return periods_.nearest_image(place - pose.centre).squaredNorm() <
           contact_reach * contact_reach * spacing_ * spacing_;
}

auto ContactEquations::touch_of(const SoftPoint& point, const Vector& outward, std::size_t f,
                                const Pose& pose) const -> std::optional<Touch> {
    const Facet& facet = surfaces_.facets[f];
    if (facet.body == point.body &&
        (!model_.scene.bodies[facet.body].self_contact ||
         (pose_of(facet, structure_.rest).centre - point.among(structure_.rest)).norm() <
             contact_kinship * spacing_))
        return std::nullopt;

    const Vector offset = periods_.nearest_image(point.among(state_.position) - pose.centre);
    Vector normal = pose.normal;
    double gap = model_.margin_of(facet.body) + model_.margin_of(point.body);
    if (is_cloth(facet.body) && is_cloth(point.body)) {
        if (normal.dot(offset) < 0) normal = -normal;
        gap = std::max(gap, contact_sheet_gap * spacing_);
    } else if (!is_cloth(point.body)) {
        if (is_cloth(facet.body) && normal.dot(outward) > 0) normal = -normal;
        if (normal.dot(outward) >= -facing) return std::nullopt;
    }
    const double height = normal.dot(offset);
    if (height >= gap + contact_lookahead * spacing_ || height <= -contact_depth * spacing_)
        return std::nullopt;

    const Vector& a = state_.position[facet.corners[0]];
    Eigen::Matrix3d basis;
    basis << state_.position[facet.corners[1]] - a,
        model_.dimensions() == 2 ? Vector::UnitY() : Vector(state_.position[facet.corners[2]] - a),
        normal;
    const Vector solved = basis.inverse() * (pose.centre + offset - a);
    const Vector shares(1 - solved[0] - solved[1], solved[0], solved[1]);
    if (shares.minCoeff() < -overhang) return std::nullopt;
    return Touch{f, normal, height, gap, shares};
}

Vector ContactEquations::velocity_of(const SoftPoint& point, const Touch& touch) const {
    Vector velocity = point.among(state_.velocity);
    for (int k = 0; k < 3; ++k)
        velocity -= touch.shares[k] * state_.velocity[surfaces_.facets[touch.facet].corners[k]];
    return velocity;
}

ContactSpring ContactEquations::spring_of(const SoftPoint& point, const Touch& touch) const {
    const Facet& facet = surfaces_.facets[touch.facet];
    double lightest = never;
    for (int k = 0; k < 3; ++k) lightest = std::min(lightest, structure_.mass[facet.corners[k]]);
    double depth = touch.gap;
    if (!is_cloth(facet.body) || !is_cloth(point.body))
        depth += depth_of_facet(model_, facet.body, thickness_behind(facet, structure_.rest));
    return {model_, 1 / (1 / point.mass + 1 / lightest), depth};
}

auto ContactEquations::add_touch(const SoftPoint& point, const Touch& touch, double time_step,
                                 Memory memory, ContactLoads& loads) const -> Memory {
    const Facet& facet = surfaces_.facets[touch.facet];
    const Vector velocity = velocity_of(point, touch);
    const ContactSpring spring = spring_of(point, touch);
    const double closing = -velocity.dot(touch.normal);
    const double tolerated = 0.2 * spring.depth();
    double earned = std::max(0.0, memory.felt + time_step * closing);
    if (earned < tolerated) earned = time_step > 0 ? earned + contact_easing * spacing_ : tolerated;
    memory.felt = std::min(touch.gap - touch.height, earned);
    loads.rate = std::max(loads.rate, spring.rate(memory.felt, closing, loads.acceleration));
    if (spring.hardens() && memory.felt > 0.95 * spring.depth() && facet.body != point.body)
        loads.unheld = structure_.first_id + point.from;

    const ContactPush push = spring.push({model_.scene, point.body, facet.body}, false, memory.felt,
                                         {}, touch.normal, velocity, time_step, memory.slip);
    const auto add = [&](std::uint32_t i, double share) {
        loads.on_points[i].force += share * push.force;
        push.add_bounds(loads.on_points[i], share, structure_.mass[i], 2);
    };
    add(point.from, 1 - point.along);
    add(point.to, point.along);
    for (int k = 0; k < 3; ++k) add(facet.corners[k], -touch.shares[k]);
    return memory;
}

void ContactEquations::add_loads(const std::vector<bool>& wanted, double time_step,
                                 ContactLoads& loads) {
    std::vector<Pose> poses;
    std::vector<Pose> wanted_poses;
    for (const Facet& facet : surfaces_.facets) {
        Pose& pose = poses.emplace_back(pose_of(facet, state_.position));
        pose.usable = thickness_behind(facet, state_.position) >=
                          contact_crushed * thickness_behind(facet, structure_.rest) &&
                      !pose.normal.isZero(0);
        bool any_wanted = false;
        for (int k = 0; k < model_.dimensions(); ++k) {
            pose.usable = pose.usable && state_.present[facet.corners[k]];
            any_wanted = any_wanted || wanted[facet.corners[k]];
        }
        if (any_wanted) wanted_poses.push_back(pose);
    }

    for (std::size_t s = 0; s < surfaces_.points.size(); ++s) {
        const SoftPoint& point = surfaces_.points[s];
        const Vector place = point.among(state_.position);
        const auto reaches = [&](const Pose& pose) { return within_reach(place, pose); };
        if (!state_.present[point.from] || !state_.present[point.to] ||
            !(wanted[point.from] || wanted[point.to] || std::ranges::any_of(wanted_poses, reaches)))
            continue;
        Vector outward = Vector::Zero();
        for (std::size_t k = point.first_facet; k < point.end_facet; ++k)
            outward += poses[surfaces_.around[k]].normal;

        std::optional<Touch> nearest;
        for (std::size_t f = 0; f < poses.size(); ++f) {
            if (!poses[f].usable || !reaches(poses[f])) continue;
            const std::optional<Touch> touch = touch_of(point, outward.normalized(), f, poses[f]);
            if (!touch) continue;
            if (touch->height >= touch->gap) {
                const double closing = -velocity_of(point, *touch).dot(touch->normal);
                loads.rate = std::max(
                    loads.rate, spring_of(point, *touch)
                                    .rate(touch->gap - touch->height, closing, loads.acceleration));
            } else if (!nearest || std::abs(touch->height) < std::abs(nearest->height)) {
                nearest = touch;
            }
        }
        const Memory memory =
            nearest ? add_touch(point, *nearest, time_step, memories_[s], loads) : Memory();
        if (time_step > 0) memories_[s] = memory;
    }
}

void ContactEquations::save(SavedState& state) const {
    std::vector<double> rows;
    for (const auto& [slip, felt] : memories_)
        rows.insert(rows.end(), {slip.x(), slip.y(), slip.z(), felt});
    state.put("touches/soft", std::move(rows), 4);
}

void ContactEquations::restore(const SavedState& state) {
    std::vector<double> rows(4 * memories_.size());
    if (state.has("touches/soft")) rows = state.get<double>("touches/soft", rows.size());
    for (std::size_t s = 0; s < memories_.size(); ++s)
        memories_[s] = {Vector(&rows[4 * s]), rows[4 * s + 3]};
}

}  // namespace springtide::reference
