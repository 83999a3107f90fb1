#include "engine/model/formulas/pace.hpp"

#include <cmath>

#include "engine/expression/graph.hpp"

namespace springtide {
namespace {

using expression::Expression;
using expression::Graph;
using expression::Operation;

// A slope can be infinite, as that of a root is at 0, and the run must still go on.
constexpr double most_shortening = 1000;

Graph::Id size_of(Graph& graph, const std::vector<Graph::Id>& parts) {
    Graph::Id sum = graph.constant(0);
    for (const Graph::Id part : parts) sum = graph.add(sum, graph.multiply(part, part));
    return graph.make(Operation::sqrt, sum);
}

// Frobenius's norm, which bounds every eigenvalue.
Graph::Id size_of_slopes(Graph& graph, const Expression& vector, std::uint32_t slot) {
    std::vector<Graph::Id> parts;
    for (std::uint32_t k = 0; k < 3; ++k) {
        for (const Graph::Id part : graph.results_of(vector.derivative(slot + k)))
            parts.push_back(part);
    }
    return size_of(graph, parts);
}

bool has_steady_slopes(const Formula& acceleration) {
    for (std::uint32_t slot = slots::position; slot < slots::velocity + 3; ++slot) {
        const Formula slope{"", "", acceleration.expression.derivative(slot), {}};
        if (slope.uses_any(slots::time, slots::object)) return false;
    }
    return true;
}

// The greater of the pace now and a step at rest ahead, so that the step is short before a stiff
// law takes hold. Each input of `moving` changes at the rate in another.
Expression stiffening_of(const Model& model, const Expression& pace, double step,
                         const std::map<std::uint32_t, std::uint32_t>& moving) {
    Graph graph;
    if (model.scene.simulation.time_step) return graph.finish({graph.constant(0)});
    Graph::Replacements later;
    for (const auto& [slot, rate] : moving) {
        const Graph::Id change = graph.multiply(graph.input(rate), graph.constant(step));
        later[slot] = graph.add(graph.input(slot), change);
    }
    const Graph::Id now = graph.results_of(pace)[0];
    const Graph::Id ahead = graph.results_of(pace, later)[0];
    const Graph::Id most = graph.choose(graph.make(Operation::less, now, ahead), ahead, now);
    const Graph::Id stiffening = graph.multiply(most, graph.constant(1.5 * step));
    return graph.finish(
        {graph.make(Operation::min, stiffening, graph.constant(1.5 * most_shortening))});
}

}  // namespace

// A spring in tension is also stiff across its length. Friction, however steep, is harmless once it
// cannot change a slow speed in one step.
Expression slopes_of_law(const Formula& tension, double slow_speed) {
    Graph graph;
    const auto slope = [&](std::uint32_t slot) {
        return graph.make(Operation::abs, graph.results_of(tension.expression.derivative(slot))[0]);
    };
    const Graph::Id force = graph.results_of(tension.expression)[0];
    const Graph::Id along = slope(slots::length);
    const Graph::Id length = graph.input(slots::length);
    const Graph::Id across =
        graph.divide(force, graph.make(Operation::max, length, graph.input(slots::rest_length)));
    const Graph::Id stiffness =
        graph.choose(graph.make(Operation::less, along, across), across, along);
    const Graph::Id damping = slope(slots::rate);
    if (graph.value_of(damping) == 0.0) return graph.finish({stiffness, damping});
    const Graph::Id size = graph.make(Operation::abs, force);
    const Graph::Id felt = graph.multiply(size, graph.constant(1 / slow_speed));
    return graph.finish({stiffness, graph.make(Operation::min, damping, felt)});
}

Expression pace_of_force(const Model& model, const Formula& acceleration) {
    Graph graph;
    const Graph::Id fineness = graph.constant(steps_a_radian);
    const Graph::Id frequency = graph.make(
        Operation::sqrt, size_of_slopes(graph, acceleration.expression, slots::position));
    Graph::Id drag =
        graph.multiply(size_of_slopes(graph, acceleration.expression, slots::velocity), fineness);
    if (acceleration.uses_any(slots::velocity, 3)) {
        const Graph::Id size = size_of(graph, graph.results_of(acceleration.expression));
        drag = graph.make(Operation::min, drag,
                          graph.multiply(size, graph.constant(1 / model.numerics.slow_speed)));
    }
    return graph.finish({graph.add(graph.multiply(frequency, fineness), drag)});
}

// As choose_solid_numerics() has it for linear springs.
Expression pace_of_law(const Model& model, std::size_t solid) {
    Graph graph;
    const auto slopes =
        graph.results_of(slopes_of_law(*tension_of(model.scene, solid), model.numerics.slow_speed));
    const Graph::Id lightness = graph.input(slots::lightness);
    const Graph::Id squared = graph.multiply(slopes[0], lightness);
    const Graph::Id frequency = graph.make(Operation::sqrt, squared);
    Graph::Id damped = frequency;
    if (graph.value_of(slopes[1]) != 0.0) {
        const Graph::Id decay =
            graph.multiply(graph.multiply(slopes[1], lightness), graph.constant(0.5));
        damped = graph.add(
            decay, graph.make(Operation::sqrt, graph.add(graph.multiply(decay, decay), squared)));
    }
    const Graph::Id stable = graph.multiply(damped, graph.constant(1 / (2 * solid_step_safety)));
    const double radians = network_step_radians * std::sqrt(model.structure->objects[solid].count);
    if (solid < model.scene.bodies.size() || radians > 2) return graph.finish({stable});
    const Graph::Id close = graph.multiply(frequency, graph.constant(1 / radians));
    return graph.finish({graph.make(Operation::max, stable, close)});
}

Expression stiffening_of_force(const Model& model, const Formula& acceleration, bool of_fluids) {
    if (has_steady_slopes(acceleration)) return {{expression::Node{}}, {0}};
    std::map<std::uint32_t, std::uint32_t> moving;
    // Fluid moves a small part of a spacing in a step.
    for (std::uint32_t k = 0; !of_fluids && k < 3; ++k)
        moving[slots::position + k] = slots::velocity + k;
    return stiffening_of(model, pace_of_force(model, acceleration),
                         of_fluids ? model.numerics.forced_step : model.numerics.solid.step,
                         moving);
}

Expression stiffening_of_law(const Model& model, std::size_t solid) {
    return stiffening_of(model, pace_of_law(model, solid), model.numerics.solid.step,
                         {{slots::length, slots::rate}});
}

}  // namespace springtide
