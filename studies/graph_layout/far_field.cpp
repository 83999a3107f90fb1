#include "studies/graph_layout/far_field.hpp"

namespace springtide::layout {
namespace {

// Gives each component bundles of its own, and returns their number.
template <class Component>
std::uint32_t assign_bundles(std::vector<Component>& components) {
    std::uint32_t count = 0;
    for (Component& component : components) {
        component.first_bundle = count;
        component.bundles = (component.nodes + BUNDLE_SIZE - 1) / BUNDLE_SIZE;
        count += component.bundles;
    }
    return count;
}

// Where each level's clusters start, and then their number.
std::vector<std::uint32_t> level_starts(std::size_t bundles) {
    std::vector<std::uint32_t> starts{0};
    for (; bundles > 0; bundles /= 4) starts.push_back(starts.back() + std::uint32_t(bundles));
    return starts;
}

}  // namespace

template <class Real>
FarField<Real>::FarField(const Kernels<Real>& kernels, std::vector<Component> components,
                         const Tags& tags, int dimensions, double units_per_length, double opening)
    : kernels_(kernels),
      tags_(tags),
      dimensions_(dimensions),
      units_per_length_(Real(units_per_length)),
      opening_(Real(opening)),
      bundles_(kernels.device, assign_bundles(components)),
      components_(kernels.device, components),
      keys_(kernels.device, tags.size()),
      cells_(kernels.device, tags.size()),
      starts_(kernels.device, tags.size() + 1),
      seats_(kernels.device, tags.size()),
      members_(kernels.device, tags.size()),
      bundled_(kernels.device, std::vector<std::uint32_t>(BUNDLE_SIZE * bundles_.size(), NO_NODE)),
      levels_(kernels.device, level_starts(bundles_.size())),
      clusters_(kernels.device, level_starts(bundles_.size()).back()),
      scan_(kernels, std::uint32_t(starts_.size())) {}

template <class Real>
void FarField<Real>::count() {
    starts_.clear();
    kernels_.count_cells(tags_.size(), cells_, starts_, seats_);
    scan_(starts_);
}

template <class Real>
void FarField<Real>::sort(const Positions& positions) {
    const std::size_t nodes = tags_.size();
    kernels_.far_field_locate(nodes, std::uint32_t(nodes), dimensions_, units_per_length_,
                              components_, tags_, positions, keys_, cells_);
    count();
    // The second split is for a dense core that is a speck beside its own long tail.
    for (int split = 0; split < 2; ++split) {
        kernels_.far_field_split(nodes, starts_, keys_, cells_);
        count();
    }
    kernels_.list_cell_members(nodes, cells_, starts_, seats_, members_);
    kernels_.far_field_assign(nodes, components_, tags_, cells_, starts_, members_, bundled_);
}

template <class Real>
void FarField<Real>::repel(const Positions& positions, Buffer<typename K::Vec4>& forces) {
    sort(positions);
    kernels_.far_field_bundle(bundles_.size(), units_per_length_, opening_, bundled_, tags_,
                              positions, bundles_, clusters_);
    for (std::uint32_t level = 1; bundles_.size() >> 2 * level > 0; ++level)
        kernels_.far_field_merge(bundles_.size() >> 2 * level, level, opening_, levels_, clusters_);
    kernels_.far_field_repel(bundled_.size(), components_, tags_, bundled_, bundles_, levels_,
                             clusters_, forces);
}

template class FarField<float>;
template class FarField<double>;

}  // namespace springtide::layout
