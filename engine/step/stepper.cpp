#include "engine/step/stepper.hpp"

#include <algorithm>
#include <bit>

#include "engine/model/defaults/sound_speed.hpp"
#include "engine/model/defaults/sound_speed_control.hpp"
#include "engine/step/saved_store.hpp"

namespace springtide {
namespace {

// The most steps between two looks at the clock, which only solids that coast reach. It is fixed,
// so results never depend on timing.
constexpr std::uint32_t longest_batch = 256;
static_assert(steps_between_checks <= longest_batch);

// And the substeps, unless one step has more. An impact raises their number for a whole batch.
constexpr std::uint64_t most_substeps_in_a_batch = 256;

// Fewer steps than this are not worth a launch and a look at the clock.
constexpr std::uint32_t shortest_coast = 6;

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

template <class Clock>
std::vector<float> peaks_of(const Clock& clock) {
    return {std::bit_cast<float>(clock.peak_speed), std::bit_cast<float>(clock.peak_acceleration),
            std::bit_cast<float>(clock.peak_stiffening)};
}

template <class Clock>
Clock clock_with(const std::vector<float>& peaks) {
    Clock clock{};
    clock.peak_speed = std::bit_cast<std::uint32_t>(peaks[0]);
    clock.peak_acceleration = std::bit_cast<std::uint32_t>(peaks[1]);
    clock.peak_stiffening = std::bit_cast<std::uint32_t>(peaks[2]);
    clock.substeps = 1;
    clock.fault = NO_FAULT;
    return clock;
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(const Model& model, ParticleStore<Real>& store,
                       std::vector<Term<Real>*> terms)
    : model_(model),
      store_(store),
      stages_(model, store, std::move(terms)),
      numerics_(model.numerics),
      solid_range_(solid_range_of(model)) {}

template <class Real>
void Stepper<Real>::start(Accumulate accumulate) {
    forget_recordings();
    set_sound_speed_gain(1);
    store_.solids.forces.use(accumulate, solid_range_);
    for (Term<Real>* term : stages_.terms) term->use(accumulate);
    status_ = {};
    seen_ = seen_by_solids_ = clock_with<typename K::Clock>({0, 0, 0});
    seen_by_solids_.lost_solids = std::uint32_t(
        store_.solids.size() + model_.fluid_count(model_.particles) - model_.particles.size());
    stages_.clock.upload({seen_});
    stages_.solid_clock.upload({seen_by_solids_});
    knows_fluid_loads_ = true;
    prepare(0, 0);
    stages_.find_forces();
    stages_.kick();
    read_clocks();
}

template <class Real>
void Stepper<Real>::set_sound_speed_gain(double gain) {
    if (gain == status_.sound_speed_gain) return;
    status_.sound_speed_gain = gain;
    numerics_ = numerics_at(model_, gain);
    stages_.set_numerics(numerics_);
    for (Term<Real>* term : stages_.terms) term->set_numerics(numerics_);
    forget_recordings();
}

template <class Real>
void Stepper<Real>::forget_recordings() {
    for (Recording& recording : recordings_) recording.queue = nullptr;
}

template <class Real>
bool Stepper<Real>::is_small() const {
    return store_.capacity() + store_.solids.size() <= store_.kernels.device.info().few_particles;
}

template <class Real>
void Stepper<Real>::queue(Stage stage) {
    Recording& recording = recordings_[stage];
    ComputeDevice& device = store_.kernels.device;
    const auto work = [this, &recording] {
        for (std::uint32_t k = 0; k < recording.times; ++k) (stages_.*recording.stage)();
    };
    // Ranks wait for each other within a step, so theirs cannot be recorded.
    if (device.profiling() || store_.halo) return work();
    if (!recording.queue) recording.queue = device.record(work, is_small());
    recording.queue();
}

// The device pauses between recordings, which counts only if a step is short. Recording many steps
// takes time too, so it waits until the run has shown that it is a long one.
template <class Real>
void Stepper<Real>::queue_whole_steps(std::uint32_t steps) {
    const bool joins = status_.steps >= longest_batch && is_small();
    for (const Stage stage : {eight_steps, two_steps, whole_step}) {
        const std::uint32_t times = recordings_[stage].times;
        for (; steps >= times && (joins || times == 1); steps -= times) queue(stage);
    }
}

template <class Real>
void Stepper<Real>::prepare(double time, double span, std::uint32_t substeps) {
    store_.solids.in_substeps = substeps > 1;
    for (Term<Real>* term : stages_.terms) {
        if (term->prepare(time, span, stages_.clock)) forget_recordings();
    }
}

// It leaves them room to go twice as fast as they do now.
template <class Real>
std::uint32_t Stepper<Real>::steps_to_coast() const {
    if (seen_by_solids_.peak_contact != 0) return 0;
    const double step = model_.scene.simulation.time_step.value_or(
        double(K::longest_step_of(stages_.limits.solids, seen_by_solids_)));
    const std::vector<float> peaks = peaks_of(seen_by_solids_);
    const double travel = std::max((double(peaks[0]) + double(peaks[1]) * step) * step, 1e-30);
    const double steps = stages_.room_to_coast() / (2 * travel);
    return steps >= shortest_coast ? std::uint32_t(std::min(steps, 1e9)) : 0;
}

template <class Real>
void Stepper<Real>::plan_batch(double time) {
    const auto& limits = stages_.limits;
    const auto remaining = Real(time - status_.time);
    seen_.substeps = 1;
    const bool short_first = status_.steps == 0 && !numerics_.borrowing.bodies.empty();
    if (short_first) {
        seen_.peak_contact =
            std::bit_cast<std::uint32_t>(float(1 / numerics_.borrowing.first_step));
        stages_.clock.upload({seen_});
    }
    if (knows_fluid_loads_ && limits.fixed == 0) {
        seen_.substeps = numerics_.substeps_for(
            double(K::longest_fluid_step(limits, seen_, seen_by_solids_)),
            double(K::longest_step_of(limits.solids, seen_by_solids_)), double(remaining));
    }
    const auto needed =
        double(K::steps_to_cover(K::longest_whole_step(limits, seen_, seen_by_solids_), remaining));
    const double longest =
        model_.scene.simulation.time_step.value_or(numerics_.step_with(seen_.substeps));
    const std::uint64_t until_check = steps_between_checks - status_.steps % steps_between_checks;
    std::uint64_t most =
        short_first
            ? 1
            : std::clamp<std::uint64_t>(most_substeps_in_a_batch / seen_.substeps, 1, until_check);
    const std::uint32_t clear = steps_to_coast();
    const bool dry = model_.scene.fluids.empty();
    const bool coasts =
        dry ? clear > 0 && needed >= shortest_coast : seen_.substeps > 1 && seen_.substeps <= clear;
    if (coasts && dry) most = std::min(clear, longest_batch);
    seen_.steps = 0;
    seen_.planned = std::uint32_t(std::min(needed, double(most)));
    batch_ = {status_.time, std::min(time - status_.time, seen_.planned * longest), time, coasts};
    prepare(batch_.start, batch_.span, seen_.substeps);
    store_.kernels.aim_clock(1, remaining, seen_.planned, seen_.substeps, stages_.clock);
}

// An ordinary step follows each coast, and looks for contact again.
template <class Real>
void Stepper<Real>::queue_steps(std::uint32_t steps) {
    const double room = batch_.coasts ? stages_.room_to_coast() : 0;
    const std::uint32_t substeps = seen_.substeps;
    if (substeps == 1 && room > 0) {
        const std::uint32_t coasted = std::min(steps, seen_.planned - 1);
        stages_.coast(coasted, room / (seen_.steps + seen_.planned));
        steps -= coasted;
    }
    if (substeps == 1) return queue_whole_steps(steps);
    for (std::uint32_t k = 0; k < steps; ++k) {
        queue(begin_substeps);
        const std::uint32_t coasted = room > 0 ? substeps - 1 : 0;
        stages_.coast(coasted, room / substeps);
        for (std::uint32_t taken = coasted; taken < substeps; ++taken) queue(substep);
        queue(end_substeps);
    }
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
    queue_steps(std::uint32_t(std::min<std::uint64_t>(seen_.planned, most_steps)));
    knows_fluid_loads_ = true;
    read_clocks();
    // A step too short to move the clock would be taken for ever.
    if (!status_.fault && seen_.remaining > 0 &&
        !(status_.time + double(seen_.elapsed) > status_.time))
        status_.fault = Fault{Fault::Kind::not_finite, hardest_pushed(store_)};
    status_.steps += seen_.steps;
    status_.time =
        seen_.remaining <= 0 ? time : std::min(time, status_.time + double(seen_.elapsed));
}

template <class Real>
void Stepper<Real>::read_clocks() {
    // These share one wait for the device.
    Reading& reading = *static_cast<Reading*>(reading_.get());
    reading = {seen_, seen_by_solids_, 0};
    stages_.clock.queue_download(reading.clock, 0);
    if (store_.solids.size() > 0) stages_.solid_clock.queue_download(reading.solid_clock, 0);
    if (store_.capacity() > 0)
        store_.starts.queue_download(reading.fluid_count, store_.grid().cell_count);
    store_.kernels.device.finish();
    if (store_.halo) store_.halo->agree(reading.clock, reading.solid_clock);
    seen_ = reading.clock;
    seen_by_solids_ = reading.solid_clock;
    status_.time_step = double(seen_.time_step);
    status_.substeps = seen_.substeps;
    status_.particles = reading.fluid_count + store_.solids.size() - seen_by_solids_.lost_solids;
    for (Term<Real>* term : stages_.terms) term->report(status_);
    if (store_.halo) add_up_counts();
    const std::uint32_t fault = std::min(seen_.fault, seen_by_solids_.fault);
    if (fault == NO_FAULT) return;
    static_assert(unsigned(Fault::Kind::speed) == FAULT_SPEED &&
                  unsigned(Fault::Kind::deformed) == FAULT_DEFORMED &&
                  unsigned(Fault::Kind::overflow) == FAULT_OVERFLOW);
    status_.fault = Fault{Fault::Kind(fault % FAULT_KINDS), fault / FAULT_KINDS};
    if (seen_by_solids_.unheld != 0)
        status_.fault = Fault{Fault::Kind::unheld, seen_by_solids_.unheld - 1};
}

// Every rank counts all that is let in, and its own part of what is let out.
template <class Real>
void Stepper<Real>::add_up_counts() {
    const auto all = model_.ranks->gather(
        std::array<std::size_t, 3>{store_.halo->owned(), status_.let_out, status_.let_in});
    status_.particles =
        store_.solids.size() - store_.solids.lost_on_all.value_or(seen_by_solids_.lost_solids);
    status_.let_out = 0;
    status_.let_in = all[0][2];
    for (const auto& [owned, let_out, let_in] : all) {
        status_.particles += owned;
        status_.let_out += let_out;
    }
}

template <class Real>
void Stepper<Real>::copy_solids_from_leader() {
    SavedState state;
    const auto for_terms_of_solids = [&](const auto& visit) {
        for (Term<Real>* term : stages_.terms) {
            if (term->idle()) visit(*term);
        }
    };
    if (model_.ranks->leads()) {
        save_status(status_, state);
        SavedStore<Real>::save_solids(store_, state);
    }
    for_terms_of_solids([&](const Term<Real>& term) { term.save(state); });
    broadcast_arrays(*model_.ranks, state);
    if (model_.ranks->leads()) return;
    SavedStore<Real>::restore_solids(model_, store_, state);
    for_terms_of_solids([&](Term<Real>& term) { term.restore(state); });
}

template <class Real>
void Stepper<Real>::save(SavedState& state) const {
    save_status(status_, state);
    state.put("clock/peaks", peaks_of(seen_by_solids_));
    state.put("clock/fluid_peaks", peaks_of(seen_));
    state.put_one("clock/contact_rate", std::bit_cast<float>(seen_by_solids_.peak_contact));
    if (seen_.planned > 0) {
        state.put("clock/batch_times", std::vector{batch_.start, batch_.span, batch_.aim,
                                                   double(seen_.remaining), double(seen_.elapsed)});
        state.put("clock/batch_steps", std::vector{seen_.steps, seen_.planned});
        state.put_one("clock/batch_substeps", seen_.substeps);
        if (batch_.coasts) state.put_one("clock/batch_coasts", 1U);
    }
    SavedStore<Real>::save(store_, state);
    if (knows_fluid_loads_ && store_.solids.fluid_loads.size() > 0)
        put_rows(state, "solids/fluid_load", store_.solids.fluid_loads.download(), 3);
    for (const Term<Real>* term : stages_.terms) term->save(state);
}

// Where a state has one set of peaks, those bound both the fluid's and the solids'.
template <class Real>
void Stepper<Real>::restore_clocks(const SavedState& state) {
    using Clock = typename K::Clock;
    const bool both = state.has("clock/fluid_peaks");
    seen_ = clock_with<Clock>(state.get<float>(both ? "clock/fluid_peaks" : "clock/peaks", 3));
    seen_by_solids_ = clock_with<Clock>(state.get<float>("clock/peaks", 3));
    if (store_.solids.size() == 0) seen_by_solids_ = clock_with<Clock>({0, 0, 0});
    seen_.time_step = seen_by_solids_.time_step = Real(status_.time_step);
    if (state.has("clock/contact_rate"))
        seen_by_solids_.peak_contact =
            std::bit_cast<std::uint32_t>(state.get_one<float>("clock/contact_rate"));
    if (!state.has("clock/batch_times")) return;
    const auto times = state.get<double>("clock/batch_times", 5);
    const auto steps = state.get_indices("clock/batch_steps", longest_batch, 2);
    batch_ = {times[0], times[1], times[2], state.has("clock/batch_coasts")};
    seen_.remaining = Real(times[3]);
    seen_.elapsed = Real(times[4]);
    seen_.steps = steps[0];
    seen_.planned = steps[1];
    if (state.has("clock/batch_substeps") && stages_.limits.fixed == 0) {
        seen_.substeps = std::clamp(state.get_one<std::uint32_t>("clock/batch_substeps"), 1U,
                                    numerics_.substeps.most);
    }
    prepare(batch_.start, batch_.span, seen_.substeps);
}

template <class Real>
void Stepper<Real>::restore(const SavedState& state) {
    forget_recordings();
    set_sound_speed_gain(saved_status(state).sound_speed_gain);
    status_ = saved_status(state);
    const SavedStore<Real> saved(model_, store_, state);
    auto& loads = store_.solids.fluid_loads;
    knows_fluid_loads_ = state.has("solids/fluid_load");
    if (knows_fluid_loads_)
        loads.upload(get_rows<typename K::Vec4>(state, "solids/fluid_load", loads.size(), 3));

    restore_clocks(state);
    seen_by_solids_.lost_solids = saved.lost_solids();
    stages_.clock.upload({seen_});
    stages_.solid_clock.upload({seen_by_solids_});
    for (Term<Real>* term : stages_.terms) term->restore(state);
    if (state.has("clock/edited")) {
        // A step that lasts no time finds the forces and the peaks again.
        prepare(status_.time, 0);
        store_.kernels.aim_clock(1, Real(0), 1U, 1U, stages_.clock);
        stages_.whole_step();
    }
    read_clocks();
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace springtide
