#include "solvers/sph/flow_term.hpp"

#include "engine/model/fluid/flows.hpp"
#include "engine/step/contact_constants.hpp"
#include "solvers/sph/parabola.hpp"
#include "solvers/sph/zone_faces.hpp"

namespace springtide {

template <class Real>
FlowTerm<Real>::FlowTerm(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
                         Boundary<Real>* boundary)
    : model_(model),
      store_(store),
      tracks_(tracks),
      boundary_(boundary),
      device_(store.kernels.device),
      lengths_(contact_constants(model, store.layout)) {
    list_zones();
    std::vector<typename K::InletSite> sites;
    for (std::uint32_t k = 0; k < model.inlets.size(); ++k) {
        std::uint32_t sample = boundary->first_sample_of(k);
        for (const Vector& site : model.inlets[k].sites)
            sites.push_back({to_vec3<Real>(site - model.inlets[k].sites[0]), k, sample++});
    }
    sites_.upload(sites);
}

template <class Real>
void FlowTerm<Real>::list_zones() {
    std::vector<typename K::ZoneFace> faces;
    const auto zones_in = [&](const Shape& shape) {
        return zones_of(shape, model_.dimensions(), store_.layout, faces);
    };
    std::vector<typename K::Zone> zones;
    for (const BeachDefinition& beach : model_.scene.beaches) {
        const Direction up = beach.direction;
        auto& zone = zones.emplace_back(zones_in(beach.box).front());
        zone.shore = store_.layout.spot_of(up.sign > 0 ? beach.box.min : beach.box.max,
                                           beach.damping.value_or(0));
        zone.along =
            K::vec4(to_vec3<Real>(up.vector() / (beach.box.max - beach.box.min)[up.axis]), 0);
    }
    beaches_.upload(zones);
    zones.clear();
    for (const OutletDefinition& outlet : model_.scene.outlets) {
        if (!outlet.face) std::ranges::copy(zones_in(outlet.shape), std::back_inserter(zones));
    }
    outlets_ = {device_, zones};
    faces_ = {device_, faces};
}

template <class Real>
void FlowTerm<Real>::use(Accumulate /*accumulate*/) {
    layers_.assign(inlets_.size(), 0);
    drained_.start_at(0);
    travel_.reset();
}

template <class Real>
bool FlowTerm<Real>::prepare(double time, double span, const Clock& clock) {
    batch_start_ = time;
    batch_span_ = span;
    travel_.advance_to(time);
    layers_before_ = layers_;
    if (span > 0) {
        upload_inlets();
        return false;
    }
    // No time passes, so a layer that is due must wait, and the kernel must only pose the samples.
    constexpr double short_of_a_layer = 1 - 1e-6;
    upload_inlets(short_of_a_layer);
    store_.kernels.slide_inlets(inlets_.size(), clock, inlets_, tracks_.poses());
    upload_inlets(short_of_a_layer);
    return false;
}

template <class Real>
void FlowTerm<Real>::upload_inlets(double most_out) {
    std::vector<typename K::InletState> states;
    for (std::size_t k = 0; k < inlets_.size(); ++k) {
        const Inlet& inlet = model_.inlets[k];
        auto site = store_.layout.spot_of(inlet.sites[0],
                                          std::min(travel_.of(k) - layers_before_[k], most_out));
        site.cell.label = layers_before_[k];
        const double spacing = model_.scene.simulation.spacing;
        const std::array<Vector, 3> velocity =
            parabola_of(batch_start_, inlet.unsteady ? batch_span_ : 0,
                        [&](double time) { return inflow_at(inlet, time); });
        const auto layers_of = [&](const Vector& term) {
            return Real(term.dot(inlet.direction) / spacing);
        };
        states.push_back(
            {site,
             K::vec4(to_vec3<Real>(spacing * inlet.direction),
                     inlet.unsteady ? layers_of(velocity[0]) : Real(inlet.layers_per_second)),
             K::vec4(to_vec3<Real>(velocity[0]), Real(std::max(0.0, inlet.stop - batch_start_))),
             K::vec4(to_vec3<Real>(velocity[1]), layers_of(velocity[1])),
             K::vec4(to_vec3<Real>(velocity[2]), layers_of(velocity[2])),
             to_vec3<Real>(velocity[0]), Real(inlet.mass), inlet.object, tracks_.of_inlet(k),
             layers_[k], 0});
    }
    inlets_.upload(states);
}

template <class Real>
void FlowTerm<Real>::drift(Clock& clock) {
    const Kernels<Real>& kernels = store_.kernels;
    auto& moved = store_.moved;
    if (outlets_.size() > 0)
        kernels.let_out(store_.capacity(), store_.grid(), lengths_, std::uint32_t(outlets_.size()),
                        outlets_, faces_, moved.positions, moved.cells, drained_.counter);
    if (inlets_.size() == 0) return;
    const auto sites = std::uint32_t(sites_.size());
    kernels.slide_inlets(inlets_.size(), clock, inlets_, tracks_.poses());
    kernels.let_in(sites, store_.grid(), store_.slab(), lengths_, Real(bulk_modulus_),
                   std::uint32_t(store_.capacity()) - sites, std::int64_t(model_.id_count()),
                   sites + std::uint32_t(outlet_sites(model_.scene)), clock, inlets_, sites_,
                   tracks_.poses(), boundary_->pressures(), moved.cells, moved.positions,
                   moved.motions, moved.tags);
}

template <class Real>
void FlowTerm<Real>::add_forces(Clock& clock) {
    if (beaches_.size() == 0) return;
    const auto& fluid = store_.sorted;
    store_.kernels.calm_on_beaches(store_.capacity(), store_.grid(), lengths_,
                                   std::uint32_t(beaches_.size()), beaches_, faces_, clock,
                                   store_.starts, fluid.cells, fluid.positions, fluid.motions,
                                   fluid.tags, store_.forces.sums);
}

template <class Real>
void FlowTerm<Real>::report(SolverStatus& status) {
    if (!model_.scene.outlets.empty()) status.let_out = drained_.total();
    status.let_in = 0;
    const auto states = inlets_.download();
    for (std::size_t k = 0; k < states.size(); ++k) {
        layers_[k] = states[k].layers;
        status.let_in += layers_[k] * model_.inlets[k].sites.size();
    }
}

template <class Real>
void FlowTerm<Real>::save(SavedState& state) const {
    if (inlets_.size() == 0) return;
    const std::vector<Real> of_samples = boundary_->pressures().download();
    std::vector<Real> pressures;
    for (const auto& site : sites_.download()) pressures.push_back(of_samples[site.sample]);
    state.put("inlets/pressure", std::move(pressures));
    state.put("inlets/layers", layers_);
    travel_.save(state);
    state.put("inlets/layers_before_batch", layers_before_);
}

template <class Real>
void FlowTerm<Real>::restore(const SavedState& state) {
    drained_.start_at(model_.ranks->leads() ? saved_status(state).let_out : 0);
    if (inlets_.size() == 0) return;
    const auto pressures = state.get<Real>("inlets/pressure", sites_.size());
    std::vector<Real> of_samples(boundary_->pressures().size());
    std::size_t k = 0;
    for (const auto& site : sites_.download()) of_samples[site.sample] = pressures[k++];
    boundary_->pressures().upload(of_samples);
    layers_before_ = layers_ = state.get<std::uint32_t>("inlets/layers", inlets_.size());
    if (state.has("inlets/layers_before_batch"))
        layers_before_ = state.get<std::uint32_t>("inlets/layers_before_batch", inlets_.size());
    travel_.restore(state);
    travel_.advance_to(state.has("clock/batch_times") ? batch_start_ : saved_status(state).time);
    upload_inlets();
}

template class FlowTerm<float>;
template class FlowTerm<double>;

}  // namespace springtide
