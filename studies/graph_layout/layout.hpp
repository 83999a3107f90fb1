// Force-directed graph drawing. docs/layout.md has the method.
#pragma once

#include "solvers/simulation.hpp"
#include "studies/graph_layout/coarsening.hpp"
#include "studies/graph_layout/forces.hpp"

namespace springtide::layout {

class Layout {
  public:
    // Coarsens and sketches the graph. This needs no device, so one may be opening meanwhile.
    Layout(const Graph& graph, int dimensions, std::uint32_t seed);

    // The place of each of the graph's nodes; z is 0 in 2-D. The engine must have a device.
    [[nodiscard]] Points draw(const Engine& engine) const;

    [[nodiscard]] std::size_t levels() const { return coarser_.size(); }
    // A node with no edge is one too.
    [[nodiscard]] std::size_t components() const {
        return finest_.level.component_count() + nodes_ - finest_.level.size();
    }

  private:
    [[nodiscard]] const Level& level(std::size_t depth) const {
        return depth == 0 ? finest_.level : coarser_[depth - 1].level;
    }

    template <class Real>
    Points relax_levels(const Engine& engine) const;

    std::size_t nodes_;
    int dimensions_;
    Random random_;
    FinestLevel finest_;
    std::vector<Coarsening> coarser_;  // of each level; the last is empty
    std::vector<Points> sketches_;     // of each level
};

// A drawing is over before timing the strategies could pay, so `auto` gathers.
inline Accumulate strategy_of(const Engine& engine) {
    return engine.options().accumulate.value_or(Accumulate::gather);
}

}  // namespace springtide::layout
