#include "engine/model/diagnostics/diagnostics.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/diagnostics/rigid_fit.hpp"
#include "engine/model/solids/elements.hpp"

namespace springtide {
namespace {

// The points of a rigid body that is only a cell or two thick cannot have its inertia. This is the
// energy of its spin, less that which they give.
double missing_spin_energy(const Model& model, const Particles& state, const RigidBody& rigid) {
    const Structure& structure = *model.structure;
    const SolidObject& object = structure.objects[rigid.body];
    const std::size_t first = first_row_of(model, state, object);
    if (first + object.count > state.size()) return 0;
    const RigidFit fit =
        fit_rigid_body(model, rigid, &state.position[first], &state.velocity[first]);
    const Vector spin = fit.turn.transpose() * fit.spin;
    double twice = spin.dot(rigid.inertia * spin);
    for (std::size_t i = object.first; i < object.first + object.count; ++i)
        twice -= structure.mass[i] * spin.cross(structure.rest[i] - rigid.origin).squaredNorm();
    for (const std::uint32_t i : rigid.tied)
        twice -= structure.mass[i] * spin.cross(structure.rest[i] - rigid.origin).squaredNorm();
    return twice / 2;
}

}  // namespace

Diagnostics diagnose(const Model& model, const Particles& state) {
    const double bulk_modulus = model.bulk_modulus_at(state.sound_speed_gain);
    Diagnostics total;
    if (model.ranks->leads()) {
        total.elastic_energy = strain_energy(model, state);
        for (std::size_t k = 0; k < state.joint_coordinates.size(); ++k)
            total.elastic_energy +=
                model.scene.joints[k].stiffness * std::pow(state.joint_coordinates[k], 2) / 2;
        for (const RigidBody& rigid : model.structure->rigid_bodies)
            total.kinetic_energy += missing_spin_energy(model, state, rigid);
    }
    for (std::size_t i = 0; i < state.size(); ++i) {
        const double mass = state.mass[i];
        total.kinetic_energy += mass * state.velocity[i].squaredNorm() / 2;
        total.potential_energy -= mass * model.numerics.balanced_gravity.dot(state.position[i]);
        total.momentum += mass * state.velocity[i];

        if (!model.is_fluid(state.object[i])) continue;
        // The integral of pressure over the change in volume, for Tait's equation.
        const double ratio = 1 + model.compression_of(state, i);
        const double held = ratio < 1 && !model.numerics.holds_tension ? 1 - state.air[i] : 1;
        const double cubed = ratio * ratio * ratio;
        total.elastic_energy += held * mass * ratio / state.density[i] * bulk_modulus / 7 *
                                ((cubed * cubed - 1) / 6 + 1 / ratio - 1);
    }
    return model.ranks->sum(total);
}

}  // namespace springtide
