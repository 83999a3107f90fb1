#include "solvers/elements/element_sets.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <unordered_map>

#include "engine/base/in_parallel.hpp"
#include "engine/model/solids/elastic_cells.hpp"
#include "engine/model/solids/elements.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {
namespace {

static_assert(int(ElementLaw::membrane) == LAW_MEMBRANE && int(ElementLaw::hinge) == LAW_HINGE);

template <class Real>
typename kernels::Source<Real>::ElementKind kind_of(const Model& model, const Element& element) {
    const ElementRest rest = rest_of(model.scene, *model.structure, element);
    return {
        .gradients = {to_vec3<Real>(rest.gradients.col(0)), to_vec3<Real>(rest.gradients.col(1)),
                      to_vec3<Real>(rest.gradients.col(2))},
        .shear = Real(rest.shear),
        .lame = Real(rest.lame),
        .retardation = Real(rest.retardation),
        .rest_sine = Real(std::sin(rest.angle)),
        .rest_cosine = Real(std::cos(rest.angle)),
        .padding = 0,
        .law = int(element.law)};
}

template <class Real>
typename kernels::Source<Real>::CellKind kind_of(const Model& model, const ElasticCell& cell) {
    using real = Real;
    static_assert(CENTRE_WARP == Real(centre_warp));
    const CellRest rest(model.scene, model.structure->rest, cell);
    const auto triple = [](const auto& columns, int first) ->
        typename kernels::Source<Real>::Triple {
            return {to_vec3<Real>(columns.col(first)), to_vec3<Real>(columns.col(first + 1)),
                    to_vec3<Real>(columns.col(first + 2))};
        };
    return {.gradients = triple(rest.gradients, 0),
            .bend_gradients = triple(rest.gradients, 3),
            .rest_bends = triple(rest.modes, 3),
            .rest_warp = to_vec3<Real>(rest.modes.col(6)),
            .weights = to_vec3<Real>(rest.weights),
            .shear = Real(rest.shear),
            .lame = Real(rest.lame),
            .retardation = Real(rest.retardation),
            .poisson_ratio = Real(rest.poisson_ratio),
            .bending = Real(rest.bending),
            .warping = Real(rest.warping),
            .firmness = Real(rest.firmness)};
}

std::int64_t material_key(const Element& element) {
    return 2 * std::int64_t(element.body) + int(element.law);
}
std::int64_t material_key(const ElasticCell& cell) { return cell.body; }

// Items of one body and law are of a kind if their edges agree to a trillionth of the spacing. A
// lattice has few kinds, which stay in the cache and spare most of the memory traffic.
template <std::size_t Points>
class KnownKinds {
  public:
    // The index of the item's kind, which is `next` if it is new.
    std::uint32_t index_of(const Model& model, std::int64_t material,
                           const std::array<std::uint32_t, Points>& points, std::size_t next) {
        const std::vector<Vector>& rest = model.structure->rest;
        const double scale = 0x1p40 / model.scene.simulation.spacing;
        Key key{material};
        for (std::size_t k = 1; k < Points; ++k) {
            const Vector edge = (rest[points[k]] - rest[points[0]]) * scale;
            for (int axis = 0; axis < 3; ++axis)
                key[3 * k - 2 + axis] = std::int64_t(edge[axis] + std::copysign(0.5, edge[axis]));
        }
        return known_.try_emplace(key, std::uint32_t(next)).first->second;
    }

  private:
    using Key = std::array<std::int64_t, 3 * Points - 2>;
    struct Hash {
        std::size_t operator()(const Key& key) const {
            return std::hash<std::string_view>()(
                {reinterpret_cast<const char*>(key.data()), sizeof key});
        }
    };

    std::unordered_map<Key, std::uint32_t, Hash> known_;
};

template <class Real, class Item, std::size_t Points, class Kind>
void list_items(const Model& model, const std::vector<Item>& all,
                ElementItems<Points, Kind>& items) {
    KnownKinds<Points> known;
    reserve_in_parallel(items.points, all.size());
    for (const Item& item : all) {
        const std::uint32_t index =
            known.index_of(model, material_key(item), item.corners, items.kinds.size());
        if (index == items.kinds.size()) items.kinds.push_back(kind_of<Real>(model, item));
        items.points.push_back(item.corners);
        items.kind_indices.push_back(index);
    }
}

using CellPoints = std::array<std::uint32_t, 8>;

// Within each group, so that neighbouring threads read neighbouring points.
template <class Kind>
void sort_by_point(ElementItems<8, Kind>& cells) {
    const auto sort_groups = [&](std::size_t begin, std::size_t end) {
        std::vector<std::tuple<std::uint32_t, CellPoints, std::uint32_t>> group;
        for (std::size_t first = begin * ELEMENT_GROUP; first < end * ELEMENT_GROUP;
             first += ELEMENT_GROUP) {
            group.clear();
            for (std::size_t k = first; k < std::min(first + ELEMENT_GROUP, cells.points.size());
                 ++k)
                group.emplace_back(std::ranges::min(cells.points[k]), cells.points[k],
                                   cells.kind_indices[k]);
            std::sort(group.begin(), group.end());
            for (std::size_t k = 0; k < group.size(); ++k)
                std::tie(std::ignore, cells.points[first + k], cells.kind_indices[first + k]) =
                    group[k];
        }
    };
    in_ranges((cells.points.size() + ELEMENT_GROUP - 1) / ELEMENT_GROUP, sort_groups, 64);
}

// The fourth corner of a triangle is its first again, and brings no force.
std::vector<Grouping::CornerRun> huddles_of(std::span<const std::uint32_t> points,
                                            std::uint16_t* tile_places) {
    std::vector<std::uint64_t> order(points.size());
    for (std::size_t k = 0; k < order.size(); ++k) order[k] = std::uint64_t(points[k]) << 32U | k;
    std::sort(order.begin(), order.end());
    std::vector<Grouping::CornerRun> corner_runs;
    for (std::uint32_t tile_place = 0; tile_place < order.size(); ++tile_place) {
        const auto point = std::uint32_t(order[tile_place] >> 32U);
        tile_places[std::uint32_t(order[tile_place])] = std::uint16_t(tile_place);
        if (tile_place == 0 || corner_runs.back().slot != point)
            corner_runs.push_back({point, tile_place | tile_place << 16U});
        corner_runs.back().tile_places += 1U << 16U;
    }
    return corner_runs;
}

}  // namespace

template <class Real>
ElementSets<Real>::ElementSets(const Model& model) {
    list_items<Real>(model, model.structure->elements, singles);
    list_items<Real>(model, model.structure->elastic_cells, cells);
    sort_by_point(cells);
}

Grouping::Grouping(const std::uint32_t* points, std::size_t items, std::size_t width)
    : tile_places(large_vector<std::uint16_t>(items * width)) {
    const std::size_t in_group = ELEMENT_GROUP * width;
    std::vector<std::vector<CornerRun>> groups((items + ELEMENT_GROUP - 1) / ELEMENT_GROUP);
    const auto lay_out_groups = [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) {
            const std::size_t first = k * in_group;
            groups[k] = huddles_of({points + first, std::min(in_group, tile_places.size() - first)},
                                   &tile_places[first]);
        }
    };
    in_ranges(groups.size(), lay_out_groups, 64);
    for (const auto& group : groups) starts.push_back(starts.back() + std::uint32_t(group.size()));
    reserve_in_parallel(corner_runs, starts.back());
    for (const auto& group : groups)
        corner_runs.insert(corner_runs.end(), group.begin(), group.end());
}

template struct ElementSets<float>;
template struct ElementSets<double>;

}  // namespace springtide
