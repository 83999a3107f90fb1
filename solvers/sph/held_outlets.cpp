#include "solvers/sph/held_outlets.hpp"

#include "engine/step/contact_constants.hpp"
#include "solvers/sph/parabola.hpp"

namespace springtide {

template <class Real>
HeldOutlets<Real>::HeldOutlets(const Model& model, ParticleStore<Real>& store)
    : model_(model),
      store_(store),
      device_(store.kernels.device),
      lengths_(contact_constants(model, store.layout)) {
    for (const OutletDefinition& outlet : model.scene.outlets) {
        if (!outlet.face) continue;
        for (const Vector& site : outlet.face->sites)
            first_sites_.push_back({to_vec3<Real>(site - outlet.face->centre), count(), 0, 0, 0});
        laws_.emplace_back(model, outlet);
    }
    outlets_ = {device_, laws_.size()};
    sites_ = {device_, first_sites_};
}

template <class Real>
void HeldOutlets<Real>::use(Accumulate /*accumulate*/) {
    sites_.upload(first_sites_);
    sound_.clear();
    drained_.start_at(0);
}

template <class Real>
bool HeldOutlets<Real>::prepare(double time, double span, const Clock& /*clock*/) {
    batch_start_ = time;
    batch_span_ = span;
    upload_outlets();
    return false;
}

template <class Real>
void HeldOutlets<Real>::upload_outlets() {
    const auto polynomial = [&](auto function) {
        return to_vec3<Real>(Vector(parabola_of(batch_start_, batch_span_, function).data()));
    };
    const double spacing = model_.scene.simulation.spacing;
    std::vector<typename K::HeldOutlet> outlets;
    for (const HeldPressure& law : laws_) {
        const OutletFace& face = law.face;
        const double density = model_.scene.fluids[face.object].density;
        outlets.push_back({
            .centre = store_.layout.spot_of(face.centre, 0),
            .normal = to_vec3<Real>(face.normal),
            .across = {to_vec3<Real>(face.across[0]), to_vec3<Real>(face.across[1])},
            .half_size = {Real(face.half_size[0]), Real(face.half_size[1])},
            .site_size = {Real(face.site_size[0]), Real(face.site_size[1])},
            .round = Real(face.round),
            .buffer = Real(face.buffer),
            .end = Real(face.end),
            .pressure = polynomial([&](double time) { return law.at_centre(time); }),
            .slope = to_vec3<Real>(law.slope),
            .least_pressure = Real(law.least),
            .spilling = Real(law.spilling),
            .filling = Real(law.filling),
            .impedance = Real(std::sqrt(numerics_.bulk_modulus * density)),
            .mass = Real(density * face.site_size[0] * face.site_size[1] * spacing),
            .object = face.object,
        });
    }
    outlets_.upload(outlets);
    inflow_.upload({polynomial([&](double time) {
        return model_.scene.sph.fills_duct ? total_inflow_at(model_, time) : 0;
    })});
}

// Its sites' slots and ids come before and after those of the inlets.
template <class Real>
void HeldOutlets<Real>::drift(Clock& clock) {
    const Kernels<Real>& kernels = store_.kernels;
    auto& moved = store_.moved;
    const auto own = std::uint32_t(sites_.size());
    const auto all = own + std::uint32_t(model_.inlet_sites());
    kernels.empty_buffers(store_.capacity(), store_.grid(), lengths_, count(), outlets_, clock,
                          moved.positions, moved.cells, drained_.counter);
    store_.update_ghosts(store_.sorted.motions);
    const auto before = sites_.download(store_.halo ? own : 0);
    kernels.fill_buffers(own, store_.grid(), store_.slab(), lengths_,
                         Real(model_.scene.simulation.spacing), Real(numerics_.bulk_modulus),
                         std::uint32_t(store_.capacity()) - all,
                         std::int64_t(model_.id_count()) + all - own, all, clock, outlets_, sites_,
                         store_.starts, store_.sorted.positions, store_.sorted.motions, moved.cells,
                         moved.positions, moved.motions, moved.tags);
    if (store_.halo) share_sites(before);
    kernels.hear_sound(1, own, Real(outlet_memory(model_, numerics_)), clock, inflow_, sites_,
                       sound_);
}

// One rank has measured each site, and the others have found it dry.
template <class Real>
void HeldOutlets<Real>::share_sites(const std::vector<typename K::OutletSite>& before) {
    auto sites = sites_.download();
    std::vector<Real> found;
    for (std::size_t k = 0; k < sites.size(); ++k)
        found.insert(found.end(),
                     {sites[k].wet, sites[k].speed, Real(sites[k].layers - before[k].layers)});
    model_.ranks->add_up(std::span(found));
    for (std::size_t k = 0; k < sites.size(); ++k) {
        sites[k].wet = found[3 * k];
        sites[k].speed = found[3 * k + 1];
        sites[k].layers = before[k].layers + std::uint32_t(found[3 * k + 2]);
    }
    sites_.upload(sites);
}

template <class Real>
void HeldOutlets<Real>::hold_pressures(const Clock& clock, const Buffer<typename K::Fluid>& fluids,
                                       Buffer<typename K::FluidState>& states,
                                       Buffer<Real>& compressions,
                                       Buffer<typename K::Symmetric>& corrections) {
    auto& fluid = store_.sorted;
    store_.update_ghosts(states);
    store_.kernels.find_held_pressures(store_.capacity(), store_.grid(), lengths_, count(),
                                       outlets_, Real(model_.scene.simulation.spacing), clock,
                                       sound_, store_.starts, fluid.cells, fluid.positions, states,
                                       compressions);
    store_.kernels.hold_pressures(store_.capacity(), store_.grid(), lengths_, count(), outlets_,
                                  Real(numerics_.bulk_modulus), int(numerics_.corrects_gradient),
                                  fluids, store_.starts, fluid.cells, fluid.tags, fluid.positions,
                                  states, compressions, corrections);
}

template <class Real>
void HeldOutlets<Real>::add_forces(Clock& /*clock*/) {
    const SimulationDefinition& simulation = model_.scene.simulation;
    const auto& fluid = store_.sorted;
    store_.kernels.lead_buffers(store_.capacity(), store_.grid(), lengths_, count(), outlets_,
                                Real(simulation.spacing),
                                Real(simulation.time_step.value_or(numerics_.fluid_step_at_rest())),
                                to_vec3<Real>(simulation.gravity), store_.starts, fluid.cells,
                                fluid.positions, fluid.motions, fluid.tags, store_.forces.sums);
}

template <class Real>
void HeldOutlets<Real>::find_transport(const Clock& /*clock*/, Vectors& transport,
                                       Vectors& carried) {
    store_.kernels.unshift_buffers(store_.capacity(), store_.grid(), lengths_, count(), outlets_,
                                   store_.starts, store_.sorted.cells, store_.sorted.positions,
                                   transport, carried);
}

// FlowTerm has set both counts, and its own count of what is let out includes all up to a restore.
template <class Real>
void HeldOutlets<Real>::report(SolverStatus& status) {
    status.let_out += drained_.total();
    for (const auto& site : sites_.download()) status.let_in += site.layers;
}

template <class Real>
void HeldOutlets<Real>::save(SavedState& state) const {
    std::vector<std::uint32_t> layers;
    for (const auto& site : sites_.download()) layers.push_back(site.layers);
    state.put("outlets/layers", std::move(layers));
    const auto sound = sound_.at(0);
    state.put("outlets/sound", std::vector{sound.inflow, sound.mean, sound.sound, sound.started});
}

template <class Real>
void HeldOutlets<Real>::restore(const SavedState& state) {
    auto sites = first_sites_;
    const auto layers = state.get<std::uint32_t>("outlets/layers", sites.size());
    for (std::size_t k = 0; k < sites.size(); ++k) sites[k].layers = layers[k];
    sites_.upload(sites);
    const auto sound = state.get<Real>("outlets/sound", 4);
    sound_.upload({{sound[0], sound[1], sound[2], sound[3]}});
    drained_.start_at(0);
}

template class HeldOutlets<float>;
template class HeldOutlets<double>;

}  // namespace springtide
