// Gives every rank the loads that all of them have found: see search_share.hpp. As a term, it comes
// straight after those that search for contact.
#pragma once

#include "solvers/contact/contact_loads.hpp"

namespace springtide {

template <class Real>
class LoadExchange final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    LoadExchange(ParticleStore<Real>& store, ContactLoads<Real>& loads)
        : store_(store), loads_(loads) {}

    [[nodiscard]] bool idle() const override { return true; }

    // A point has at most one load from each rank, and sums them in order of rank.
    void find_touches(Buffer<typename K::Clock>& /*clock*/) override {
        count_.clear();
        store_.kernels.collect_loads(light_launch(sums_.size()), loads_.loads, loads_.heads, count_,
                                     sums_);
        const std::vector<typename K::Load> all = store_.halo->join(sums_.download(count_.at(0)));
        if (all.size() > loads_.loads.size()) loads_.reserve(all.size());
        loads_.loads.upload(all);
        store_.kernels.repost_loads(all.size(), loads_.loads, loads_.heads);
    }

  private:
    ParticleStore<Real>& store_;
    ContactLoads<Real>& loads_;
    Buffer<std::uint32_t> count_{store_.kernels.device, 1};
    Buffer<typename K::Load> sums_{store_.kernels.device, store_.solids.size()};
};

}  // namespace springtide
