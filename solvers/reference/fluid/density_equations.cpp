#include "solvers/reference/fluid/density_equations.hpp"

#include <cmath>

#include "engine/model/defaults/sound_speed.hpp"
#include "engine/model/fluid/fluid_laws.hpp"
#include "engine/model/fluid/smoothing_kernel.hpp"
#include "solvers/reference/fluid/gradient_correction.hpp"

namespace springtide::reference {

DensityEquations::DensityEquations(const Neighbourhood& around, const Air& air)
    : around_(around), air_(air) {
    if (around.model.scene.fluids.empty()) return;
    even_packing_ = lattice_sum(around.model, 2 * around.h,
                                [&](const Vector& offset) { return around.kernel(offset.norm()); });
}

void DensityEquations::begin(double time_step) {
    time_step_ = time_step;
    resistances_.assign(around_.fluid.size(), std::nullopt);
    conditions_.assign(around_.fluid.size(), std::nullopt);
}

const Condition& DensityEquations::of(std::size_t i) const {
    std::optional<Condition>& kept = conditions_[i];
    return kept ? *kept : kept.emplace(advance(i));
}

const Resistance& DensityEquations::resistance(std::size_t i) const {
    std::optional<Resistance>& kept = resistances_[i];
    return kept ? *kept : kept.emplace(resistance_of(around_, air_, i, time_step_));
}

DensityEquations::Survey DensityEquations::survey(std::size_t i) const {
    const Model& model = around_.model;
    const Particles& fluid = around_.fluid;
    const double h = around_.h;
    const double rest_volume = around_.rest_volume(i);
    Survey found;
    const auto add_concentration = [&](double volume, const Vector& offset) {
        found.concentration += volume * around_.kernel(offset.norm()) / even_packing_;
        found.gradient += volume * around_.slope(offset.norm()) * offset;
    };
    around_.meet_fluid(fluid.position[i], [&](std::size_t j, const Vector& offset) {
        add_concentration(rest_volume, offset);
        const Vector velocity = fluid.velocity[j] - fluid.velocity[i];
        const double slope = around_.slope(offset.norm());
        const double mean_density = (around_.kind_of(i).density + around_.kind_of(j).density) / 2;

        // The interface moves with the heavier particle, so the lighter is compressed more.
        found.continuity += around_.kind_of(j).density / mean_density * rest_volume *
                            around_.convergence(offset, velocity, time_step_);
        const double hydrostatic =
            mean_density * around_.gravity().dot(offset) / model.numerics.bulk_modulus;
        found.diffusion += 2 * model.numerics.density_diffusion * h *
                           around_.sound_speed(mean_density) * rest_volume * slope *
                           (compression(j) - compression(i) - hydrostatic);

        const Vector pull = around_.viscous_pull(offset, velocity);
        const Resistance& own = resistance(i);
        const Resistance& other = resistance(j);
        found.viscous_force += harmonic_mean(own.total, other.total) * pull;
        if (around_.kind_of(i).rheology || around_.kind_of(j).rheology)
            found.viscous_force += stress_pull(around_, offset, (own.stress + other.stress) / 2);
        found.dissipation += pull.dot(velocity) / 2;  // The neighbour has the other half.
        const double share =
            model.mean_volume * slope * h * h / (model.dimensions() == 2 ? 3.5 : 3.75);
        found.air += share * air_.of(fluid.id[j]).share;
        found.excess += share * std::sqrt(around_.kind_of(i).density / mean_density) *
                        (compression(j) - compression(i) - hydrostatic);
    });
    around_.meet_walls(fluid.position[i], [&](std::size_t w, const Vector& offset) {
        const BoundaryPoint& wall = around_.boundary()[w];
        // A wall is as compressed as the particle, and a mirror image closes twice as fast.
        const double volume = wall.volume * (1 + compression(i));
        add_concentration(volume, offset);
        found.solid += volume * around_.kernel(offset.norm()) / even_packing_;
        found.continuity +=
            (2 - wall.facing_share(offset, around_.spacing)) * volume *
            around_.convergence(offset, wall.velocity - fluid.velocity[i], time_step_);
    });
    found.continuity /= std::max(
        {1 - found.solid, least_open_share, unit_clamp(2 * (h * found.gradient).squaredNorm())});
    return found;
}

double DensityEquations::next_air(std::size_t i, const Survey& found) const {
    const Numerics& numerics = around_.model.numerics;
    if (numerics.sealed()) return 0;
    const double air = air_.of(around_.fluid.id[i]).share;
    const double crossings = numerics.sound_speed / around_.h * time_step_;
    const double airless = unit_clamp(1 - found.air / 0.02);
    const double room = std::lerp(std::max(1 - found.solid, least_open_share), 1.0, airless);
    if ((1 - found.concentration) / room > 1 - exposed_concentration + void_deficit * airless ||
        around_.h * found.gradient.norm() / room > exposed_gradient) {
        if (time_step_ == 0 && compression(i) < surface_compression) return 1;
        return found.air >= 0.02 ? 1 : unit_clamp(air + opening_rate * crossings);
    }
    if (compression(i) > 0) return unit_clamp(air - sealing_rate * crossings);
    return found.air > venting_share
               ? unit_clamp(air + venting_rate * std::sqrt(-compression(i)) * crossings)
               : air;
}

// The change of compression in this step towards what the positions show. A free surface may
// account for some of a low concentration, and loose fluid is not put under tension.
double DensityEquations::volume_correction(std::size_t i, const Survey& found) const {
    const Model& model = around_.model;
    const double share = volume_relaxation(model.numerics.density_diffusion) *
                         model.numerics.sound_speed / around_.h * time_step_;
    const double least = std::min(found.concentration - 1, most_corrected_compression);
    const double most =
        found.concentration - 1 + surface_deficit * (around_.h * found.gradient).squaredNorm();
    const double change = share * (std::clamp(compression(i), least, most) - compression(i));
    return std::max(change, -std::max(compression(i), 0.0));
}

// How much is taken back of the force that a uniform pressure puts on disordered particles.
double DensityEquations::relief(const Survey& found) const {
    const Numerics& numerics = around_.model.numerics;
    if (numerics.shifting != Shifting::corrected) return 0;
    if (numerics.sealed()) return 1;
    return unit_clamp((0.2 - around_.h * found.gradient.norm()) / 0.1) *
           unit_clamp((found.concentration - exposed_concentration) / 0.1);
}

double DensityEquations::next_suction(std::size_t i, const Survey& found) const {
    const Numerics& numerics = around_.model.numerics;
    const double before = air_.of(around_.fluid.id[i]).suction;
    const double now =
        numerics.bulk_modulus * std::clamp(-compression(i) - found.excess, 0.0, most_suction);
    const double rate = now > before ? suction_rise : suction_fall;
    return std::lerp(before, now, rate * numerics.sound_speed / around_.h * time_step_);
}

// What stands for the atmosphere, and keeps voids from opening where there is no air.
double DensityEquations::back_pressure(const Condition& next, const Survey& found) const {
    const Model& model = around_.model;
    if (model.numerics.shifting == Shifting::corrected || model.scene.walls.empty()) return 0;
    return suction_push * next.suction * unit_clamp(1 - (found.air + next.air) / 0.02) *
           unit_clamp((largest_void - around_.h * found.gradient.norm()) / 0.1);
}

double DensityEquations::settling_viscosity(std::size_t i) const {
    const double density = around_.kind_of(i).density;
    return wall_settling * density * around_.h * around_.sound_speed(density) *
           unit_clamp((compression(i) - around_.model.numerics.settled_compression()) /
                      settling_range);
}

double DensityEquations::softness(std::size_t i, double air) const {
    const double drawn =
        contact_stiffening(around_.model.numerics) * std::max(0.0, -compression(i));
    return std::lerp(contact_softness, 1.0, unit_clamp(air + drawn));
}

void DensityEquations::end_step() {
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
        std::optional<Condition>& kept = conditions_[i];
        if (!kept) continue;
        kept->settling = settling_viscosity(i);
        kept->softness = softness(i, kept->air);
    }
}

Condition DensityEquations::advance(std::size_t i) const {
    const Model& model = around_.model;
    const Numerics& numerics = model.numerics;
    const FluidDefinition& kind = around_.kind_of(i);
    Survey found = survey(i);
    const GradientCorrection correction(around_, i, found.concentration, found.solid);
    found.continuity += correction.continuity();

    Condition next;
    next.air = next_air(i, found);
    next.compression_rate = found.continuity + found.diffusion;
    const double gain = time_step_ * next.compression_rate + volume_correction(i, found);
    next.density = std::max(around_.fluid.density[i] + gain * kind.density,
                            (1 + numerics.least_compression) * kind.density);
    next.volume = around_.fluid.mass[i] / next.density;
    next.earlier_volume = around_.fluid.mass[i] / around_.fluid.density[i];
    next.colour = found.gradient / (1 + compression(i));
    // Viscosity dissipates μ times the square of the strain rate in each unit of volume.
    next.strain_rate = std::sqrt(std::max(found.dissipation, 0.0) / model.mean_volume);
    next.cohesion = -viscous_cohesion *
                    (resistance(i).own * next.strain_rate + intensity(resistance(i).stress));
    next.settling = settling_viscosity(i);
    next.softness = softness(i, air_.of(around_.fluid.id[i]).share);

    const double bulk_viscosity = acoustic_damping(numerics.density_diffusion) * kind.density *
                                  around_.sound_speed(kind.density) * around_.h;
    next.pressure = numerics.bulk_modulus / 7 * (std::pow(next.density / kind.density, 7) - 1) +
                    bulk_viscosity * found.continuity;
    if (!numerics.holds_tension)
        next.pressure = std::lerp(next.pressure, std::max(next.pressure, next.cohesion), next.air);

    next.suction = next_suction(i, found);
    const double swelling = next.volume / around_.rest_volume(i);
    next.force = found.viscous_force + 2 * around_.rest_volume(i) * found.gradient *
                                           (relief(found) * next.pressure * swelling * swelling -
                                            back_pressure(next, found));
    next.correction = correction.stress(next.strain_rate);
    if (const auto held = held_pressure ? held_pressure(i) : std::nullopt) {
        next.pressure = *held;
        next.density =
            kind.density *
            (1 + numerics.compression_at(std::max(*held, -0.05 * numerics.bulk_modulus)));
        next.volume = around_.fluid.mass[i] / next.density;
        next.air = next.strain_rate = 0;
        next.correction.setZero();
        next.cohesion = -viscous_cohesion * intensity(resistance(i).stress);
    }
    return next;
}

}  // namespace springtide::reference
