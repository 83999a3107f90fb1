#include "solvers/machines/line_term.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "engine/step/contact_constants.hpp"
#include "engine/step/saved_store.hpp"

namespace springtide {
namespace {

using std::numbers::pi;

// The coefficient of the drag along a line, on its wetted area.
constexpr double skin_friction = 0.01;

template <class Real>
auto still_walls_of(const Model& model, const std::vector<WallParticle>& walls,
                    ParticleStore<Real>& store) {
    std::vector<Vector> points;
    std::vector<Real> volumes;
    for (const WallParticle& particle : walls) {
        if (model.solids[particle.wall].moves) continue;
        points.push_back(particle.position);
        volumes.push_back(Real(particle.volume / model.mean_volume));
    }
    return store.make_fixed_layer(points, volumes);
}

}  // namespace

template <class Real>
LineTerm<Real>::LineTerm(const Model& model, ParticleStore<Real>& store, const Tracks<Real>& tracks,
                         const std::vector<WallParticle>& walls,
                         const ParticleStore<Real>* boundary)
    : store_(store),
      tracks_(tracks),
      boundary_(boundary),
      contact_(contact_constants(model, store.layout)),
      walls_(still_walls_of(model, walls, store)) {
    const Vector& gravity = model.scene.simulation.gravity;
    const double h = model.numerics.smoothing_length;
    constants_ = {to_vec3<Real>(gravity), to_vec3<Real>(gravity - model.numerics.balanced_gravity),
                  Real(2 * h * store.layout.units_per_metre()),
                  Real(model.dimensions() == 2 ? 7 / (4 * pi * h * h) : 21 / (16 * pi * h * h * h)),
                  Real(model.mean_volume)};
    std::vector<Real> densities;
    densities.reserve(model.scene.fluids.size());
    for (const FluidDefinition& fluid : model.scene.fluids)
        densities.push_back(Real(fluid.density));

    std::map<std::uint32_t, std::vector<typename M::HalfSpring>> by_point;
    for (const LineSegment& segment : model.structure->segments) {
        const NetworkDefinition& network = model.scene.networks[segment.network];
        const double outline = segment.diameter * segment.length / 2;
        const double volume = pi / 4 * segment.diameter * outline;
        for (int end = 0; end < 2; ++end) {
            by_point[segment.ends[end]].push_back(
                {Real(volume), Real(network.added_mass_coefficient * volume),
                 Real(network.drag_coefficient * outline / 2),
                 Real(skin_friction * pi * outline / 2), segment.ends[1 - end]});
        }
    }
    std::vector<typename M::LinePoint> points;
    std::vector<typename M::HalfSpring> halves;
    for (const auto& [point, own] : by_point) {
        points.push_back(
            {point, std::uint32_t(halves.size()), std::uint32_t(halves.size() + own.size())});
        halves.insert(halves.end(), own.begin(), own.end());
    }
    densities_ = {device_, densities};
    points_ = {device_, points};
    halves_ = {device_, halves};
    flows_ = {device_, points.size()};
    cells_ = {device_, points.size()};
}

template <class Real>
void LineTerm<Real>::sample() {
    const auto& fluid = store_.sorted;
    const bool moves = boundary_ != nullptr;
    store_.update_ghosts(fluid.motions, store_.forces.sums);
    sample_line_flows_(points_.size(), store_.grid(), constants_, points_, store_.solids.homes,
                       store_.solids.positions, densities_, store_.starts, fluid.positions,
                       fluid.motions, fluid.tags, store_.forces.sums, walls_.starts,
                       walls_.positions, int(moves), moves ? boundary_->starts : walls_.starts,
                       moves ? boundary_->sorted.positions : walls_.positions, flows_, cells_);
    if (store_.halo) store_.halo->average(Cargo().add(flows_), 0, cells_.download());
}

template <class Real>
void LineTerm<Real>::end_forces(Clock& clock) {
    SolidPoints<Real>& solids = store_.solids;
    if (!solids.in_substeps) sample();
    solids.forces.settle(clock, solids.tags);
    add_line_loads_(points_.size(), store_.grid(), contact_, constants_, clock,
                    tracks_.hydrostatic(), points_, halves_, flows_, solids.homes, solids.positions,
                    solids.motions, solids.tags, solids.forces.sums);
}

// Each point has two rows: the fluid's velocity and density, and then its acceleration.
template <class Real>
void LineTerm<Real>::save(SavedState& state) const {
    put_rows(state, "lines/flow", flows_.template as<typename M::Vec4>().download(), 4);
}

template <class Real>
void LineTerm<Real>::restore(const SavedState& state) {
    flows_.template as<typename M::Vec4>().upload(
        get_rows<typename M::Vec4>(state, "lines/flow", 2 * flows_.size(), 4));
}

template class LineTerm<float>;
template class LineTerm<double>;

}  // namespace springtide
