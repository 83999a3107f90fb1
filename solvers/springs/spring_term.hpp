// The springs of networks, lattices and 2-D cloth, as a force term.
#pragma once

#include "engine/step/term.hpp"
#include "solvers/springs/spring_set.hpp"

namespace springtide {

template <class Real>
class SpringTerm final : public Term<Real> {
  public:
    SpringTerm(const Model& model, ParticleStore<Real>& store, std::optional<PointLayout> layout)
        : model_(model), store_(store), layout_(layout) {}

    void use(Accumulate accumulate) override {
        const bool scatter = accumulate != Accumulate::gather;
        if (springs_ && springs_->scatters() == scatter && broken().empty()) return;
        lay_out(scatter, {});
    }

    void save(SavedState& state) const override { state.put("solids/broken_springs", broken()); }

    void restore(const SavedState& state) override {
        const auto indices = broken_in(state, model_.structure->springs);
        if (indices != broken()) lay_out(springs_->scatters(), indices);
    }

    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Buffer<typename Term<Real>::K::Clock>& clock) override {
        SolidPoints<Real>& solids = store_.solids;
        springs_->add_forces({solids.positions, solids.motions, solids.homes}, clock,
                             solids.forces);
    }

    [[nodiscard]] std::vector<std::uint32_t> broken() const { return springs_->broken(); }

  private:
    void lay_out(bool scatter, std::span<const std::uint32_t> broken) {
        const Structure& structure = *model_.structure;
        springs_.emplace(store_.kernels, store_.whole_grid(), store_.layout.units_per_metre(),
                         structure.size(), structure.springs,
                         SpringSetOptions{.scatter = scatter,
                                          .layout = layout_,
                                          .far = model_.numerics.solid.far_springs,
                                          .first_id = structure.short_id(0),
                                          .broken = broken,
                                          .places = structure.rest});
    }

    const Model& model_;
    ParticleStore<Real>& store_;
    std::optional<PointLayout> layout_;
    std::optional<SpringSet<Real>> springs_;
};

}  // namespace springtide
