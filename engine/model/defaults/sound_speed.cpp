#include "engine/model/defaults/sound_speed.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/defaults/choose_numerics.hpp"
#include "engine/model/defaults/substeps.hpp"
#include "engine/model/defaults/viscous_stages.hpp"
#include "engine/model/fluid/fluid_laws.hpp"
#include "engine/scene/fluid_ranges.hpp"

namespace springtide {
namespace {

// The artificial viscosity that keeps an inviscid fluid quiet.
constexpr double quieting_viscosity = 0.005;
// A fluid much lighter than the densest is stirred by the heavy one's noise, and needs up to this.
constexpr double light_fluid_viscosity = 0.1;
// An inviscid fluid needs the first for its impacts. Diffusion blurs the pressure of a smooth flow
// and adds to its drag, so that has less, and least where shifting evens the particles out
// everywhere. With so little, the pressure chatters where a duct's fast flow rounds a curved wall.
constexpr double inviscid_diffusion = 0.2;
double viscous_diffusion(const Numerics& numerics, const SphDefinition& sph) {
    if (sph.fills_duct) return 0.15;
    return numerics.enclosed ? 0.06 : 0.1;
}

// Artificial viscosity acts like a kinematic one of alpha times this (Monaghan 2005).
double viscosity_per_alpha(const Numerics& numerics, const SceneDefinition& scene,
                           double sound_speed) {
    return numerics.smoothing_length * sound_speed / (2 * (scene.simulation.dimensions + 2));
}

// A thick fluid takes as many stages as let it keep the step that sound allows, or a fixed one. The
// drag on a body is found once in a step, so with one the step is shortened instead.
void choose_viscous_stages(Numerics& numerics, const SceneDefinition& scene, double viscosity) {
    constexpr int most_stages = 64;
    constexpr double least_gain = 1.6;
    const double h = numerics.smoothing_length;
    const double c = numerics.fastest_sound;
    const double diffusion = damping_diffusion(numerics.density_diffusion) * h * c;
    const auto step_at = [&](double share_of_damper_limit) {
        return scene.simulation.time_step.value_or(
            std::min(scene.sph.cfl * h / c, share_of_damper_limit * h * h / (6 * diffusion)));
    };
    numerics.viscous_stages = 1;
    if (!scene.bodies.empty() || 10 * viscosity * step_at(1) < least_gain * h * h) return;
    // Stages leave the acoustic damper a little less room than it has without them.
    const double wanted = step_at(0.8);
    // What pressure, the acoustic damper and density diffusion do to sound, as a diffusivity.
    const double of_sound = c * c * wanted + 12 * diffusion;
    const double thinnest =
        range_of(scene, [](const auto& one) { return one.least_viscosity(); }).first;
    constexpr double margin = 1.3;
    numerics.stage_damping = damping_of_stages(margin * of_sound / (3 * thinnest));
    const auto step_with = [&](int stages) {
        return reach_of_stages(stages, numerics.stage_damping) * h * h /
               (fastest_viscous_decay(scene.sph.smoothing_ratio) * viscosity);
    };
    int& stages = numerics.viscous_stages;
    for (stages = 2; stages < most_stages && step_with(stages) < 0.85 * wanted;) ++stages;
    if (scene.simulation.time_step && step_with(stages) < wanted) ++stages;
    numerics.viscous_step = numerics.staged_step = std::min(step_with(stages), wanted);
}

}  // namespace

double artificial_viscosity_of(const Numerics& numerics, const SceneDefinition& scene,
                               const FluidDefinition& fluid) {
    const double sound_speed = std::sqrt(numerics.bulk_modulus / fluid.density);
    const double alpha = scene.sph.artificial_viscosity.value_or(quieting_viscosity);
    return std::min(alpha * sound_speed / numerics.sound_speed,
                    std::max(alpha, light_fluid_viscosity)) *
           viscosity_per_alpha(numerics, scene, sound_speed);
}

double total_viscosity(const Numerics& numerics, const SceneDefinition& scene,
                       const FluidDefinition& fluid) {
    const double artificial = artificial_viscosity_of(numerics, scene, fluid);
    // By default it only tops up what the fluid lacks, so it vanishes from a flow that is resolved.
    return scene.sph.artificial_viscosity ? fluid.viscosity + artificial
                                          : std::max(fluid.viscosity, artificial);
}

double returned_viscosity(const Numerics& numerics, const SceneDefinition& scene) {
    if (scene.sph.artificial_viscosity) return 0;
    return range_of(scene,
                    [&](const FluidDefinition& fluid) {
                        const double artificial =
                            total_viscosity(numerics, scene, fluid) - fluid.viscosity;
                        return fluid.rheology ? 0 : fluid.density * artificial;
                    })
        .first;
}

void set_sound_speed(Numerics& numerics, const SceneDefinition& scene, double sound_speed) {
    const SphDefinition& sph = scene.sph;
    const double h = numerics.smoothing_length;
    const auto [lightest, densest] =
        range_of(scene, [](const auto& fluid) { return fluid.density; });
    numerics.sound_speed = sound_speed;
    numerics.bulk_modulus = densest * sound_speed * sound_speed;
    numerics.fastest_sound = std::sqrt(numerics.bulk_modulus / lightest);
    numerics.speed_limit = std::max(numerics.speed_limit, 10 * numerics.fastest_sound);

    const double thinnest =
        range_of(scene, [](const auto& one) { return one.least_viscosity(); }).first;
    // The share of the quieting viscosity that the fluids lack. It is 0 in a flow that is resolved.
    const double inviscid = std::max(
        0.0,
        1 - thinnest / (quieting_viscosity * viscosity_per_alpha(numerics, scene, sound_speed)));
    numerics.artificial_viscosity =
        sph.artificial_viscosity.value_or(inviscid * quieting_viscosity);
    numerics.density_diffusion = sph.density_diffusion.value_or(
        std::lerp(viscous_diffusion(numerics, sph), inviscid_diffusion, inviscid));

    // At an interface, the harmonic mean gives the lighter fluid up to twice its own viscosity.
    const double thickest = range_of(scene, [&](const auto& one) {
                                return total_viscosity(numerics, scene, one);
                            }).second;
    const double viscosity = thickest * (lightest < densest ? 2 : 1);
    // Density diffusion, the acoustic damper and viscosity all damp sound, and share a limit.
    const double acoustic =
        0.6 *
        (damping_diffusion(numerics.density_diffusion) * h * numerics.fastest_sound + viscosity);
    // A corner's drag grows with the smoothing ratio, and the plain limit holds up to a ratio of 2.
    const double drag = std::pow(sph.smoothing_ratio / 2, 2);
    const double diffusivity = std::max(viscosity * std::max(drag, 1.0), acoustic);
    numerics.viscous_step = std::min(h * h / (10 * diffusivity), never);
    choose_viscous_stages(numerics, scene, viscosity);
    // The period of the shortest capillary wave limits the step too (Brackbill et al. 1992).
    if (const double tension = most_tension(scene); tension > 0)
        numerics.viscous_step =
            std::min(numerics.viscous_step, 0.1 * std::sqrt(h * h * h / tension));
}

Numerics numerics_at(const Model& model, double gain) {
    Numerics numerics = model.numerics;
    if (gain == 1) return numerics;
    set_sound_speed(numerics, model.scene, gain * model.numerics.sound_speed);
    // Fluid is a spring on each soft body, so a stiffer fluid shortens the solids' step. Contact
    // keeps its stiffness, which is stable at any shorter step.
    SolidNumerics& solid = numerics.solid;
    solid.stable_step = std::min(solid.stable_step, stable_step_of_solids(model, numerics));
    solid.step = std::min(solid.step, solid.stable_step);
    choose_coupled_steps(model, numerics);
    return numerics;
}

}  // namespace springtide
