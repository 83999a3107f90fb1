// Folds a model's numbers and the grid's units into what the SPH kernels read.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/model/model.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {

// `numerics` are those of the present sound speed, which the model's are not.
template <class Real>
typename kernels::Source<Real>::SphConstants sph_constants(const Model& model,
                                                           const Numerics& numerics,
                                                           double ticks_per_metre) {
    const auto& fluids = model.scene.fluids;
    const double h = numerics.smoothing_length;
    const double c = numerics.sound_speed;
    const double volume = model.mean_volume;
    const double tick = 1 / ticks_per_metre;
    const double spacing = model.scene.simulation.spacing;

    // W = peak × wendland(falloff), and its gradient is slope × falloff³ × the offset in metres.
    const double peak = model.dimensions() == 2 ? 7 / (4 * std::numbers::pi * h * h)
                                                : 21 / (16 * std::numbers::pi * h * h * h);
    const double slope = 5 * peak / (h * h);
    const bool mixture =
        std::any_of(fluids.begin(), fluids.end(), [&](const FluidDefinition& fluid) {
            return fluid.density != fluids[0].density || fluid.viscosity != fluids[0].viscosity;
        });
    return {

        .bulk_modulus = Real(numerics.bulk_modulus),
        .half_step = Real(ticks_per_metre / 2),
        .compression = Real(volume * slope * tick),
        .diffusion = Real(2 * model.scene.sph.density_diffusion * h * c / tick),
        .push = Real(volume * volume * slope * tick),
        .laminar = Real(2 * volume * volume * slope),
        .artificial = Real(numerics.artificial_viscosity * h * c * volume * volume * slope),
        .wall_damping = Real(0.2 * h * c * volume * volume * slope),
        .spacing = Real(spacing / tick),
        .contact = Real(c * c / (2 * h * h) * tick),
        .weight = Real(volume * peak),
        .shift = Real(2 * h * volume * slope * tick),
        .inverse_spacing_weight =
            Real(1 / (std::pow(1 - spacing / (2 * h), 4) * (1 + 2 * spacing / h))),
        .full_support = Real(std::numbers::pi / 3 * std::pow(2 * h, model.dimensions()) / volume),
        .least_compression = Real(numerics.least_compression),
        .mixture = int(mixture),
        .holds_tension = int(numerics.holds_tension),
    };
}

template <class Real>
typename kernels::Source<Real>::WallSample wall_sample(const WallDefinition& wall,
                                                       const WallParticle& particle,
                                                       double ticks_per_metre) {
    using K = kernels::Source<Real>;
    const Vector along_surface =
        wall.velocity - wall.velocity.dot(particle.normal) * particle.normal;
    return {K::vec4(to_vec3<Real>(particle.normal), Real(particle.depth * ticks_per_metre)),
            K::vec4(to_vec3<Real>(along_surface), wall.slip ? 0 : 1)};
}

}  // namespace springtide
