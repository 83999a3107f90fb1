#include "solvers/elements/element_sets.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <unordered_map>

#include "engine/model/elements.hpp"
#include "engine/model/in_parallel.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {
namespace {

static_assert(int(ElementLaw::volume) == LAW_VOLUME && int(ElementLaw::membrane) == LAW_MEMBRANE &&
              int(ElementLaw::hinge) == LAW_HINGE);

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

// Items of one body and law are of a kind if their edges agree to a trillionth of the spacing. A
// lattice has a dozen kinds, which stay in the cache and spare most of the memory traffic.
template <std::size_t Points>
class KnownKinds {
  public:
    // The index of the item's kind, which is `next` if it is new.
    std::uint32_t index_of(const Model& model, const Element& first,
                           const std::array<std::uint32_t, Points>& points, std::size_t next) {
        const std::vector<Vector>& rest = model.structure->rest;
        const double scale = 0x1p40 / model.scene.simulation.spacing;
        Key key{4 * std::int64_t(first.body) + int(first.law)};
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

using CellPoints = std::array<std::uint32_t, 8>;

// The cell that these elements start with, if they are joined as kernels/element_cells.h has it.
std::optional<CellPoints> first_cell_of(std::span<const Element> elements) {
    if (elements.size() < CELL_ELEMENTS || elements[0].law != ElementLaw::volume) return {};
    const auto [a, b, c, d] = elements[0].corners;
    const std::array<std::array<std::uint32_t, 3>, 4> bases{
        {{a, b, c}, {b, a, d}, {c, d, a}, {d, c, b}}};
    CellPoints points{a, b, c, d};
    for (std::size_t k = 0; k < bases.size(); ++k) {
        const Element& element = elements[k + 1];
        if (element.law != ElementLaw::volume ||
            !std::equal(bases[k].begin(), bases[k].end(), element.corners.begin() + 1))
            return {};
        points[4 + k] = element.corners[0];
    }
    return points;
}

// Within each group, so that neighbouring threads read neighbouring points.
void sort_by_point(ElementItems<8>& cells) {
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
std::vector<Grouping::Huddle> huddles_of(std::span<const std::uint32_t> points,
                                         std::uint16_t* seats) {
    std::vector<std::uint64_t> order(points.size());
    for (std::size_t k = 0; k < order.size(); ++k) order[k] = std::uint64_t(points[k]) << 32U | k;
    std::sort(order.begin(), order.end());
    std::vector<Grouping::Huddle> huddles;
    for (std::uint32_t seat = 0; seat < order.size(); ++seat) {
        const auto point = std::uint32_t(order[seat] >> 32U);
        seats[std::uint32_t(order[seat])] = std::uint16_t(seat);
        if (seat == 0 || huddles.back().slot != point)
            huddles.push_back({point, seat | seat << 16U});
        huddles.back().seats += 1U << 16U;
    }
    return huddles;
}

}  // namespace

template <class Real>
ElementSets<Real>::ElementSets(const Model& model, bool by_cells) {
    std::span<const Element> left = model.structure->elements;
    const auto take = [&](auto& items, auto& known, const auto& points, std::size_t count) {
        const std::uint32_t index = known.index_of(model, left.front(), points, kinds.size());
        if (index == kinds.size()) {
            for (const Element& element : left.first(count))
                kinds.push_back(kind_of<Real>(model, element));
        }
        items.points.push_back(points);
        items.kind_indices.push_back(index);
        left = left.subspan(count);
    };
    KnownKinds<4> of_singles;
    KnownKinds<8> of_cells;
    by_cells &= model.dimensions() == 3;
    if (by_cells) reserve_in_parallel(cells.points, left.size() / CELL_ELEMENTS);
    while (!left.empty()) {
        if (const auto cell = by_cells ? first_cell_of(left) : std::nullopt) {
            take(cells, of_cells, *cell, CELL_ELEMENTS);
        } else {
            take(singles, of_singles, left.front().corners, 1);
        }
    }
    sort_by_point(cells);
}

Grouping::Grouping(const std::uint32_t* points, std::size_t items, std::size_t width)
    : seats(large_vector<std::uint16_t>(items * width)) {
    const std::size_t in_group = ELEMENT_GROUP * width;
    std::vector<std::vector<Huddle>> groups((items + ELEMENT_GROUP - 1) / ELEMENT_GROUP);
    const auto seat_groups = [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k) {
            const std::size_t first = k * in_group;
            groups[k] = huddles_of({points + first, std::min(in_group, seats.size() - first)},
                                   &seats[first]);
        }
    };
    in_ranges(groups.size(), seat_groups, 64);
    for (const auto& group : groups) starts.push_back(starts.back() + std::uint32_t(group.size()));
    reserve_in_parallel(huddles, starts.back());
    for (const auto& group : groups) huddles.insert(huddles.end(), group.begin(), group.end());
}

template struct ElementSets<float>;
template struct ElementSets<double>;

}  // namespace springtide
