#include "solvers/springs/spring_set.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "engine/step/link_rows.hpp"

namespace springtide {
namespace {

// Links in a row. A lattice's 26 fit in one.
constexpr std::uint32_t longest_row = 32;

// In a lattice the springs of one point span the same indices as those of the last, and a warp's
// reads fall in the same cache lines. A few thousand springs from the middle show whether that is
// so.
bool ends_lie_at_random(const std::vector<Spring>& springs) {
    const std::size_t count = std::min<std::size_t>(springs.size(), 4096);
    std::vector<std::uint32_t> spans;
    for (std::size_t k = (springs.size() - count) / 2; spans.size() < count; ++k)
        spans.push_back(springs[k].b - springs[k].a);
    std::sort(spans.begin(), spans.end());
    return 4 * std::size_t(std::unique(spans.begin(), spans.end()) - spans.begin()) > count;
}

// A scatter's link lies with the end that has more springs, so that the sink never adds to a hub.
Spring owner_first(Spring spring, const std::vector<std::uint32_t>& degrees) {
    const bool hub = degrees[spring.b] > std::max(degrees[spring.a], longest_row);
    if (hub) std::swap(spring.a, spring.b);
    return spring;
}

}  // namespace

template <class Real>
SpringSet<Real>::SpringSet(const Kernels<Real>& kernels, const typename K::Grid& grid,
                           double ticks_per_metre, std::size_t points, const Springs& springs,
                           const SpringSetOptions& options)
    : kernels_(kernels), grid_(grid), scatter_(options.scatter) {
    std::vector<typename K::SpringMaterial> materials;
    for (const SpringMaterial& material : springs.materials) {
        const bool breaks = material.breaking_strain > 0;
        materials.push_back({Real(material.stiffness / ticks_per_metre), Real(material.damping),
                             breaks ? Real(1 + material.breaking_strain) : 0, 0});
        constants_.damped |= int(material.damping > 0);
        constants_.breakable |= int(breaks);
    }
    constants_.point_bits = std::uint32_t(std::bit_width(points));
    constants_.material_a_link = int(materials.size() > (1ULL << (32 - constants_.point_bits)));
    constants_.first_id = options.first_id;
    constants_.far = int(options.far);
    constants_.interleaved =
        int(options.layout ? options.layout == PointLayout::records
                           : constants_.damped != 0 && ends_lie_at_random(springs.list));

    const std::vector<std::uint32_t> degrees = springs.degrees(points);
    std::vector<std::uint32_t> owned(scatter_ ? points : 0);
    for (std::size_t k = 0; scatter_ && k < springs.list.size(); ++k)
        ++owned[owner_first(springs.list[k], degrees).a];
    const char* tuning = std::getenv("TUNE_ROW");
    LinkRows<Real> plan(scatter_ ? owned : degrees, tuning ? std::atoi(tuning) : longest_row);
    constants_.split_rows = plan.split_rows;

    std::vector<typename K::Link> links(plan.places());
    std::vector<typename K::SpringMaterial> link_materials(
        constants_.material_a_link != 0 ? links.size() : 0);
    const auto link = [&](std::uint32_t from, std::uint32_t to, const Spring& spring) {
        const std::uint32_t place = plan.take_place(from);
        links[place] = {to, Real(spring.rest_length * ticks_per_metre)};
        if (link_materials.empty()) {
            links[place].key |= spring.material << constants_.point_bits;
        } else {
            link_materials[place] = materials[spring.material];
        }
        return place;
    };
    for (const Spring& given : springs.list) {
        const Spring spring = scatter_ ? owner_first(given, degrees) : given;
        const std::uint32_t place = link(spring.a, spring.b, spring);
        if (!scatter_) link(spring.b, spring.a, spring);
        if (constants_.breakable != 0) places_.push_back(place);
    }

    Device& device = kernels.device;
    slice_starts_ = {device, plan.slice_starts};
    rows_ = {device, plan.rows};
    links_ = {device, links};
    materials_ = {device, link_materials.empty() ? materials : link_materials};
    if (constants_.interleaved != 0) records_ = {device, points};
    if (scatter_) return;
    partials_ = {device, plan.partials};
    for (const auto& round : plan.folds) folds_.emplace_back(device, round);
}

template <class Real>
void SpringSet<Real>::add_forces(Points points, Buffer<typename K::Clock>& clock,
                                 Accumulator<Real>& forces) {
    kernels_.interleave_points(records_.size(), points.positions, points.motions, records_);
    (scatter_ ? kernels_.scatter_springs : kernels_.gather_springs)(
        rows_.size(), grid_, constants_, clock, slice_starts_, rows_, links_, materials_,
        points.homes, points.positions, points.motions, records_, partials_, forces.sums,
        forces.sink, forces.totals);
    for (const auto& round : folds_)
        kernels_.fold_partials(round.size(), round, partials_, forces.sums);
}

template <class Real>
std::vector<std::uint32_t> SpringSet<Real>::broken() const {
    std::vector<std::uint32_t> indices;
    if (places_.empty()) return indices;
    const auto links = links_.download();
    for (std::uint32_t k = 0; k < places_.size(); ++k) {
        if (links[places_[k]].rest < 0) indices.push_back(k);
    }
    return indices;
}

template class SpringSet<float>;
template class SpringSet<double>;

}  // namespace springtide
