#include "solvers/springs/spring_set.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <unordered_map>

#include "engine/base/in_parallel.hpp"
#include "engine/step/link_rows.hpp"
#include "solvers/springs/renumbering.hpp"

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
    return 8 * std::size_t(std::unique(spans.begin(), spans.end()) - spans.begin()) > count;
}

// Keeps one copy of each slice's keys, for all the slices that have the same. A lattice then has so
// few keys that they stay in the cache, which halves what its springs read from memory.
void share_slices(std::vector<std::uint32_t>& keys, std::vector<std::uint32_t>& slice_starts) {
    std::unordered_map<std::string_view, std::uint32_t> kept;
    std::uint32_t used = 0;
    for (std::size_t slice = 0; slice + 1 < slice_starts.size(); ++slice) {
        const std::uint32_t length = slice_starts[slice + 1] - slice_starts[slice];
        const std::size_t bytes = length * sizeof(std::uint32_t);
        std::memmove(keys.data() + used, keys.data() + slice_starts[slice], bytes);
        const auto [found, fresh] =
            kept.try_emplace({reinterpret_cast<const char*>(keys.data() + used), bytes}, used);
        slice_starts[slice] = found->second;
        if (fresh) used += length;
    }
    keys.resize(used);
}

}  // namespace

template <class Real>
class SpringSet<Real>::Builder {
  public:
    Builder(ComputeDevice& device, double units_per_metre, std::size_t points,
            const Springs& springs, const SpringSetOptions& options)
        : units_per_metre_(units_per_metre),
          springs_(springs),
          scatter_(options.scatter),
          broken_(options.broken),
          degrees_(springs.degrees(points)) {
        for (const SpringMaterial& material : springs.materials) {
            const bool breaks = material.breaking_strain > 0;
            materials_.push_back({Real(material.stiffness / units_per_metre),
                                  Real(material.damping),
                                  breaks ? Real(1 + material.breaking_strain) : 0, 0});
            constants.damped |= int(material.damping > 0);
            constants.breakable |= int(breaks);
        }
        bool random = ends_lie_at_random(springs.list);
        // On a CPU, gathering the points into that order costs more than it saves.
        if (random && options.layout != PointLayout::arrays &&
            device.info().backend != Backend::cpu)
            renumbering = renumber_for_locality(device, options.places, springs.list);
        // The records are a copy of the points, so they can be in any order.
        const bool renumbered = !renumbering.points.empty();
        constants.renumbered = int(renumbered);
        constants.interleaved =
            int(options.layout ? options.layout == PointLayout::records
                               : renumbered || (constants.damped != 0 && random));
        random &= !renumbered;
        constants.first_id = options.first_id;
        constants.far = int(options.far);

        // Each pass reads every point once more, so it must have several links for each.
        const std::size_t bytes =
            points * sizeof(typename K::Vec4) * (1 + constants.damped + int(scatter_));
        const std::size_t affordable = springs.list.size() / (4 * std::max<std::size_t>(points, 1));
        const std::size_t passes =
            random ? std::max<std::size_t>(1, std::min(bytes / options.cache_bytes + 1, affordable))
                   : 1;
        range = std::uint32_t((points + passes - 1) / passes);
        constants.point_bits = std::uint32_t(std::bit_width(range));
        const std::size_t most_materials = std::size_t{1} << (32 - constants.point_bits);
        constants.material_a_link = int(materials_.size() > most_materials);
        constants.rest_a_link = int(constants.breakable != 0 || constants.material_a_link != 0 ||
                                    !fold_rests_in(most_materials));
        constants.materials = std::uint32_t(materials_.size());
        constants.relative =
            int(!random && constants.interleaved == 0 && constants.rest_a_link == 0);
    }

    Pass make_pass(ComputeDevice& device, std::uint32_t first_end) const {
        const std::uint32_t ends = std::min(range, std::uint32_t(degrees_.size()) - first_end);
        std::vector<std::uint32_t> counts(degrees_.size());
        for_each_link(first_end, [&](std::uint32_t from, std::uint32_t /*to*/,
                                     std::uint32_t /*index*/) { ++counts[from]; });
        LinkRows<Real> plan(counts, longest_row,
                            range < counts.size() ? RowOrder::close : RowOrder::even);

        auto keys = large_vector<std::uint32_t>(plan.places());
        auto rests = large_vector<Real>(constants.rest_a_link != 0 ? keys.size() : 0);
        std::vector<typename K::SpringMaterial> materials(
            constants.material_a_link != 0 ? keys.size() : 0);
        std::vector<std::array<std::uint32_t, 2>> places;
        for_each_link(first_end, [&](std::uint32_t from, std::uint32_t to, std::uint32_t index) {
            const Spring& spring = springs_.list[index];
            const std::uint32_t place = plan.take_place(from);
            const std::uint32_t material = rests.empty() ? folded_[index] : spring.material;
            const std::uint32_t end = to - (constants.relative != 0 ? from : first_end);
            keys[place] = (end & ((1U << constants.point_bits) - 1)) |
                          (materials.empty() ? material << constants.point_bits : 0);
            if (!rests.empty())
                rests[place] = std::ranges::binary_search(broken_, index) ? -1 : rest_of(spring);
            if (!materials.empty()) materials[place] = materials_[material];
            if (constants.breakable != 0 && (scatter_ || from < to))
                places.push_back({index, place});
        });
        if (constants.relative != 0) share_slices(keys, plan.slice_starts);
        if (constants.renumbered != 0) name_points_in(plan);

        Pass pass{constants,
                  ends,
                  {device, plan.slice_starts},
                  {device, plan.rows},
                  {device, keys},
                  {device, rests},
                  {device, materials.empty() ? materials_ : materials},
                  {device, scatter_ ? 0 : plan.partials},
                  {},
                  std::move(places)};
        pass.constants.first_end = first_end;
        pass.constants.split_rows = plan.split_rows;
        for (std::size_t k = 0; !scatter_ && k < plan.folds.size(); ++k)
            pass.folds.emplace_back(device, plan.folds[k]);
        return pass;
    }

    typename K::SpringConstants constants{};
    std::uint32_t range = 0;  // of the other ends in one pass
    Renumbering renumbering;

  private:
    // The rows were planned by the points' new numbers, and the kernels need the points themselves.
    void name_points_in(LinkRows<Real>& plan) const {
        for (auto& row : plan.rows) row.point = renumbering.points[row.point];
        for (auto& round : plan.folds) {
            for (auto& fold : round) {
                if (fold.last != 0) fold.target = renumbering.points[fold.target];
            }
        }
    }

    [[nodiscard]] std::uint32_t number_of(std::uint32_t point) const {
        return renumbering.numbers.empty() ? point : renumbering.numbers[point];
    }

    [[nodiscard]] Real rest_of(const Spring& spring) const {
        return Real(spring.rest_length * units_per_metre_);
    }

    // Calls visit(from, to, the spring's index), with the points' new numbers. A scatter's one link
    // lies with a hub if the spring has one, so that the sink never adds to a hub.
    template <class Visit>
    void for_each_link(std::uint32_t first_end, Visit visit) const {
        for (std::uint32_t k = 0; k < springs_.list.size(); ++k) {
            const Spring& spring = springs_.list[k];
            if (springs_.materials[spring.material].law.given) continue;
            const bool turned =
                scatter_ && degrees_[spring.b] > std::max(degrees_[spring.a], longest_row);
            const std::uint32_t a = number_of(spring.a);
            const std::uint32_t b = number_of(spring.b);
            if (!turned && b - first_end < range) visit(a, b, k);
            if ((turned || !scatter_) && a - first_end < range) visit(b, a, k);
        }
    }

    // Makes a material of each pair of material and rest length, if there are few.
    bool fold_rests_in(std::size_t most_materials) {
        std::vector<typename K::SpringMaterial> made;
        std::vector<std::vector<std::uint16_t>> made_from(materials_.size());
        for (const Spring& spring : springs_.list) {
            std::vector<std::uint16_t>& known = made_from[spring.material];
            auto found = std::find_if(known.begin(), known.end(), [&](std::uint16_t k) {
                return made[k].rest == rest_of(spring);
            });
            if (found == known.end()) {
                if (known.size() == 16 ||
                    made.size() == std::min<std::size_t>(most_materials, 1024))
                    return false;
                found = known.insert(found, std::uint16_t(made.size()));
                made.emplace_back(materials_[spring.material]).rest = rest_of(spring);
            }
            folded_.push_back(*found);
        }
        materials_ = std::move(made);
        return true;
    }

    double units_per_metre_;
    const Springs& springs_;
    bool scatter_;
    std::span<const std::uint32_t> broken_;
    std::vector<std::uint32_t> degrees_;
    std::vector<typename K::SpringMaterial> materials_;
    std::vector<std::uint16_t> folded_;  // the new material of each spring
};

template <class Real>
SpringSet<Real>::SpringSet(const Kernels<Real>& kernels, const typename K::Grid& grid,
                           double units_per_metre, std::size_t points, const Springs& springs,
                           const SpringSetOptions& options)
    : kernels_(kernels), grid_(grid), scatter_(options.scatter) {
    const Builder builder(kernels.device, units_per_metre, points, springs, options);
    order_ = {kernels.device, builder.renumbering.points};
    for (std::uint32_t first = 0; first < points; first += builder.range)
        passes_.push_back(builder.make_pass(kernels.device, first));
    if (builder.constants.interleaved != 0) records_ = {kernels.device, builder.range};
}

template <class Real>
auto SpringSet<Real>::kernel_for(const Pass& pass) const -> const SpringKernel& {
    if (scatter_) return kernels_.scatter_springs;
    if (K::suits_records(pass.constants)) return kernels_.gather_records;
    // Large blocks would leave a GPU's multiprocessors idle in a small lattice.
    const bool large = pass.rows.size() > 2048 * std::size_t(kernels_.device.info().units);
    return large && K::suits_lattices(pass.constants) ? kernels_.gather_lattice
                                                      : kernels_.gather_springs;
}

template <class Real>
void SpringSet<Real>::add_forces(Points points, Buffer<typename K::Clock>& clock,
                                 Accumulator<Real>& forces) {
    const auto interleave = [&](const Pass& pass) {
        if (records_.size() > 0)
            kernels_.interleave_points(pass.ends, pass.constants, order_, points.positions,
                                       points.motions, records_);
    };
    const auto fold = [&](Pass& pass) {
        for (const auto& round : pass.folds)
            kernels_.fold_partials(round.size(), round, pass.partials, forces.sums);
    };
    for (std::size_t k = 0; k < passes_.size(); ++k) {
        Pass& pass = passes_[k];
        if (k == 0) interleave(pass);
        if (k > 0)
            kernels_.device.overlap([&] { fold(passes_[k - 1]); }, [&] { interleave(pass); });
        kernel_for(pass)(pass.rows.size(), grid_, pass.constants, clock, pass.slice_starts,
                         pass.rows, pass.keys, pass.rests, pass.materials, order_, points.homes,
                         points.positions, points.motions, records_, pass.partials, forces.sums,
                         forces.sink, forces.totals);
    }
    if (!passes_.empty()) fold(passes_.back());
}

template <class Real>
std::vector<std::uint32_t> SpringSet<Real>::broken() const {
    std::vector<std::uint32_t> indices;
    for (const Pass& pass : passes_) {
        const std::vector<Real> rests =
            pass.rests.download(pass.places.empty() ? 0 : pass.rests.size());
        for (const auto& [index, place] : pass.places) {
            if (rests[place] < 0) indices.push_back(index);
        }
    }
    std::sort(indices.begin(), indices.end());
    return indices;
}

template class SpringSet<float>;
template class SpringSet<double>;

}  // namespace springtide
