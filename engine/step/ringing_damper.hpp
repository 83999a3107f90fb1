// Damps the vibrations of soft bodies that are too fast for the fluid's step, while they take
// substeps. As a term, it comes after their elastic forces and before any other.
#pragma once

#include "engine/step/saved_store.hpp"
#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class RingingDamper final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;

    RingingDamper(const Model& model, ParticleStore<Real>& store)
        : store_(store),
          substeps_(model.numerics.substeps),
          count_(model.body_points()),
          steady_(store.kernels.device, store.solids.size()) {
        steady_.clear();
    }

    [[nodiscard]] const Buffer<typename K::Vec4>& steady_forces() const { return steady_; }

    void set_numerics(const Numerics& numerics) override { substeps_ = numerics.substeps; }

    bool prepare(double /*time*/, double /*span*/, const Clock& /*clock*/) override {
        if (in_use_ && !store_.solids.in_substeps) steady_.clear();
        in_use_ = store_.solids.in_substeps;
        return false;
    }

    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Clock& clock) override {
        SolidPoints<Real>& solids = store_.solids;
        if (!solids.in_substeps) return;
        solids.forces.settle(clock, solids.tags);
        store_.kernels.damp_ringing(count_, Real(substeps_.ringing_gain),
                                    Real(substeps_.ringing_memory), clock, steady_,
                                    solids.forces.sums);
    }

    bool join_coasting(kernels::Coast<Real>& coast) override {
        coast.steady_forces = steady_.address();
        coast.ringing_gain = Real(substeps_.ringing_gain);
        coast.ringing_memory = Real(substeps_.ringing_memory);
        return true;
    }

    void save(SavedState& state) const override {
        if (in_use_) put_rows(state, "solids/steady_force", steady_.download(count_), 3);
    }

    void restore(const SavedState& state) override {
        steady_.clear();
        if (!state.has("solids/steady_force")) return;
        auto forces = get_rows<typename K::Vec4>(state, "solids/steady_force", count_, 3);
        for (auto& force : forces) force.w = 1;
        steady_.upload(forces);
        in_use_ = true;
    }

  private:
    ParticleStore<Real>& store_;
    SubstepNumerics substeps_;
    std::size_t count_;  // of the points of bodies, which come first
    Buffer<typename K::Vec4> steady_;
    bool in_use_ = false;
};

}  // namespace springtide
