// Folds a model's numbers and the grid's units into what the SPH kernels read.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/model/defaults/sound_speed.hpp"
#include "engine/model/fluid/fluid_laws.hpp"
#include "engine/model/fluid/smoothing_kernel.hpp"
#include "engine/scene/rheology.hpp"
#include "engine/step/grid_layout.hpp"
#include "kernels/sph/signatures.hpp"

namespace springtide {

inline bool has_surface_tension(const SceneDefinition& scene) {
    return std::any_of(scene.fluids.begin(), scene.fluids.end(),
                       [](const FluidDefinition& fluid) { return fluid.surface_tension > 0; });
}

// W is its peak × wendland(falloff), and its gradient is this × falloff³ × the offset in metres.
inline double kernel_slope(const Model& model) {
    return 5 * smoothing_kernel(model, 0) / std::pow(model.numerics.smoothing_length, 2);
}

// Twice the dimensions over the kernel's second moment, 1/m². It makes a sum of central forces the
// divergence of the viscous stress.
inline double viscous_scale(const Model& model) {
    return (model.dimensions() == 2 ? 7.2 : 7.5) / std::pow(model.numerics.smoothing_length, 2);
}

// `numerics` are those of the run's present sound speed.
template <class Real>
typename kernels::Source<Real>::SphConstants sph_constants(const Model& model,
                                                           const Numerics& numerics,
                                                           double units_per_metre) {
    const auto& fluids = model.scene.fluids;
    const double h = numerics.smoothing_length;
    const double volume = model.mean_volume;
    const double unit = 1 / units_per_metre;
    const double spacing = model.scene.simulation.spacing;
    const double slope = kernel_slope(model);
    const bool mixture =
        std::any_of(fluids.begin(), fluids.end(), [&](const FluidDefinition& fluid) {
            return fluid.density != fluids[0].density || fluid.viscosity != fluids[0].viscosity;
        });
    return {
        .bulk_modulus = Real(numerics.bulk_modulus),
        .half_step = Real(units_per_metre / 2),
        .compression = Real(volume * slope * unit),
        .push = Real(volume * volume * slope * unit),
        .viscous = Real(viscous_scale(model) * volume * volume * slope * unit * unit),
        .spacing = Real(spacing / unit),
        .weight = Real(volume * smoothing_kernel(model, 0)),
        .shift = Real(2 * h * volume * slope * unit),
        .inverse_spacing_weight =
            Real(smoothing_kernel(model, 0) / smoothing_kernel(model, spacing)),
        .full_support = Real(std::numbers::pi / 3 * std::pow(2 * h, model.dimensions()) / volume),
        .least_compression = Real(numerics.least_compression),
        .mixture = int(mixture || viscosity_varies(model.scene)),
        .holds_tension = int(numerics.holds_tension),
    };
}

template <class Real>
typename kernels::SphSignatures<Real>::FluidConstants fluid_constants(const Model& model,
                                                                      const Numerics& numerics,
                                                                      double units_per_metre) {
    const double h = numerics.smoothing_length;
    const double crossing_rate = numerics.sound_speed / h;
    const double diffusion = numerics.density_diffusion;
    const double unit = 1 / units_per_metre;
    const double slope = model.mean_volume * kernel_slope(model);
    const double even_packing = lattice_sum(model, numerics.support(), [&](const Vector& offset) {
        return smoothing_kernel(model, offset.norm());
    });
    const double spacing = model.scene.simulation.spacing / unit;
    const bool corrected = numerics.shifting == Shifting::corrected;
    const bool deep = numerics.shifting == Shifting::deep;
    const double gravity = numerics.balanced_gravity.norm();
    return {
        .diffusion = Real(2 * diffusion * h * h * slope),
        .damping = Real(acoustic_damping(diffusion)),
        .relaxation = Real(volume_relaxation(diffusion) * crossing_rate),
        .concentration = Real(model.mean_volume * smoothing_kernel(model, 0) / even_packing),
        .steepness = Real(slope * unit * h),
        .strain = Real(viscous_scale(model) / 2 * slope * unit * unit),
        .air_share = Real(slope * h * h / (model.dimensions() == 2 ? 3.5 : 3.75)),
        .contact = Real(unit / 2),
        .tension = Real(has_surface_tension(model.scene)
                            ? 2 * (model.dimensions() - 1) * model.mean_volume * slope
                            : 0),
        .least_open_share = Real(least_open_share),
        .wall_settling = Real(wall_settling * h * h),
        .settled_compression = Real(numerics.settled_compression()),
        .settling_slope = Real(1 / settling_range),
        .most_corrected_compression = Real(most_corrected_compression),
        .surface_deficit = Real(surface_deficit),
        .exposed_concentration = Real(exposed_concentration),
        .exposed_gradient = Real(exposed_gradient),
        .void_deficit = Real(void_deficit),
        .surface_compression = Real(surface_compression),
        .opening_rate = Real(opening_rate * crossing_rate),
        .venting_rate = Real(venting_rate * crossing_rate),
        .venting_share = Real(venting_share),
        .sealing_rate = Real(sealing_rate * crossing_rate),
        .viscous_cohesion = Real(viscous_cohesion),
        .shift_length = Real(shift_strength(numerics) * h),
        .fastest_shift = Real(fastest_shift(numerics) * h),
        .unshifted_strain = Real(deep ? unshifted_strain * std::sqrt(gravity / h) : 0),
        .unshifted_head = Real(deep ? unshifted_head * gravity * h : 0),
        .relieves = Real(corrected ? 1 : 0),
        // Without walls nothing is sealed in for long, and momentum stays exact.
        .suction_push = Real(corrected || model.scene.walls.empty() ? 0 : suction_push),
        .suction_rise = Real(suction_rise * crossing_rate),
        .suction_fall = Real(suction_fall * crossing_rate),
        .most_suction = Real(most_suction),
        .largest_void = Real(largest_void),
        .contact_softness = Real(contact_softness),
        .contact_stiffening = Real(contact_stiffening(numerics)),
        .contact_clearance = Real(contact_clearance(numerics) * spacing),
        .curvature_depth = Real(curvature_depth * h / unit),
        .carries_momentum = Real(corrected || deep ? 1 : 0),
        .shift_into_walls = Real(model.scene.sph.fills_duct ? 1 : 0),
        .enclosed = Real(numerics.sealed() ? 1 : 0),
        .spread = Real(numerics.corrects_gradient ? slope * 4 * h * h : 0),
        .per_uncorrected_share = Real(1 / uncorrected_solid_share),
        .uncorrected_concentration = Real(uncorrected_concentration),
        .returned_viscosity = Real(returned_viscosity(numerics, model.scene)),
    };
}

template <class Real>
std::vector<typename kernels::Source<Real>::Fluid> fluids_of(const Model& model,
                                                             const Numerics& numerics) {
    std::vector<typename kernels::Source<Real>::Fluid> fluids;
    fluids.reserve(model.scene.fluids.size());
    for (const FluidDefinition& fluid : model.scene.fluids) {
        fluids.push_back(
            {.density = Real(fluid.density),
             .viscosity = Real(fluid.density * fluid.viscosity),
             .total_viscosity = Real(fluid.density * total_viscosity(numerics, model.scene, fluid)),
             .inverse_mass = Real(1 / (fluid.density * model.mean_volume)),
             .crossing_rate = Real(std::sqrt(numerics.bulk_modulus / fluid.density) /
                                   numerics.smoothing_length)});
    }
    return fluids;
}

template <class Real>
typename kernels::Source<Real>::WallSample wall_sample(const WallDefinition& wall,
                                                       const WallParticle& particle,
                                                       double units_per_metre) {
    using K = kernels::Source<Real>;
    const Vector along_surface =
        wall.velocity - wall.velocity.dot(particle.normal) * particle.normal;
    return {K::vec4(to_vec3<Real>(particle.normal), Real(particle.depth * units_per_metre)),
            K::vec4(to_vec3<Real>(along_surface), wall.slip ? SURFACE_SLIPS : SURFACE_STICKS)};
}

}  // namespace springtide
