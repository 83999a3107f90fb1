#include "engine/step/stepper.hpp"

#include <algorithm>
#include <bit>

#include "engine/model/sound_speed.hpp"
#include "engine/model/sound_speed_control.hpp"
#include "engine/step/saved_store.hpp"

namespace springtide {
namespace {

// Steps queued between two looks at the clock. It is fixed, so results never depend on timing.
constexpr std::uint64_t longest_batch = 32;
static_assert(steps_between_checks <= longest_batch);

template <class Real>
typename kernels::Source<Real>::StepLimits limits_of(const Model& model, const Numerics& numerics) {
    return {.fixed = Real(model.scene.simulation.time_step.value_or(0)),
            .ceiling = Real(numerics.viscous_step),
            .length = Real(numerics.courant_length),
            .signal = Real(numerics.fastest_sound),
            .fall = Real(numerics.fall_length),
            .elastic = Real(numerics.solid.step),
            .travel = Real(numerics.solid.travel),
            .speed_limit = Real(numerics.speed_limit)};
}

// A term may be the sum of a row of 32 springs, and the bound allows for that.
SumRange solid_range_of(const Model& model) {
    const std::vector<std::uint32_t> degrees =
        model.structure->springs.degrees(model.structure->size());
    const std::size_t most =
        degrees.empty() ? 0 : *std::max_element(degrees.begin(), degrees.end());
    return {.force = model.numerics.solid.largest_force, .rate = 0, .terms = 200 + most / 16};
}

// The id of the particle with the largest acceleration.
template <class Real>
std::uint32_t hardest_pushed(const ParticleStore<Real>& store) {
    std::uint32_t id = 0;
    double most = -1;
    const auto search = [&](const auto& forces, const auto& tags) {
        for (std::size_t i = 0; i < tags.size(); ++i) {
            const double acceleration =
                Vector(forces[i].x, forces[i].y, forces[i].z).norm() / tags[i].mass;
            if (acceleration > most) std::tie(most, id) = std::pair(acceleration, tags[i].id);
        }
    };
    search(store.forces.sums.download(store.count()), store.sorted.tags.download(store.count()));
    search(store.solids.forces.sums.download(), store.solids.tags.download());
    return id;
}

template <class Real>
bool any_transports(const std::vector<Term<Real>*>& terms) {
    return std::any_of(terms.begin(), terms.end(),
                       [](const auto* term) { return term->transports(); });
}

Launch kick_launch(std::size_t count) { return {count, count > 500'000 ? 8U : 1U}; }

}  // namespace

template <class Real>
Stepper<Real>::Stepper(const Model& model, ParticleStore<Real>& store,
                       std::vector<Term<Real>*> terms)
    : model_(model),
      store_(store),
      terms_(std::move(terms)),
      gravity_(to_vec3<Real>(model.scene.simulation.gravity)),
      numerics_(model.numerics),
      limits_(limits_of<Real>(model, numerics_)),
      clock_(store.kernels.device, 1),
      solid_range_(solid_range_of(model)) {
    if (!any_transports(terms_)) return;
    using Vec4 = typename K::Vec4;
    transport_ = store.fields.template declare<Vec4>({.name = "shift", .saved_columns = 4});
    carried_ =
        store.fields.template declare<Vec4>({.name = "shift_acceleration", .saved_columns = 3});
}

template <class Real>
void Stepper<Real>::start(Accumulate accumulate) {
    recorded_step_ = recorded_forces_ = nullptr;
    set_sound_speed_gain(1);
    store_.solids.forces.use(accumulate, solid_range_);
    for (Term<Real>* term : terms_) term->use(accumulate);
    status_ = {};
    seen_ = {};
    seen_.fault = NO_FAULT;
    seen_.lost_solids = std::uint32_t(store_.solids.size() + model_.fluid_count(model_.particles) -
                                      model_.particles.size());
    clock_.upload({seen_});
    prepare(0, 0);
    begin_forces();
    find_forces();
    kick_fluid();
    finish_step();
    read_clock();
}

template <class Real>
void Stepper<Real>::set_sound_speed_gain(double gain) {
    if (gain == status_.sound_speed_gain) return;
    status_.sound_speed_gain = gain;
    numerics_ = numerics_at(model_, gain);
    limits_ = limits_of<Real>(model_, numerics_);
    for (Term<Real>* term : terms_) term->set_numerics(numerics_);
    recorded_step_ = recorded_forces_ = nullptr;
}

template <class Real>
void Stepper<Real>::prepare(double time, double span) {
    for (Term<Real>* term : terms_) {
        if (term->prepare(time, span, clock_)) recorded_step_ = recorded_forces_ = nullptr;
    }
}

template <class Real>
void Stepper<Real>::step() {
    store_.kernels.choose_time_step(1, limits_, clock_);
    store_.kernels.device.overlap([&] { drift_solids(); }, [&] { drift_fluid(); });
    for (Term<Real>* term : terms_) term->drift(clock_);
    store_.kernels.device.overlap([&] { begin_forces(); }, [&] { store_.sort(); });
    if (!finish_alone()) {
        find_forces();
        kick_fluid();
    }
    finish_step();
}

template <class Real>
bool Stepper<Real>::finish_alone() {
    const auto busy = [](const Term<Real>* term) { return !term->idle(); };
    if (std::ranges::count_if(terms_, busy) != 1 ||
        !(*std::ranges::find_if(terms_, busy))->set_forces_and_kick(clock_))
        return false;
    store_.solids.forces.settle(clock_, store_.solids.tags);
    return true;
}

template <class Real>
void Stepper<Real>::drift_fluid() {
    const auto& now = store_.sorted;
    auto& next = store_.moved;
    store_.kernels.kick_and_drift(store_.capacity(), store_.grid(), gravity_, clock_, store_.starts,
                                  now.cells, now.positions, now.motions, now.tags,
                                  store_.forces.sums, int(transport_.size() > 0), transport_,
                                  carried_, next.cells, next.positions, next.motions, next.tags);
}

template <class Real>
void Stepper<Real>::drift_solids() {
    SolidPoints<Real>& solids = store_.solids;
    store_.kernels.drift_solids(
        solids.size(), store_.grid(), gravity_, int(model_.scene.simulation.domain.has_value()),
        clock_, solids.tags, solids.forces.sums, solids.homes, solids.positions, solids.motions);
    for (Term<Real>* term : terms_) term->drift_solids(clock_);
}

template <class Real>
void Stepper<Real>::begin_forces() {
    store_.kernels.device.overlap(
        [&] {
            for (Term<Real>* term : terms_) term->sort();
        },
        [&] {
            store_.solids.forces.sums.clear();
            for (Term<Real>* term : terms_) term->begin_forces(clock_);
        });
}

template <class Real>
void Stepper<Real>::find_forces() {
    store_.forces.sums.clear();
    for (Term<Real>* term : terms_) term->add_forces(clock_);
    store_.solids.forces.settle(clock_, store_.solids.tags);
}

template <class Real>
void Stepper<Real>::repeat_forces() {
    const auto all_forces = [this] {
        begin_forces();
        find_forces();
    };
    if (store_.kernels.device.profiling()) return all_forces();
    if (!recorded_forces_) recorded_forces_ = store_.kernels.device.record(all_forces);
    recorded_forces_();
}

template <class Real>
void Stepper<Real>::kick_fluid() {
    store_.kernels.finish_kick(kick_launch(store_.capacity()), store_.grid().cell_count, gravity_,
                               limits_.speed_limit, clock_, store_.starts, store_.sorted.tags,
                               store_.forces.sums, store_.sorted.motions);
}

template <class Real>
void Stepper<Real>::finish_step() {
    SolidPoints<Real>& solids = store_.solids;
    store_.kernels.kick_solids(kick_launch(solids.size()), gravity_, limits_.speed_limit, clock_,
                               solids.tags, solids.forces.sums, solids.motions);
    for (Term<Real>* term : terms_) term->kick(clock_);
    for (Term<Real>* term : terms_) {
        if (term->transports()) term->find_transport(clock_, transport_, carried_);
    }
    store_.kernels.finish_carry(carried_.size(), store_.grid().cell_count, clock_, store_.starts,
                                carried_, store_.sorted.motions);
}

template <class Real>
void Stepper<Real>::plan_batch(double time) {
    const auto remaining = Real(time - status_.time);
    const auto needed = double(K::steps_to_cover(limits_, seen_, remaining));
    const double longest = model_.scene.simulation.time_step.value_or(numerics_.step_at_rest());
    const std::uint64_t until_check = steps_between_checks - status_.steps % steps_between_checks;
    seen_.planned = std::uint32_t(std::min(needed, double(until_check)));
    batch_ = {status_.time, std::min(time - status_.time, seen_.planned * longest), time};
    prepare(batch_.start, batch_.span);
    store_.kernels.aim_clock(1, remaining, seen_.planned, clock_);
}

template <class Real>
void Stepper<Real>::advance(double time, std::uint64_t most_steps) {
    if (status_.fault || time <= status_.time || most_steps == 0) return;
    if (seen_.planned == 0 || time != batch_.aim) {
        plan_batch(time);
    } else {
        // The clock counts from the start of the batch.
        status_.time = batch_.start;
        status_.steps -= seen_.steps;
    }
    if (!recorded_step_) recorded_step_ = store_.kernels.device.record([this] { step(); });
    const std::uint64_t steps = std::min<std::uint64_t>(seen_.planned, most_steps);
    for (std::uint64_t k = 0; k < steps; ++k) {
        if (store_.kernels.device.profiling()) {
            step();
        } else {
            recorded_step_();
        }
    }
    read_clock();
    // A step too short to move the clock would be taken for ever.
    if (!status_.fault && seen_.remaining > 0 &&
        !(status_.time + double(seen_.elapsed) > status_.time))
        status_.fault = Fault{Fault::Kind::not_finite, hardest_pushed(store_)};
    status_.steps += seen_.steps;
    status_.time =
        seen_.remaining <= 0 ? time : std::min(time, status_.time + double(seen_.elapsed));
}

template <class Real>
void Stepper<Real>::read_clock() {
    seen_ = clock_.at(0);
    status_.time_step = double(seen_.time_step);
    status_.particles = store_.count() + store_.solids.size() - seen_.lost_solids;
    for (Term<Real>* term : terms_) term->report(status_);
    if (seen_.fault == NO_FAULT) return;
    static_assert(unsigned(Fault::Kind::speed) == FAULT_SPEED &&
                  unsigned(Fault::Kind::deformed) == FAULT_DEFORMED &&
                  unsigned(Fault::Kind::overflow) == FAULT_OVERFLOW);
    status_.fault = Fault{Fault::Kind(seen_.fault % FAULT_KINDS), seen_.fault / FAULT_KINDS};
    if (seen_.unheld != 0) status_.fault = Fault{Fault::Kind::unheld, seen_.unheld - 1};
}

template <class Real>
void Stepper<Real>::save(SavedState& state) const {
    save_status(status_, state);
    state.put("clock/peaks", std::vector{std::bit_cast<float>(seen_.peak_speed),
                                         std::bit_cast<float>(seen_.peak_acceleration),
                                         std::bit_cast<float>(seen_.peak_stiffening)});
    state.put_one("clock/contact_rate", std::bit_cast<float>(seen_.peak_contact));
    if (seen_.planned > 0) {
        state.put("clock/batch_times", std::vector{batch_.start, batch_.span, batch_.aim,
                                                   double(seen_.remaining), double(seen_.elapsed)});
        state.put("clock/batch_steps", std::vector{seen_.steps, seen_.planned});
    }
    SavedStore<Real>::save(store_, state);
    for (const Term<Real>* term : terms_) term->save(state);
}

template <class Real>
void Stepper<Real>::restore(const SavedState& state) {
    recorded_step_ = recorded_forces_ = nullptr;
    set_sound_speed_gain(saved_status(state).sound_speed_gain);
    status_ = saved_status(state);
    const SavedStore<Real> saved(model_, store_, state);

    const auto peaks = state.get<float>("clock/peaks", 3);
    seen_ = {};
    seen_.time_step = Real(status_.time_step);
    seen_.peak_speed = std::bit_cast<std::uint32_t>(peaks[0]);
    seen_.peak_acceleration = std::bit_cast<std::uint32_t>(peaks[1]);
    seen_.peak_stiffening = std::bit_cast<std::uint32_t>(peaks[2]);
    if (state.has("clock/contact_rate"))
        seen_.peak_contact =
            std::bit_cast<std::uint32_t>(state.get_one<float>("clock/contact_rate"));
    seen_.lost_solids = saved.lost_solids();
    seen_.fault = NO_FAULT;
    if (state.has("clock/batch_times")) {
        const auto times = state.get<double>("clock/batch_times", 5);
        const auto steps = state.get_indices("clock/batch_steps", longest_batch, 2);
        batch_ = {times[0], times[1], times[2]};
        seen_.remaining = Real(times[3]);
        seen_.elapsed = Real(times[4]);
        seen_.steps = steps[0];
        seen_.planned = steps[1];
        prepare(batch_.start, batch_.span);
    }
    clock_.upload({seen_});
    for (Term<Real>* term : terms_) term->restore(state);
    if (state.has("clock/edited")) {
        // A step that lasts no time finds the forces and the peaks again.
        prepare(status_.time, 0);
        store_.kernels.aim_clock(1, Real(0), 1U, clock_);
        step();
    }
    read_clock();
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace springtide
