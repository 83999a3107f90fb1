#include "engine/model/diagnostics/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/defaults/sound_speed.hpp"
#include "engine/model/formulas/samples.hpp"

namespace springtide {
namespace {

struct Blame {
    std::string sentence;  // empty if no formula acts on the particle
    bool certain = false;  // whether the formula has no finite value there
};

// For a particle that has diverged.
Blame blame_formula(const Model& model, const Particles& state, std::size_t row, double time) {
    // The particle's own velocity is spoilt by now, and so may its neighbours' be.
    const auto at_rest_if_spoilt = [](Vector& velocity) {
        if (!(velocity.norm() < 1e18)) velocity.setZero();
    };
    constexpr double largest_single = 3e38;
    const auto sentence = [](const Formula& formula, bool guilty) {
        return Blame{fmt::format("{}, at {}, {}", formula.title, formula.place,
                                 guilty ? "has no finite value there." : "acts on it."),
                     guilty};
    };
    Blame suspect;
    for (const ForceDefinition& force : model.scene.forces) {
        if (!acts_on(force, state.object[row])) continue;
        Inputs inputs = force.acceleration->inputs;
        inputs[slots::time] = time;
        describe_particle(state, row, inputs);
        Vector velocity = state.velocity[row];
        at_rest_if_spoilt(velocity);
        set_vector(inputs, slots::velocity, velocity);
        const bool guilty = !(force.acceleration->vector_at(inputs).norm() < largest_single);
        if (guilty || suspect.sentence.empty()) suspect = sentence(*force.acceleration, guilty);
        if (guilty) return suspect;
    }
    if (model.is_fluid(state.object[row])) return suspect;
    const std::size_t solid = state.object[row] - model.scene.fluids.size();
    const Formula* tension = tension_of(model.scene, solid);
    if (tension == nullptr) return suspect;

    const Structure& structure = *model.structure;
    SolidMotions points(structure, state);
    for (Vector& velocity : points.velocity) at_rest_if_spoilt(velocity);
    Inputs inputs = tension->inputs;
    inputs[slots::time] = time;
    const std::size_t point = state.id[row] - structure.first_id;
    for (const Spring& spring : springs_of(structure, solid)) {
        if (spring.a != point && spring.b != point) continue;
        describe_spring(structure.springs, spring, points, inputs);
        if (std::isnan(inputs[slots::length])) continue;
        if (!(std::abs(tension->expression.evaluate(inputs)) < largest_single))
            return {fmt::format("{}, at {}, has no finite value for length = {:.4g} m.",
                                tension->title, tension->place, inputs[slots::length]),
                    true};
    }
    return suspect.sentence.empty() ? sentence(*tension, false) : suspect;
}

std::string explanation_from(const Model& model, const SolverStatus& status, const Particles& state,
                             const Fault& fault) {
    const Numerics numerics = numerics_at(model, status.sound_speed_gain);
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
        if (state.velocity[i].norm() <= numerics.speed_limit)
            what = "is pushed so hard that no time step can follow it";
    }
    if (fault.kind == Fault::Kind::unheld) {
        return fmt::format(
            "A contact could not be held at t = {:.6g} s (step {}): {} is being forced through a "
            "wall or a body. {}",
            status.time, status.steps, who,
            model.scene.simulation.time_step
                ? "Remove time_step, so that contact can harden and shorten the step."
                : "Look for a moving wall that leaves it no room.");
    }
    if (fault.kind == Fault::Kind::speed) {
        what = fmt::format("is faster than {:.3g} m/s", numerics.speed_limit);
    } else if (fault.kind == Fault::Kind::deformed) {
        what = solid ? "has a spring that is stretched beyond all reason"
                     : "is squeezed to over twice its rest density";
    } else if (fault.kind == Fault::Kind::overflow) {
        what = "has a force that overflows the fixed-point sum";
    }

    const double stable = numerics.stable_step_at_rest();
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
                  numerics.sound_speed);
    if (solid && fixed <= stable) {
        cure = fmt::format("Try a time_step below {:.2g} s.",
                           (fixed > 0 ? fixed : numerics.step_at_rest()) / 2);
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

}  // namespace

// Of the particles whose ids end as the fault's does, the fastest is taken. The rank that has it
// knows the most.
std::string explain_fault(const Model& model, const SolverStatus& status, const Particles& state) {
    Fault fault = status.fault.value();
    double fastest = -1;
    for (std::size_t row = 0; row < state.size(); ++row) {
        if ((state.id[row] - fault.particle) % Fault::ids_told_apart != 0) continue;
        const double speed = std::fmin(state.velocity[row].norm(), HUGE_VAL);
        if (speed > fastest) std::tie(fastest, fault.particle) = std::pair(speed, state.id[row]);
    }
    const std::vector<double> speeds = model.ranks->gather(fastest);
    return model.ranks->gather_texts(explanation_from(
        model, status, state, fault))[std::ranges::max_element(speeds) - speeds.begin()];
}

}  // namespace springtide
