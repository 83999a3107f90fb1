// The scene's [[force]] tables, on the fluids or on the solids, as one kernel.
#pragma once

#include <set>

#include "engine/expression/graph.hpp"
#include "engine/model/formulas/pace.hpp"
#include "engine/step/term.hpp"
#include "solvers/formulas/device_formula.hpp"

namespace springtide {

// The acceleration, and then the stiffening. A step's velocities are those of its middle, so they
// are first carried on to its end, with which a force in velocity is of the second order too.
inline Lowered lowered_force(const Model& model, const Formula& total, bool of_fluids) {
    using expression::Graph;
    Graph graph;
    Graph::Id lag = graph.multiply(graph.input(slots::time_step), graph.constant(0.5));
    if (!of_fluids) lag = graph.multiply(lag, graph.input(slots::free));
    const std::vector<Graph::Id> guess = graph.results_of(total.expression);
    Graph::Replacements at_end;
    for (std::uint32_t k = 0; k < 3; ++k) {
        const Graph::Id gain =
            graph.multiply(lag, graph.add(guess[k], graph.input(slots::others + k)));
        at_end[slots::velocity + k] = graph.add(graph.input(slots::velocity + k), gain);
    }
    std::vector<Graph::Id> results = graph.results_of(total.expression, at_end);
    // A guess that is not finite must still stop the run, though a comparison hides it from the
    // rest.
    for (std::size_t k = 0; k < 3 && total.uses_any(slots::velocity, 3); ++k)
        results[k] = graph.add(results[k], graph.multiply(guess[k], graph.constant(0)));
    results.push_back(graph.results_of(stiffening_of_force(model, total, of_fluids))[0]);
    if (of_fluids) return lower(graph.finish(results), total.inputs);

    // Pinned points feel nothing, so a force may be infinite there. Those that rigid bodies carry
    // do.
    Graph::Id feels = graph.input(slots::free);
    std::set<std::uint32_t> carried;
    for (const RigidBody& rigid : model.structure->rigid_bodies) carried.insert(rigid.body);
    for (const Pin& pin : model.structure->pins) {
        if (!pin.points.empty() && model.structure->carried[pin.points[0]])
            carried.insert(pin.object);
    }
    for (const std::uint32_t solid : carried) {
        const Graph::Id object = graph.constant(double(model.scene.fluids.size() + solid));
        feels = graph.add(
            feels, graph.make(expression::Operation::equal, graph.input(slots::object), object));
    }
    for (Graph::Id& result : results) result = graph.choose(feels, result, graph.constant(0));
    return lower(graph.finish(results), total.inputs);
}

// It reads the sum of all other forces, so it comes after their terms.
template <class Real>
class ForceTerm final : public Term<Real> {
  public:
    using Clock = Buffer<typename Term<Real>::K::Clock>;

    ForceTerm(const Model& model, ParticleStore<Real>& store, const Formula& total, bool of_fluids)
        : store_(store),
          formula_(model, store, lowered_force(model, total, of_fluids)),
          count_(store.capacity()),
          reads_others_(total.uses_any(slots::velocity, 3)) {
        formula_.frame.sorted = int(of_fluids);
        if (of_fluids) return;
        auto first = std::uint32_t(store.solids.size());
        std::uint32_t end = 0;
        for (const ForceDefinition& force : model.scene.forces) {
            for (const std::uint32_t object : force.objects) {
                if (model.is_fluid(object)) continue;
                const SolidObject& points =
                    model.structure->objects[object - model.scene.fluids.size()];
                first = std::min(first, points.first);
                end = std::max(end, points.first + points.count);
            }
        }
        formula_.frame.first = first;
        count_ = end - first;
    }

    bool prepare(double time, double /*span*/, const Clock& /*clock*/) override {
        formula_.begin_batch(time);
        return false;
    }

    [[nodiscard]] bool idle() const override { return formula_.frame.sorted == 0; }
    void add_forces(Clock& clock) override {
        if (!idle()) push(clock, store_.sorted, store_.forces);
    }
    void end_forces(Clock& clock) override {
        if (!idle()) return;
        SolidPoints<Real>& solids = store_.solids;
        if (reads_others_) solids.forces.settle(clock, solids.tags);
        push(clock, solids, solids.forces);
    }

  private:
    template <class Points>
    void push(Clock& clock, const Points& points, Accumulator<Real>& forces) {
        formula_(count_, clock, store_.solids.homes, points.positions, points.motions, forces.sums,
                 store_.starts, store_.sorted.cells, points.tags);
    }

    ParticleStore<Real>& store_;
    DeviceFormula<Real, FormulaKernel::push_points> formula_;
    std::size_t count_;
    bool reads_others_;
};

}  // namespace springtide
