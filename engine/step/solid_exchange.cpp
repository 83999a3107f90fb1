#include "engine/step/solid_exchange.hpp"

#include <utility>

namespace springtide {

template <class Real>
SolidExchange<Real>::SolidExchange(const Model& model, const SolidShare& share,
                                   ParticleStore<Real>& store)
    : model_(model), share_(share), store_(store) {
    Routes owned(ranks_.count());
    for (std::uint32_t point = 0; point < solids_.size(); ++point)
        owned[share.owners[point]].push_back(point);
    std::tie(all_own_, all_others_) = Lists::between_all(device_, std::move(owned), ranks_.rank());
}

template <class Real>
void SolidExchange<Real>::gather_points() {
    if (std::exchange(gathered_, true)) return;
    const auto gather = [&](const auto& values) {
        store_.halo->exchange_points(Cargo().add(values), *all_own_, *all_others_);
    };
    gather(solids_.homes);
    gather(solids_.positions);
    gather(solids_.motions);
    gather(solids_.forces.sums);
    std::ranges::for_each(kept_, gather);
}

// With no motion, a point is as if it were pinned.
template <class Real>
void SolidExchange<Real>::leave_far_points() {
    if (std::exchange(gathered_, false)) store_.halo->clear_points(solids_.motions, left_);
}

template <class Real>
void SolidExchange<Real>::use(Accumulate /*accumulate*/) {
    restore({});
    leave_far_points();
}

template <class Real>
void SolidExchange<Real>::restore(const SavedState& /*state*/) {
    gathered_ = true;
    losses_seen_.reset();
}

template <class Real>
void SolidExchange<Real>::begin_forces(Clock& clock) {
    clock_ = &clock;
    solids_.forces.settle(clock, solids_.tags);
    store_.halo->exchange_points(Cargo().add(solids_.forces.sums), sent_, received_);
}

// A rank's clock counts the losses among the points that it moves. That says when to count anew.
template <class Real>
void SolidExchange<Real>::report(SolverStatus& /*status*/) {
    if (!model_.scene.simulation.domain) return;
    const std::uint32_t losses = ranks_.most(clock_->at(0).lost_solids);
    if (std::exchange(losses_seen_, losses) == losses) return;
    std::uint32_t lost = 0;
    for (std::size_t point = 0; const auto& position : solids_.positions.download())
        lost += std::uint32_t(owner_of(point++) == ranks_.rank() && position.w == 0);
    solids_.lost_on_all = ranks_.sum(lost);
}

template <class Real>
std::vector<std::uint32_t> SolidExchange<Real>::all_broken(std::vector<std::uint32_t> own) const {
    for (std::uint32_t& spring : own) spring = share_.model.structure->springs.places[spring];
    std::vector<std::uint32_t> all = ranks_.join(own);
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

// The terms before it have saved what this rank knows.
template <class Real>
void SolidExchange<Real>::save(SavedState& state) const {
    const std::string springs = "solids/broken_springs";
    const std::string stiffening = "clock/held_stiffening";
    if (!model_.structure->springs.list.empty())
        state.put(springs, all_broken(state.has(springs) ? state.get<std::uint32_t>(springs)
                                                         : std::vector<std::uint32_t>()));
    if (!model_.structure->tetrahedra.empty())
        state.put_one(stiffening,
                      ranks_.most(state.has(stiffening) ? state.get_one<float>(stiffening) : 0));
}

template class SolidExchange<float>;
template class SolidExchange<double>;

}  // namespace springtide
