#include "engine/model/formulas/formula_numerics.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/expression/graph.hpp"
#include "engine/model/formulas/pace.hpp"
#include "engine/model/formulas/samples.hpp"

namespace springtide {
namespace {

using Sampler = std::function<void(const std::function<void(Inputs&)>&)>;

// Calls visit(formula, its pace, a sampler of what it acts on), for all or for that on the fluid.
template <class Visit>
void for_each_formula(const Model& model, bool on_fluid_alone, Visit visit) {
    // A little faster than they are, since drag has no slope at rest.
    const Vector nudge =
        100 * model.numerics.slow_speed * Vector(0.6, model.dimensions() == 2 ? 0 : 0.48, 0.64);
    for (const bool of_fluids : {true, false}) {
        const Formula total = total_acceleration(model.scene, of_fluids);
        if (total.expression.results.empty() || (on_fluid_alone && !of_fluids)) continue;
        visit(total, pace_of_force(model, total), Sampler([&](const auto& take) {
                  sample_particles(model, of_fluids, total.inputs, [&](Inputs& inputs) {
                      const Vector velocity(&inputs[slots::velocity]);
                      for (const double side : {-1, 1}) {
                          set_vector(inputs, slots::velocity, velocity + side * nudge);
                          take(inputs);
                      }
                  });
              }));
    }
    if (on_fluid_alone) return;
    std::optional<SolidMotions> points;
    for (std::size_t solid = 0; solid < model.structure->objects.size(); ++solid) {
        const Formula* tension = tension_of(model.scene, solid);
        if (tension == nullptr) continue;
        if (!points) points.emplace(*model.structure, model.particles);
        visit(*tension, pace_of_law(model, solid), Sampler([&](const auto& take) {
            sample_springs(*model.structure, *points, solid, tension->inputs,
                           [&](Inputs& inputs, const Spring& /*spring*/) { take(inputs); });
        }));
    }
}

// About 64 steps to the shortest period. It is a power of two, so that it seldom depends on the
// duration of the run.
double step_in_time(const Formula& formula, const Sampler& sampler, double duration) {
    const expression::Expression rate = formula.expression.derivative(slots::time);
    const std::array orders{formula.expression, rate, rate.derivative(slots::time)};
    std::vector<Inputs> places;
    sampler([&](Inputs& inputs) {
        if (places.size() < 8192) places.push_back(inputs);
    });
    std::array<double, 3> peaks{};
    for (std::size_t k = 0; k < 1024 && !places.empty(); ++k) {
        Inputs& inputs = places[std::size_t(scattered(k, 0) * double(places.size()))];
        inputs[slots::time] = duration * scattered(k, 3);
        for (std::size_t order = 0; order < 3; ++order) {
            Vector value = Vector::Zero();
            orders[order].evaluate(inputs, {value.data(), 3});
            if (value.allFinite()) peaks[order] = std::max(peaks[order], value.norm());
        }
    }
    if (peaks[0] == 0 || peaks[1] == 0) return never;
    const double frequency = std::max(peaks[1] / peaks[0], peaks[2] / peaks[1]);
    return std::exp2(std::floor(std::log2(std::max(0.1 / frequency, 1e-7 * duration))));
}

double step_for_slopes(const Model& model, bool on_fluid_alone) {
    double fastest = 1 / never;
    for_each_formula(model, on_fluid_alone,
                     [&](const Formula& /*formula*/, const expression::Expression& pace,
                         const Sampler& sampler) {
                         sampler([&](Inputs& inputs) {
                             if (const double needed = pace.evaluate(inputs); needed < never)
                                 fastest = std::max(fastest, needed);
                         });
                     });
    return 1 / fastest;
}

// Solvers shorten this step as they go, so it must have a length even if nothing is stiff yet.
double step_for_changes(const Model& model, bool on_fluid_alone) {
    const SceneDefinition& scene = model.scene;
    double step = (scene.output.interval > 0 ? scene.output.interval : 1) / 4;
    for_each_formula(model, on_fluid_alone,
                     [&](const Formula& formula, const expression::Expression& /*pace*/,
                         const Sampler& sampler) {
                         if (formula.expression.uses(slots::time))
                             step = std::min(
                                 step, step_in_time(formula, sampler, scene.simulation.horizon()));
                     });
    return step;
}

void refuse_if_not_finite(const Model& model, const ForceDefinition& force) {
    const Formula& formula = *force.acceleration;
    for (const bool of_fluids : {true, false}) {
        sample_particles(model, of_fluids, formula.inputs, [&](Inputs& inputs) {
            const auto object = std::uint32_t(inputs[slots::object]);
            if (!acts_on(force, object) || formula.vector_at(inputs).allFinite()) return;
            const Vector at(&inputs[slots::position]);
            throw InputError(
                formula.place,
                fmt::format(
                    "{} is not finite at the start, for \"{}\" at ({:.4g}, {:.4g}, {:.4g}).",
                    formula.title, model.scene.object_names()[object], at.x(), at.y(), at.z()));
        });
    }
}

}  // namespace

double slow_speed_of(const Model& model) {
    const SimulationDefinition& simulation = model.scene.simulation;
    if (force_formulas(model.scene).empty()) return 0;
    Bounds bounds;
    double speed = 0;
    for (std::size_t row = 0; row < model.particles.size(); ++row) {
        bounds.extend(model.particles.position[row]);
        speed = std::max(speed, model.particles.velocity[row].norm());
    }
    bounds = model.ranks->around(bounds);
    speed = model.ranks->most(speed);
    const double size = std::max(simulation.spacing, bounds.sizes().maxCoeff());
    speed = std::max(speed, std::sqrt(simulation.gravity.norm() * size));
    return 1e-3 * (speed > 0 ? speed : size / (simulation.duration > 0 ? simulation.duration : 1));
}

double step_for_formulas(const Model& model) { return step_for_slopes(model, false); }

void choose_formula_numerics(Model& model) {
    const SceneDefinition& scene = model.scene;
    if (force_formulas(scene).empty()) return;
    for (const ForceDefinition& force : scene.forces) refuse_if_not_finite(model, force);

    Numerics& numerics = model.numerics;
    if (!total_acceleration(scene, true).expression.results.empty()) {
        numerics.forced_step =
            std::min({numerics.fluid_step_at_rest(), step_for_slopes(model, true),
                      step_for_changes(model, true)});
    }
    const double needed = step_for_formulas(model);
    const double step = std::min({numerics.step_at_rest(), needed, step_for_changes(model, false)});
    numerics.solid.stable_step =
        std::min(numerics.solid.stable_step, 2 * solid_step_safety * steps_a_radian * needed);
    double largest_tension = 0;
    for_each_formula(model, false,
                     [&](const Formula& formula, const expression::Expression& /*pace*/,
                         const Sampler& sampler) {
                         if (formula.expression.is_vector()) return;
                         sampler([&](Inputs& inputs) {
                             largest_tension = std::max(
                                 largest_tension, std::abs(formula.expression.evaluate(inputs)));
                         });
                     });
    if (step < numerics.step_at_rest()) numerics.solid.step_cause = "the expressions";
    numerics.solid.step = step;
    if (model.structure->size() == 0) return;

    const double heaviest = std::ranges::max(model.structure->mass);
    numerics.solid.largest_force = std::max({numerics.solid.largest_force, 64 * largest_tension,
                                             heaviest * numerics.speed_limit / step});
    // A formula may feed in more energy than any survey of the start can show.
    if (scene.fluids.empty() && !scene.simulation.time_step) numerics.speed_limit *= 100;
}

}  // namespace springtide
