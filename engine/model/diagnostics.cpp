#include "engine/model/diagnostics.hpp"

#include "engine/model/elements.hpp"

namespace springtide {

Diagnostics diagnose(const Model& model, const Particles& state) {
    const double bulk_modulus = model.bulk_modulus_at(state.sound_speed_gain);
    Diagnostics total;
    total.elastic_energy = strain_energy(model, state);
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
    return total;
}

}  // namespace springtide
