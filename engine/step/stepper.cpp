#include "engine/step/stepper.hpp"

#include <algorithm>

#include "engine/compute/stopwatch.hpp"

namespace springtide {
namespace {

// Steps queued between two looks at the clock. It is fixed, so results never depend on timing.
constexpr std::uint64_t longest_batch = 32;

template <class Real>
typename kernels::Source<Real>::StepLimits limits_of(const Model& model) {
    const Numerics& numerics = model.numerics;
    return {.fixed = Real(model.scene.simulation.time_step.value_or(0)),
            .ceiling = Real(numerics.viscous_step),
            .length = Real(numerics.courant_length),
            .signal = Real(numerics.fastest_sound),
            .fall = Real(numerics.fall_length),
            .elastic = Real(1e30),
            .travel = Real(1e30),
            .speed_limit = Real(numerics.speed_limit)};
}

template <class Real>
bool any_transports(const std::vector<Term<Real>*>& terms) {
    return std::any_of(terms.begin(), terms.end(),
                       [](const auto* term) { return term->transports(); });
}

}  // namespace

template <class Real>
Stepper<Real>::Stepper(const Model& model, ParticleStore<Real>& store,
                       std::vector<Term<Real>*> terms, std::optional<Accumulate> accumulate)
    : store_(store),
      terms_(std::move(terms)),
      gravity_(to_vec3<Real>(model.scene.simulation.gravity)),
      limits_(limits_of<Real>(model)),
      clock_(store.kernels.device, 1),
      transport_(store.kernels.device, any_transports(terms_) ? store.capacity() : 0) {
    // With a time step of zero, finding the forces leaves the state as it is.
    seen_.fault = NO_FAULT;
    clock_.upload({seen_});
    use(accumulate ? *accumulate : fastest_strategy());
    find_forces();
    finish_kick();
    read_clock();
    recorded_step_ = store.kernels.device.record([this] { step(); });
}

template <class Real>
void Stepper<Real>::use(Accumulate accumulate) {
    accumulate_ = accumulate;
    for (Term<Real>* term : terms_) term->use(accumulate);
}

template <class Real>
void Stepper<Real>::step() {
    store_.kernels.choose_time_step(1, limits_, clock_);
    kick_and_drift();
    store_.sort();
    find_forces();
    finish_kick();
}

template <class Real>
void Stepper<Real>::kick_and_drift() {
    const auto& now = store_.sorted;
    auto& next = store_.moved;
    store_.kernels.kick_and_drift(store_.capacity(), store_.grid(), gravity_, clock_, store_.starts,
                                  now.cells, now.positions, now.motions, now.tags,
                                  store_.forces.sums, int(transport_.size() > 0), transport_,
                                  next.cells, next.positions, next.motions, next.tags);
}

template <class Real>
void Stepper<Real>::find_forces() {
    store_.forces.sums.clear();
    for (Term<Real>* term : terms_) term->add_forces(clock_);
}

template <class Real>
void Stepper<Real>::finish_kick() {
    const Launch launch(store_.capacity(), store_.capacity() > 500'000 ? 8 : 1);
    store_.kernels.finish_kick(launch, store_.grid().cell_count, gravity_, limits_.speed_limit,
                               clock_, store_.starts, store_.sorted.tags, store_.forces.sums,
                               store_.sorted.motions);
    for (Term<Real>* term : terms_) {
        if (term->transports()) term->find_transport(clock_, transport_);
    }
}

template <class Real>
Accumulate Stepper<Real>::fastest_strategy() {
    Device& device = store_.kernels.device;
    const auto seconds_for_forces = [&] {
        device.finish();
        const Stopwatch stopwatch;
        find_forces();
        device.finish();
        return stopwatch.seconds();
    };
    Accumulate fastest = Accumulate::gather;
    double to_beat = std::numeric_limits<double>::infinity();
    for (const Accumulate candidate : strategies_of(device.info(), Kernels<Real>::precision)) {
        use(candidate);
        // The first try may include loading the kernels. A slow scene is not tried a third time.
        double seconds = std::min(seconds_for_forces(), seconds_for_forces());
        for (int more = 0; more < 3 && seconds < 0.01; ++more)
            seconds = std::min(seconds, seconds_for_forces());
        if (seconds >= to_beat) continue;
        fastest = candidate;
        to_beat = 0.9 * seconds;  // Gather comes first and is repeatable, so it keeps a near tie.
    }
    return fastest;
}

template <class Real>
void Stepper<Real>::advance(double time, std::uint64_t most_steps) {
    if (status_.fault || time <= status_.time || most_steps == 0) return;
    const auto remaining = Real(time - status_.time);
    const auto needed = double(K::steps_to_cover(limits_, seen_, remaining));
    const auto steps = std::uint32_t(std::min(needed, double(std::min(most_steps, longest_batch))));

    store_.kernels.aim_clock(1, remaining, steps, clock_);
    for (std::uint32_t k = 0; k < steps; ++k) {
        if (store_.kernels.device.profiling()) {
            step();
        } else {
            recorded_step_();
        }
    }
    read_clock();
    status_.steps += seen_.steps;
    status_.time =
        seen_.remaining <= 0 ? time : std::min(time, status_.time + double(seen_.elapsed));
}

template <class Real>
void Stepper<Real>::read_clock() {
    seen_ = clock_.at(0);
    status_.time_step = double(seen_.time_step);
    status_.particles = store_.count();
    if (seen_.fault == NO_FAULT) return;
    static_assert(unsigned(Fault::Kind::speed) == FAULT_SPEED &&
                  unsigned(Fault::Kind::density) == FAULT_DEFORMED);
    status_.fault = Fault{Fault::Kind(seen_.fault % FAULT_KINDS), seen_.fault / FAULT_KINDS};
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace springtide
