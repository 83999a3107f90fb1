// The push that keeps the cells of spring lattices from turning inside out, as a force term.
#pragma once

#include <bit>

#include "engine/model/solids/corners_by_point.hpp"
#include "engine/model/solids/lattice_cells.hpp"
#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class LatticeTerm final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    LatticeTerm(const Model& model, ParticleStore<Real>& store)
        : store_(store),
          device_(store.kernels.device),
          constants_{.metres_per_unit = Real(1 / store.layout.units_per_metre()),
                     .least_fullness = Real(crushed_fullness),
                     .watched_fullness = Real(watched_fullness),
                     .retardation = Real(crush_retardation(model.numerics.solid)),
                     .step = Real(stable_radian(model.numerics.solid)),
                     .flat = int(model.dimensions() == 2)},
          cells_(device_, model.structure->lattice_cells.size()) {
        const std::vector<LatticeCell>& cells = model.structure->lattice_cells;
        std::vector<typename K::LatticeCell> corners(cells.size());
        std::vector<typename K::LatticeCellKind> kinds(cells.size());
        for (std::size_t c = 0; c < cells.size(); ++c) {
            corners[c] = std::bit_cast<typename K::LatticeCell>(cells[c].corners);
            kinds[c] = {Real(1 / cells[c].volume), Real(corner_stiffness(model, cells[c])),
                        Real(spare_share(model.scene.bodies[cells[c].body]))};
        }
        cells_.upload(corners);
        kinds_.upload(kinds);
        const auto [starts, around] = CornersByPoint(
            model.structure->size(), cells,
            [&](const LatticeCell&) { return 1U << model.dimensions(); },
            [](std::uint32_t cell, std::uint32_t corner) { return 8 * cell + corner; });
        starts_ = {device_, starts};
        around_ = {device_, around};
        marks_.clear();
    }

    // With no room left, every cell is looked at in the next step.
    void use(Accumulate /*accumulate*/) override { watches_.clear(); }
    void restore(const SavedState& /*state*/) override { watches_.clear(); }
    // The kick that ends a step of substeps is not in the bound on their closing.
    void begin_substeps() override { watches_.clear(); }

    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Buffer<typename K::Clock>& clock) override {
        SolidPoints<Real>& solids = store_.solids;
        store_.kernels.watch_lattice_cells(light_launch(cells_.size()), constants_, clock, cells_,
                                           kinds_, solids.positions, solids.motions, watches_,
                                           marks_);
        store_.kernels.push_from_cells(light_launch(marks_.size()), constants_, clock, cells_,
                                       kinds_, starts_, around_, solids.positions, solids.motions,
                                       solids.tags, marks_, solids.forces.sums);
    }

  private:
    ParticleStore<Real>& store_;
    ComputeDevice& device_;
    typename K::LatticeConstants constants_;
    Buffer<typename K::LatticeCell> cells_;
    Buffer<typename K::LatticeCellKind> kinds_{device_, cells_.size()};
    Buffer<typename K::CellWatch> watches_{device_, cells_.size()};
    Buffer<std::uint32_t> starts_{device_, 0};
    Buffer<std::uint32_t> around_{device_, 0};
    Buffer<std::uint32_t> marks_{device_, store_.solids.size()};
};

}  // namespace springtide
