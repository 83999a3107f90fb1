#include "solvers/elements/element_term.hpp"

#include <algorithm>

#include "solvers/elements/patches.hpp"
#include "solvers/elements/records.hpp"

namespace springtide {

template <class Real>
ElementTerm<Real>::ElementTerm(const Model& model, ParticleStore<Real>& store)
    : ElementTerm(model, store, ElementSets<Real>(model)) {}

template <class Real>
ElementTerm<Real>::ElementTerm(const Model& model, ParticleStore<Real>& store,
                               const ElementSets<Real>& sets)
    : kernels_(store.kernels),
      solids_(store.solids),
      constants_{Real(1 / store.layout.units_per_metre()), 0, int(model.dimensions() == 2)},
      singles_{buffer_of_records<typename K::Corners>(kernels_.device, sets.singles.points),
               {kernels_.device, sets.singles.kind_indices},
               {kernels_.device, sets.singles.kinds}},
      cells_{buffer_of_records<typename K::ElementCell>(kernels_.device, sets.cells.points),
             {kernels_.device, sets.cells.kind_indices},
             {kernels_.device, sets.cells.kinds}} {
    const auto damped = [](const auto& kind) { return kind.retardation > 0; };
    constants_.damped = int(std::ranges::any_of(sets.singles.kinds, damped) ||
                            std::ranges::any_of(sets.cells.kinds, damped));

    const Structure& structure = *model.structure;
    const DeviceInfo& device = kernels_.device.info();
    if (!structure.tetrahedra.empty()) tetrahedra_.emplace(model, store);
    if (!structure.rigid_bodies.empty() || !structure.springs.list.empty() || tetrahedra_ ||
        structure.is_part)
        return;
    const auto patches = cut_into_patches(
        structure.rest, sets, std::min<std::size_t>(device.units, kernels::most_patches),
        device.resident_bytes);
    if (patches) patches_.emplace(kernels_.device, *patches, solids_.size());
    solids_.in_patches = patches.has_value();
}

template <class Real>
ElementTerm<Real>::PatchBuffers::PatchBuffers(ComputeDevice& device, const Patches<Real>& patches,
                                              std::size_t point_count)
    : bytes(std::uint32_t(patches.bytes)),
      list(device, patches.list),
      points(device, patches.points),
      cells(device, patches.cells),
      singles(device, patches.singles),
      passed_positions(device, 2 * point_count),
      passed_motions(device, 2 * point_count),
      reports(device, 2 * list.size()) {}

// Patches gather, so the other strategies do not coast.
template <class Real>
bool ElementTerm<Real>::join_coasting(kernels::Coast<Real>& coast) {
    if (!patches_ || !slots_) return false;
    coast.elements = constants_;
    coast.patch_count = std::uint32_t(patches_->list.size());
    coast.patch_bytes = patches_->bytes;
    coast.patches = patches_->list.address();
    coast.patch_points = patches_->points.address();
    coast.cells = patches_->cells.address();
    coast.singles = patches_->singles.address();
    coast.cell_kinds = cells_.kinds.address();
    coast.single_kinds = singles_.kinds.address();
    coast.passed_positions = patches_->passed_positions.address();
    coast.passed_motions = patches_->passed_motions.address();
    coast.reports = patches_->reports.address();
    return true;
}

template <class Real>
void ElementTerm<Real>::use(Accumulate accumulate) {
    if (tetrahedra_) tetrahedra_->use(accumulate);
    if (accumulate != Accumulate::gather) slots_.reset();
    if (accumulate != Accumulate::gather || slots_) return;
    ComputeDevice& device = kernels_.device;
    Grouping singles = grouping_of(device, singles_.points);
    Grouping cells = grouping_of(device, cells_.points);
    const LinkRows<Real> plan = plan_slots<Real>({&singles, &cells}, solids_.size());
    const auto groups_of = [&]<class TilePlaces>(const Grouping& grouping, TilePlaces /*type*/) {
        return Groups<TilePlaces>{
            buffer_of_records<TilePlaces>(device, grouping.tile_places),
            {device, grouping.starts},
            buffer_of_records<typename K::CornerRun>(device, grouping.corner_runs)};
    };
    slots_ = Slots{{device, plan.places()},
                   {device, plan.slice_starts},
                   {device, plan.rows},
                   groups_of(singles, typename K::TilePlaces{}),
                   groups_of(cells, typename K::CellTilePlaces{})};
}

template <class Real>
void ElementTerm<Real>::begin_forces(Buffer<typename K::Clock>& clock) {
    if (tetrahedra_) tetrahedra_->add_forces(clock);
    Accumulator<Real>& forces = solids_.forces;
    const auto launch = [&](const auto& kernel, const auto& items, auto&&... rest) {
        kernel(items.points.size(), constants_, clock, items.points, items.kind_indices,
               items.kinds, solids_.positions, solids_.motions, rest...);
    };
    if (!slots_) {
        launch(kernels_.scatter_elements, singles_, forces.sums, forces.sink, forces.totals);
        launch(kernels_.scatter_cells, cells_, forces.sums, forces.sink, forces.totals);
        return;
    }
    const auto load = [&](const auto& kernel, const auto& items, const auto& groups) {
        launch(kernel, items, slots_->loads, std::uint32_t(items.points.size()), groups.tile_places,
               groups.run_starts, groups.corner_runs);
    };
    load(kernels_.load_corners, singles_, slots_->singles);
    load(kernels_.load_cells, cells_, slots_->cells);
    kernels_.gather_corners(slots_->rows.size(), slots_->slice_starts, slots_->rows, slots_->loads,
                            forces.sums);
}

template class ElementTerm<float>;
template class ElementTerm<double>;

}  // namespace springtide
