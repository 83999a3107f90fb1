#include "engine/step/stages.hpp"

#include <algorithm>

namespace springtide {

template <class Real>
Stages<Real>::Stages(const Model& model, ParticleStore<Real>& store,
                     std::vector<Term<Real>*> all_terms)
    : terms(std::move(all_terms)),
      clock(store.kernels.device, 1),
      solid_clock(store.kernels.device, 1),
      model_(model),
      store_(store),
      gravity_(to_vec3<Real>(model.scene.simulation.gravity)) {
    set_numerics(model.numerics);
    if (model.ranks->several())
        agreed_ = kernels_.device.allocate_pinned(2 * sizeof(typename K::Clock));
    if (std::ranges::none_of(terms, &Term<Real>::transports)) return;
    using Vec4 = typename K::Vec4;
    transport_ = store.fields.template declare<Vec4>({.name = "shift", .saved_columns = 4});
    carried_ =
        store.fields.template declare<Vec4>({.name = "shift_acceleration", .saved_columns = 3});
}

template <class Real>
void Stages<Real>::set_numerics(const Numerics& numerics) {
    limits = {.fluid = {.ceiling = Real(numerics.viscous_step),
                        .length = Real(numerics.courant_length),
                        .signal = Real(numerics.fastest_sound),
                        .fall = Real(numerics.fall_length),
                        .elastic = Real(numerics.forced_step),
                        .travel = Real(never)},
              .solids = {.ceiling = Real(never),
                         .length = Real(never),
                         .signal = 1,
                         .fall = Real(numerics.fall_length),
                         .elastic = Real(numerics.solid.step),
                         .travel = Real(numerics.solid.travel)},
              .fixed = Real(model_.scene.simulation.time_step.value_or(0)),
              .substepped = Real(numerics.substeps.longest_step),
              .substep_share = Real(numerics.substeps.share)};
    speed_limit_ = Real(numerics.speed_limit);
}

template <class Real>
template <class Then>
void Stages<Real>::agree_on_clocks(Then then) {
    auto& [fluid, solids] = *static_cast<std::array<typename K::Clock, 2>*>(agreed_.get());
    clock.queue_download(fluid, 0);
    solid_clock.queue_download(solids, 0);
    kernels_.device.finish();
    store_.halo->agree(fluid, solids);
    then(fluid, solids);
    kernels_.device.queue_upload(clock.handle(), 0, &fluid, sizeof fluid);
    kernels_.device.queue_upload(solid_clock.handle(), 0, &solids, sizeof solids);
}

// On several ranks the host chooses, so that devices of different kinds cannot round the step
// apart.
template <class Real>
void Stages<Real>::choose_time_step() {
    if (!store_.halo) return kernels_.choose_time_step(1, limits, clock, solid_clock);
    agree_on_clocks([&](auto& fluid, auto& solids) {
        K::begin_whole_step(K::longest_whole_step(limits, fluid, solids), &fluid, &solids);
    });
}

// Where ranks divide the solids, each has seen the peaks of only its own part.
template <class Real>
void Stages<Real>::choose_substep() {
    if (!store_.halo || !store_.halo->divides_solids())
        return kernels_.choose_substep(1, limits, solid_clock);
    agree_on_clocks([&](auto& /*fluid*/, auto& solids) {
        solids = K::with_next_substep(K::longest_substep(limits, solids), solids);
    });
}

template <class Real>
void Stages<Real>::whole_step() {
    choose_time_step();
    kernels_.device.overlap([&] { drift_solids(); }, [&] { drift_fluid(); });
    for (Term<Real>* term : terms) term->drift(clock);
    // As an aside, the elastic forces would have the same priority as the search for contact.
    if (store_.capacity() == 0) {
        sort_and_begin_forces();
    } else {
        kernels_.device.overlap([&] { sort_and_begin_forces(); },
                                [&] { store_.migrate_and_sort(); });
    }
    find_fluid_forces_and_kick();
    end_solid_forces();
    kick_solids();
    find_transport();
}

template <class Real>
void Stages<Real>::begin_substeps() {
    choose_time_step();
    solids_.mean_motions.clear();
    for (Term<Real>* term : terms) term->begin_substeps();
}

template <class Real>
void Stages<Real>::substep() {
    choose_substep();
    drift_solids();
    begin_solid_forces();
    end_solid_forces();
    kick_solids();
}

template <class Real>
void Stages<Real>::end_substeps() {
    kernels_.end_substeps(1, clock, solid_clock);
    kernels_.average_motions(solids_.size(), clock, solids_.fluid_loads, solids_.mean_motions,
                             solids_.load_changes);
    drift_fluid();
    for (Term<Real>* term : terms) term->drift(clock);
    kernels_.device.overlap([&] { sort_layers(); }, [&] { store_.migrate_and_sort(); });
    find_fluid_forces_and_kick();
    kernels_.kick_by_change(light_launch(solids_.size()), gravity_, speed_limit_, clock,
                            solid_clock, solids_.tags, solids_.fluid_loads, solids_.load_changes,
                            solids_.forces.sums, solids_.motions);
    for (Term<Real>* term : terms) term->kick_by_change(clock, solid_clock);
    find_transport();
}

template <class Real>
std::optional<kernels::Coast<Real>> Stages<Real>::joined_coast() const {
    kernels::Coast<Real> joined{};
    joined.most_travel = Real(1e30);
    const auto joins = [&](Term<Real>* term) { return term->join_coasting(joined); };
    if (!solids_.in_patches || !std::ranges::all_of(terms, joins)) return std::nullopt;
    return joined;
}

template <class Real>
double Stages<Real>::room_to_coast() const {
    const auto joined = joined_coast();
    return joined ? double(joined->most_travel) : 0;
}

template <class Real>
void Stages<Real>::coast(std::uint32_t most_steps, double most_travel) {
    std::optional<kernels::Coast<Real>> joined = joined_coast();
    if (!joined || most_steps == 0) return;
    joined->grid = store_.whole_grid();
    joined->gravity = gravity_;
    joined->limits = limits;
    joined->speed_limit = speed_limit_;
    joined->bounded = int(model_.scene.simulation.domain.has_value());
    joined->point_count = std::uint32_t(solids_.size());
    joined->clock = clock.address();
    joined->solid_clock = solid_clock.address();
    joined->tags = solids_.tags.address();
    joined->homes = solids_.homes.address();
    joined->positions = solids_.positions.address();
    joined->motions = solids_.motions.address();
    joined->forces = solids_.forces.sums.address();
    joined->fluid_loads = solids_.in_substeps ? solids_.fluid_loads.address() : nullptr;
    joined->travels = solids_.mean_motions.address();
    joined->most_steps = most_steps;
    joined->most_travel = Real(most_travel);

    Launch launch(joined->patch_count);
    launch.resident_threads = kernels::Coast<Real>::threads;
    launch.resident_bytes = joined->patch_bytes;
    const Kernel<void(typename K::Work, kernels::Coast<Real>)> kernel(
        kernels_.device, kernels::program<kernels::Physics>(), "coast", kernels_.precision);
    kernel(launch, *joined);
    for (Term<Real>* term : terms) term->after_coasting();
}

template <class Real>
void Stages<Real>::find_forces() {
    sort_and_begin_forces();
    find_fluid_forces();
    end_solid_forces();
}

template <class Real>
void Stages<Real>::kick() {
    kick_fluid();
    kick_solids();
    find_transport();
}

template <class Real>
void Stages<Real>::drift_fluid() {
    const auto& now = store_.sorted;
    auto& next = store_.moved;
    FluidFields<Real>& fields = store_.fields;
    kernels_.kick_and_drift(store_.capacity(), store_.grid(), store_.slab(), gravity_, clock,
                            store_.starts, now.cells, now.positions, now.motions, now.tags,
                            store_.forces.sums, int(transport_.size() > 0), transport_, carried_,
                            next.cells, next.positions, next.motions, next.tags, fields.riders(),
                            fields.rider(0).values, fields.rider(1).values, fields.rider(0).stashed,
                            fields.rider(1).stashed);
}

template <class Real>
void Stages<Real>::drift_solids() {
    kernels_.drift_solids(solids_.size(), store_.whole_grid(), gravity_,
                          int(model_.scene.simulation.domain.has_value()), solid_clock,
                          solids_.tags, solids_.forces.sums, solids_.homes, solids_.positions,
                          solids_.motions);
    for (Term<Real>* term : terms) term->drift_solids(solid_clock);
}

template <class Real>
void Stages<Real>::sort_layers() {
    for (Term<Real>* term : terms) term->sort();
}

template <class Real>
void Stages<Real>::sort_and_begin_forces() {
    kernels_.device.overlap([&] { sort_layers(); }, [&] { begin_solid_forces(); });
}

template <class Real>
void Stages<Real>::begin_solid_forces() {
    kernels_.device.overlap(
        [&] {
            for (Term<Real>* term : terms) term->find_touches(solid_clock);
        },
        [&] {
            solids_.forces.sums.clear();
            for (Term<Real>* term : terms) term->begin_forces(solid_clock);
        });
    for (Term<Real>* term : terms) term->add_touches(solid_clock);
}

template <class Real>
void Stages<Real>::end_solid_forces() {
    kernels_.add_fluid_loads(solids_.fluid_loads.size(), int(solids_.in_substeps), solid_clock,
                             solids_.fluid_loads, solids_.motions, solids_.mean_motions,
                             solids_.forces.sums);
    for (Term<Real>* term : terms) term->end_forces(solid_clock);
    solids_.forces.settle(solid_clock, solids_.tags);
}

template <class Real>
void Stages<Real>::find_fluid_forces() {
    store_.forces.sums.clear();
    for (Term<Real>* term : terms) term->add_forces(clock);
}

template <class Real>
void Stages<Real>::find_fluid_forces_and_kick() {
    const auto busy = [](const Term<Real>* term) { return !term->idle(); };
    if (std::ranges::count_if(terms, busy) == 1 &&
        (*std::ranges::find_if(terms, busy))->set_forces_and_kick(clock))
        return;
    find_fluid_forces();
    kick_fluid();
}

template <class Real>
void Stages<Real>::kick_fluid() {
    kernels_.finish_kick(light_launch(store_.capacity()), store_.grid().cell_count, store_.slab(),
                         gravity_, speed_limit_, clock, store_.starts, store_.sorted.cells,
                         store_.sorted.tags, store_.forces.sums, store_.sorted.motions);
}

template <class Real>
void Stages<Real>::kick_solids() {
    kernels_.kick_solids(light_launch(solids_.size()), gravity_, speed_limit_, solid_clock,
                         solids_.tags, solids_.forces.sums, solids_.motions);
    for (Term<Real>* term : terms) term->kick(solid_clock);
}

template <class Real>
void Stages<Real>::find_transport() {
    for (Term<Real>* term : terms) {
        if (term->transports()) term->find_transport(clock, transport_, carried_);
    }
    kernels_.finish_carry(carried_.size(), store_.grid().cell_count, clock, store_.starts, carried_,
                          store_.sorted.motions);
}

template class Stages<float>;
template class Stages<double>;

}  // namespace springtide
