#include "engine/model/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/model/elements.hpp"
#include "engine/model/formulas/formula_numerics.hpp"

namespace springtide {

Diagnostics diagnose(const Model& model, const Particles& state) {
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
        if (ratio < 1 && !model.numerics.holds_tension) continue;
        const double cubed = ratio * ratio * ratio;
        total.elastic_energy += mass * ratio / state.density[i] * model.numerics.bulk_modulus / 7 *
                                ((cubed * cubed - 1) / 6 + 1 / ratio - 1);
    }
    return total;
}

std::string explain_fault(const Model& model, const Status& status, const Particles& state) {
    const Fault fault = status.fault.value();
    const bool solid = fault.particle - model.structure->first_id < model.structure->size();
    std::string who = fmt::format("particle {}", fault.particle);
    std::string what = "has a non-finite velocity";
    Blame formula;
    const auto found = std::find(state.id.begin(), state.id.end(), fault.particle);
    if (found != state.id.end()) {
        const auto i = std::size_t(found - state.id.begin());
        const Vector& at = state.position[i];
        formula = blame_formula(model, state, i, status.time);
        who += fmt::format(" of \"{}\", near ({:.4g}, {:.4g}, {:.4g}),",
                           model.scene.object_names()[state.object[i]], at.x(), at.y(), at.z());
        if (state.velocity[i].norm() <= model.numerics.speed_limit)
            what = "is pushed so hard that no time step can follow it";
    }
    if (fault.kind == Fault::Kind::speed) {
        what = fmt::format("is faster than {:.3g} m/s", model.numerics.speed_limit);
    } else if (fault.kind == Fault::Kind::deformed) {
        what = solid ? "has a spring that is stretched beyond all reason"
                     : "is squeezed to over twice its rest density";
    } else if (fault.kind == Fault::Kind::overflow) {
        what = "has a force that overflows the fixed-point sum";
    }

    const double stable = model.numerics.stable_step_at_rest();
    const double fixed = model.scene.simulation.time_step.value_or(0);
    std::string cure =
        fixed > stable
            ? fmt::format(
                  "time_step = {:g} s is above the stable {:.2g} s; remove it to let the "
                  "step adapt.",
                  fixed, stable)
            : fmt::format(
                  "Try a smaller {}, or a higher sph.sound_speed than {:.3g} m/s.",
                  fixed > 0 ? "time_step" : fmt::format("sph.cfl than {:g}", model.scene.sph.cfl),
                  model.numerics.sound_speed);
    if (solid && fixed <= stable) {
        cure = fmt::format("Try a time_step below {:.2g} s.",
                           (fixed > 0 ? fixed : model.numerics.step_at_rest()) / 2);
    }
    if (status.time == 0)
        cure =
            "No time has passed, so look for a value that is far out of scale: the units are "
            "metres, kilograms and seconds.";

    if (fault.kind == Fault::Kind::overflow && fixed <= stable)
        cure += " If the run is sound, use --accumulate gather.";
    if (formula.certain) cure.clear();
    if (!formula.sentence.empty()) cure += (cure.empty() ? "" : " ") + formula.sentence;
    return fmt::format("The run diverged at t = {:.6g} s (step {}): {} {}. {}", status.time,
                       status.steps, who, what, cure);
}

}  // namespace springtide
