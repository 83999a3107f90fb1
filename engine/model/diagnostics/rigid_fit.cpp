#include "engine/model/diagnostics/rigid_fit.hpp"

#include <Eigen/SVD>

namespace springtide {
namespace {

// The turn that takes one set of arms to another, from the sum of their outer products (Kabsch).
// In 2-D it is about y.
Eigen::Matrix3d nearest_turn(Eigen::Matrix3d products, int dimensions) {
    if (dimensions == 2) {
        const double angle =
            std::atan2(products(0, 2) - products(2, 0), products(0, 0) + products(2, 2));
        return Eigen::AngleAxisd(angle, Vector::UnitY()).toRotationMatrix();
    }
    const Eigen::JacobiSVD<Eigen::Matrix3d, Eigen::NoQRPreconditioner> parts(
        products, Eigen::ComputeFullU | Eigen::ComputeFullV);
    Eigen::Matrix3d left = parts.matrixU();
    if ((left * parts.matrixV().transpose()).determinant() < 0) left.col(2) *= -1;
    return left * parts.matrixV().transpose();
}

}  // namespace

RigidFit fit_rigid_body(const Model& model, const RigidBody& rigid, const Vector* positions,
                        const Vector* velocities) {
    const SolidObject& object = model.structure->objects[rigid.body];
    const Vector* const rest = &model.structure->rest[object.first];
    RigidFit fit;
    for (std::size_t k = 0; k < object.count; ++k) {
        fit.was += rest[k] / object.count;
        fit.is += positions[k] / object.count;
        fit.velocity += velocities[k] / object.count;
    }
    Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    Vector moment = Vector::Zero();
    for (std::size_t k = 0; k < object.count; ++k) {
        const Vector arm = positions[k] - fit.is;
        products += arm * (rest[k] - fit.was).transpose();
        spread += arm.squaredNorm() * Eigen::Matrix3d::Identity() - arm * arm.transpose();
        moment += arm.cross(velocities[k] - fit.velocity);
    }
    fit.turn = nearest_turn(products, model.dimensions());
    fit.spin = spread.inverse() * moment;
    if (!rigid.axle.isZero(0)) fit.spin = rigid.axle * rigid.axle.dot(fit.spin);
    return fit;
}

std::size_t first_row_of(const Model& model, const Particles& state, const SolidObject& object) {
    const auto solids = state.id.begin() + std::ptrdiff_t(model.fluid_count(state));
    const std::uint64_t id = model.structure->first_id + object.first;
    return std::size_t(std::lower_bound(solids, state.id.end(), id) - state.id.begin());
}

double start_as_its_points(Model& model, RigidBody& rigid) {
    Particles& state = model.particles;
    const Structure& structure = *model.structure;
    const SolidObject& object = structure.objects[rigid.body];
    const std::size_t first = first_row_of(model, state, object);
    const RigidFit fit =
        fit_rigid_body(model, rigid, &state.position.at(first), &state.velocity.at(first));
    Eigen::Quaterniond turn(fit.turn);
    if (!rigid.axle.isZero(0)) turn.vec() = rigid.axle * rigid.axle.dot(turn.vec());
    const Vector origin = rigid.hinged ? rigid.origin : fit.moved(rigid.origin);
    rigid.placement.linear() = turn.normalized().toRotationMatrix();
    rigid.placement.translation() = origin - rigid.placement.linear() * rigid.origin;
    rigid.spin = fit.spin;
    rigid.velocity = rigid.hinged ? Vector::Zero() : fit.velocity_at(origin);

    double furthest = 0;
    for (std::size_t k = 0; k < object.count; ++k) {
        const Vector place = rigid.placement * structure.rest[object.first + k];
        furthest = std::max(furthest, (place - state.position[first + k]).norm());
        state.position[first + k] = place;
        state.velocity[first + k] = rigid.velocity + rigid.spin.cross(place - origin);
    }
    return furthest;
}

BodyMotion motion_from(const PointSums& sums, int dimensions) {
    if (sums.mass == 0)
        return {Vector::Constant(NAN), Eigen::Matrix3d::Constant(NAN), Vector::Constant(NAN)};
    const Vector centre = sums.place / sums.mass;
    const Eigen::Matrix3d spread = sums.place_by_place - sums.place * centre.transpose();
    const Vector momentum = sums.place_cross_velocity - centre.cross(sums.velocity);
    const Vector spin =
        dimensions == 2
            ? Vector(0, momentum.y() / spread.trace(), 0)
            : Vector((spread.trace() * Eigen::Matrix3d::Identity() - spread).inverse() * momentum);
    return {centre, nearest_turn(sums.place_by_rest, dimensions), spin};
}

Vector centre_at_rest(const Structure& structure, std::size_t body) {
    const SolidObject& object = structure.objects[body];
    Vector moment = Vector::Zero();
    double mass = 0;
    for (std::size_t i = object.first; i < object.first + object.count; ++i) {
        moment += structure.mass[i] * structure.rest[i];
        mass += structure.mass[i];
    }
    return moment / mass;
}

}  // namespace springtide
