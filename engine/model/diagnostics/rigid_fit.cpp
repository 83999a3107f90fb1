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

}  // namespace springtide
