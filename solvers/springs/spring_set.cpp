#include "solvers/springs/spring_set.hpp"

#include <algorithm>
#include <bit>

#include "engine/base/in_parallel.hpp"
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
    return 8 * std::size_t(std::unique(spans.begin(), spans.end()) - spans.begin()) > count;
}

}  // namespace

template <class Real>
class SpringSet<Real>::Builder {
  public:
    Builder(double units_per_metre, std::size_t points, const Springs& springs,
            const SpringSetOptions& options)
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
        const bool random = ends_lie_at_random(springs.list);
        constants.interleaved = int(options.layout ? options.layout == PointLayout::records
                                                   : constants.damped != 0 && random);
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
            keys[place] =
                (to - first_end) | (materials.empty() ? material << constants.point_bits : 0);
            if (!rests.empty())
                rests[place] = std::ranges::binary_search(broken_, index) ? -1 : rest_of(spring);
            if (!materials.empty()) materials[place] = materials_[material];
            if (constants.breakable != 0 && (scatter_ || from < to))
                places.push_back({index, place});
        });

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

  private:
    [[nodiscard]] Real rest_of(const Spring& spring) const {
        return Real(spring.rest_length * units_per_metre_);
    }

    // Calls visit(from, to, the spring's index). A scatter's one link lies with a hub if the spring
    // has one, so that the sink never adds to a hub.
    template <class Visit>
    void for_each_link(std::uint32_t first_end, Visit visit) const {
        for (std::uint32_t k = 0; k < springs_.list.size(); ++k) {
            const Spring& spring = springs_.list[k];
            if (springs_.materials[spring.material].law.given) continue;
            const bool turned =
                scatter_ && degrees_[spring.b] > std::max(degrees_[spring.a], longest_row);
            if (!turned && spring.b - first_end < range) visit(spring.a, spring.b, k);
            if ((turned || !scatter_) && spring.a - first_end < range) visit(spring.b, spring.a, k);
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
    const Builder builder(units_per_metre, points, springs, options);
    for (std::uint32_t first = 0; first < points; first += builder.range)
        passes_.push_back(builder.make_pass(kernels.device, first));
    if (builder.constants.interleaved != 0) records_ = {kernels.device, builder.range};
}

template <class Real>
void SpringSet<Real>::add_forces(Points points, Buffer<typename K::Clock>& clock,
                                 Accumulator<Real>& forces) {
    const auto interleave = [&](const Pass& pass) {
        if (records_.size() > 0)
            kernels_.interleave_points(pass.ends, pass.constants.first_end, points.positions,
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
        const auto& gather =
            K::suits_records(pass.constants) ? kernels_.gather_records : kernels_.gather_springs;
        (scatter_ ? kernels_.scatter_springs : gather)(
            pass.rows.size(), grid_, pass.constants, clock, pass.slice_starts, pass.rows, pass.keys,
            pass.rests, pass.materials, points.homes, points.positions, points.motions, records_,
            pass.partials, forces.sums, forces.sink, forces.totals);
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
