// Where both kinds of contact leave their loads. As a term, it comes after them and sums those.
#pragma once

#include "solvers/contact/search_share.hpp"
#include "solvers/rigid/rigid_term.hpp"

namespace springtide {

template <class Real>
class ContactLoads final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    ContactLoads(ParticleStore<Real>& store, RigidTerm<Real>& rigid, const Ranks& searchers)
        : store_(store), rigid_(rigid), share(searchers) {
        heads.clear();
    }

    // Makes room for so many more loads, and gives the index of the first.
    std::uint32_t reserve(std::size_t count) {
        const auto first = std::uint32_t(loads.size());
        loads = {store_.kernels.device, first + count};
        return first;
    }

    [[nodiscard]] bool idle() const override { return true; }
    bool join_coasting(kernels::Coast<Real>& /*coast*/) override { return true; }
    void add_touches(Buffer<typename K::Clock>& clock) override {
        SolidPoints<Real>& solids = store_.solids;
        store_.kernels.gather_loads(light_launch(solids.size()), int(rigid_.touches().size() > 0),
                                    clock, loads, solids.motions, heads, solids.forces.sums,
                                    rigid_.touches());
    }

    // The force that one kind of contact puts on each point that moves by itself, as things stand.
    std::vector<typename K::Vec4> forces_of(Term<Real>& contact) {
        ComputeDevice& device = store_.kernels.device;
        Buffer<typename K::Clock> stopped(device, 1);
        Buffer<typename K::Vec4> forces(device, heads.size());
        stopped.clear();
        forces.clear();
        contact.find_touches(stopped);
        store_.kernels.gather_loads(forces.size(), 0, stopped, loads, store_.solids.motions, heads,
                                    forces, rigid_.touches());
        return forces.download();
    }

  private:
    ParticleStore<Real>& store_;
    RigidTerm<Real>& rigid_;

  public:
    const SearchShare share;
    Buffer<typename K::Load> loads{store_.kernels.device, 0};
    Buffer<std::uint32_t> heads{store_.kernels.device, store_.solids.size()};
};

}  // namespace springtide
