#include "studies/graph_layout/layout.hpp"

#include <algorithm>
#include <future>

#include "studies/graph_layout/packing.hpp"
#include "studies/graph_layout/placement.hpp"
#include "studies/graph_layout/relaxation.hpp"
#include "studies/graph_layout/sketch.hpp"

namespace springtide::layout {
namespace {

// Coarse levels are cheap and decide the shape. Fine ones only smooth what they inherit.
int steps_for(const Level& level) {
    const double cost = level.size() + double(level.links.size()) / 20;
    return int(std::clamp(1e6 / cost, 16.0, 120.0));
}

}  // namespace

Layout::Layout(const Graph& graph, int dimensions, std::uint32_t seed)
    : nodes_(graph.names.size()),
      dimensions_(dimensions),
      random_(seed),
      finest_(finest_level(graph)) {
    auto sketching = std::async(std::launch::async, [this, random = Random(~seed)]() mutable {
        return sketch(finest_.level, dimensions_, random);
    });
    while (level(levels()).size() > 0) coarser_.push_back(coarsen(level(levels()), random_));
    sketches_.push_back(sketching.get());
    for (const Coarsening& coarse : coarser_)
        sketches_.push_back(place_parents(coarse, sketches_.back()));
}

template <class Real>
Points Layout::relax_levels(const Engine& engine) const {
    const Kernels<Real> kernels{*engine.device()};
    Random random = random_;
    Points coarse;
    for (std::size_t depth = levels(); depth-- > 0;) {
        Points points = sketches_[depth];
        place_children(level(depth), coarser_[depth].parents, coarse, dimensions_, random, points);
        const std::vector<Repulsion> repulsions = balance(level(depth), dimensions_, points);
        Relaxation<Real> relaxation(kernels, level(depth), points, repulsions,
                                    {dimensions_, strategy_of(engine)});
        relaxation.settle(steps_for(level(depth)));
        coarse = relaxation.points();
    }
    return coarse;
}

Points Layout::draw(const Engine& engine) const {
    const bool single = engine.precision() == Precision::single;
    return pack_components(finest_,
                           single ? relax_levels<float>(engine) : relax_levels<double>(engine),
                           nodes_, dimensions_);
}

}  // namespace springtide::layout
