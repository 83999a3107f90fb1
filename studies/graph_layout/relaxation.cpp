#include "studies/graph_layout/relaxation.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide::layout {
namespace {

// The repulsion costs more than the springs and changes more slowly.
constexpr int moves_per_step = 2;

// Room for a component to grow in.
double extent_of(const Repulsion& repulsion) { return 2 * repulsion.radius + 8; }

double widest_extent(const std::vector<Repulsion>& repulsions) {
    double widest = 0;
    for (const Repulsion& repulsion : repulsions) widest = std::max(widest, extent_of(repulsion));
    return widest;
}

template <class real>
double drawing_units() {
    using fixed_point = typename kernels::Source<real>::fixed_point;
    return double(DRAWING_UNITS);
}

Springs springs_of(const Level& level) {
    const auto [softest, stiffest] = std::ranges::minmax(level.links, {}, &Link::stiffness);
    const std::uint32_t lowest = grade_of(softest.stiffness);
    Springs springs;
    for (std::uint32_t grade = lowest; grade <= grade_of(stiffest.stiffness); ++grade)
        springs.materials.push_back({.stiffness = stiffness_of(grade)});
    springs.list.reserve(level.links.size() / 2);
    for (std::uint32_t node = 0; node < level.size(); ++node) {
        for (const Link& link : level.links_of(node)) {
            if (link.node < node) continue;
            springs.list.push_back({node, link.node, grade_of(link.stiffness) - lowest,
                                    rest_length(level, node, link.node)});
        }
    }
    return springs;
}

template <class Real>
auto components_of(const Level& level, const std::vector<Repulsion>& repulsions) {
    std::vector<typename FarField<Real>::Component> components;
    for (std::size_t k = 0; k < repulsions.size(); ++k) {
        const Repulsion& repulsion = repulsions[k];
        components.push_back({level.components[k], level.components[k + 1] - level.components[k], 0,
                              0, Real(extent_of(repulsion)), Real(repulsion.far),
                              Real(repulsion.near), Real(repulsion.softening)});
    }
    return components;
}

}  // namespace

template <class Real>
Relaxation<Real>::Relaxation(const Kernels<Real>& kernels, const Level& level, const Points& points,
                             const std::vector<Repulsion>& repulsions,
                             const RelaxationOptions& options)
    : kernels_(kernels),
      units_per_length_(drawing_units<Real>() / widest_extent(repulsions)),
      tags_(kernels.device, level.size()),
      positions_(kernels.device, level.size()),
      moves_(kernels.device, level.size()),
      pushes_(kernels.device, level.size()),
      no_homes_(kernels.device, 0),
      clock_(kernels.device, 1),
      pulls_(kernels, level.size()),
      springs_(
          kernels, {}, units_per_length_, level.size(), springs_of(level),
          {.scatter = options.accumulate != Accumulate::gather, .layout = PointLayout::arrays}),
      far_field_(kernels, components_of<Real>(level, repulsions), tags_, options.dimensions,
                 units_per_length_, options.opening) {
    const auto units = [&](double at) {
        return typename K::fixed_point(std::llrint(at * units_per_length_));
    };
    std::vector<typename K::Tag> tags(level.size());
    std::vector<typename K::Position> positions(level.size());
    std::vector<typename K::Vec4> moves(level.size());
    SumRange range;
    const double longest_spring = 4 * widest_extent(repulsions);
    for (std::uint32_t node = 0, component = 0; node < level.size(); ++node) {
        component += std::uint32_t(node == level.components[component + 1]);
        double stiffness = 0;
        for (const Link& link : level.links_of(node)) stiffness += link.stiffness;
        tags[node] = {level.charges[node], node, component};
        positions[node] = {units(points[node].x()), units(points[node].y()),
                           units(points[node].z()), 1};
        moves[node].w = Real(1 / stiffness);
        range.force = std::max(range.force, stiffness * longest_spring);
    }
    // The bound on a term is one on the whole sum too.
    pulls_.use(options.accumulate, range);
    tags_.upload(tags);
    positions_.upload(positions);
    moves_.upload(moves);
    typename K::Clock clock{};
    clock.fault = NO_FAULT;
    clock_.upload({clock});
}

template <class Real>
void Relaxation<Real>::pull() {
    springs_.add_forces({positions_, moves_, no_homes_}, clock_, pulls_);
    pulls_.settle(clock_, tags_);
}

template <class Real>
void Relaxation<Real>::settle(int steps) {
    for (int step = 0; step < steps; ++step) {
        // The last quarter of the steps cool the drawing, so that no node ends in mid swing.
        const double heat = std::clamp(4 * (1 - double(step) / steps), 0.1, 1.0);
        const typename K::Descent descent{
            .rate = Real(heat), .momentum = Real(0.45 * (1 + heat)), .limit = Real(heat / 2)};
        far_field_.repel(positions_, pushes_);
        for (int move = 0; move < moves_per_step; ++move) {
            pull();
            kernels_.layout_move(positions_.size(), descent, Real(units_per_length_), pushes_,
                                 pulls_.sums, moves_, positions_);
        }
    }
}

template <class Real>
Points Relaxation<Real>::points() const {
    if (clock_.at(0).fault != NO_FAULT)
        throw RunError("The forces of the drawing overflowed. Try --accumulate gather.");
    Points points;
    points.reserve(positions_.size());
    const auto length_of = [&](typename K::fixed_point units) {
        return double(typename K::fixed_offset(units)) / units_per_length_;
    };
    for (const auto& position : positions_.download())
        points.emplace_back(length_of(position.x), length_of(position.y), length_of(position.z));
    return points;
}

template <class Real>
Points Relaxation<Real>::forces() {
    far_field_.repel(positions_, pushes_);
    pull();
    const auto pushes = pushes_.download();
    const auto pulls = pulls_.sums.download();
    pulls_.sums.clear();
    Points forces(pulls.size());
    for (std::size_t node = 0; node < forces.size(); ++node)
        forces[node] = to_vector(pushes[node]) + to_vector(pulls[node]);
    return forces;
}

template class Relaxation<float>;
template class Relaxation<double>;

}  // namespace springtide::layout
