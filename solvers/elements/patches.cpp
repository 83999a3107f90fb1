#include "solvers/elements/patches.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace springtide {
namespace {

// A smaller patch would be mostly border.
constexpr std::size_t least_own_points = 64;

// Halves the points across their longest side, until there are so many equal parts.
void bisect(const std::vector<Vector>& rest, std::span<std::uint32_t> points, std::size_t count,
            std::vector<std::span<const std::uint32_t>>& parts) {
    if (count == 1) {
        std::ranges::sort(points);
        parts.emplace_back(points);
        return;
    }
    Bounds bounds;
    for (const std::uint32_t i : points) bounds.extend(rest[i]);
    Eigen::Index axis = 0;
    bounds.sizes().maxCoeff(&axis);
    const std::size_t cut = points.size() * (count / 2) / count;
    std::ranges::nth_element(points, points.begin() + std::ptrdiff_t(cut), {},
                             [&](std::uint32_t i) { return std::pair(rest[i][axis], i); });
    bisect(rest, points.first(cut), count / 2, parts);
    bisect(rest, points.subspan(cut), count - count / 2, parts);
}

// For each part, the items that have one of its points, kind by kind so that a warp runs one law.
template <std::size_t Width, class Kind>
std::vector<std::vector<std::uint32_t>> items_by_part(const ElementItems<Width, Kind>& items,
                                                      const std::vector<std::uint32_t>& owners,
                                                      std::size_t parts) {
    std::vector<std::vector<std::uint32_t>> lists(parts);
    for (std::uint32_t item = 0; item < items.points.size(); ++item) {
        for (const std::uint32_t point : items.points[item]) {
            std::vector<std::uint32_t>& list = lists[owners[point]];
            if (list.empty() || list.back() != item) list.push_back(item);
        }
    }
    for (auto& list : lists)
        std::ranges::stable_sort(list, {}, [&](auto item) { return items.kind_indices[item]; });
    return lists;
}

// Numbers one patch's points and places in the tile.
class TileLayout {
  public:
    explicit TileLayout(std::span<const std::uint32_t> own) : own_(own), degrees_(own.size()) {}

    template <std::size_t Width, class Kind>
    void note(const ElementItems<Width, Kind>& items, const std::vector<std::uint32_t>& chosen) {
        for (const std::uint32_t item : chosen) {
            for (const std::uint32_t point : items.points[item]) {
                const std::size_t place = place_among(own_, point);
                if (place < own_.size()) {
                    rows_ = std::max(rows_, ++degrees_[place]);
                } else {
                    border_.push_back(point);
                }
            }
        }
        std::ranges::sort(border_);
        border_.erase(std::unique(border_.begin(), border_.end()), border_.end());
    }

    [[nodiscard]] const std::vector<std::uint32_t>& border() const { return border_; }
    [[nodiscard]] std::uint32_t tile_places() const { return rows_ * std::uint32_t(own_.size()); }

    // Once every item has been noted.
    template <std::size_t Width, class Kind, class Item>
    void tile_place(const ElementItems<Width, Kind>& items,
                    const std::vector<std::uint32_t>& chosen, std::vector<Item>& tile) {
        for (const std::uint32_t item : chosen) {
            std::array<std::uint32_t, Width> corners{};
            std::array<std::uint16_t, Width> places{};
            for (std::size_t k = 0; k < Width; ++k) {
                const std::uint32_t point = items.points[item][k];
                const std::size_t place = place_among(own_, point);
                const bool own = place < own_.size();
                corners[k] = std::uint32_t(own ? place : place + place_among(border_, point));
                places[k] =
                    std::uint16_t(own ? --degrees_[place] * own_.size() + place : tile_places());
            }
            tile.push_back({std::bit_cast<decltype(Item::corners)>(corners),
                            std::bit_cast<decltype(Item::tile_places)>(places),
                            items.kind_indices[item]});
        }
    }

  private:
    // The size of `sorted` if the point is not there.
    static std::size_t place_among(std::span<const std::uint32_t> sorted, std::uint32_t point) {
        const auto found = std::ranges::lower_bound(sorted, point);
        return found != sorted.end() && *found == point ? std::size_t(found - sorted.begin())
                                                        : sorted.size();
    }

    std::span<const std::uint32_t> own_;
    std::vector<std::uint32_t> degrees_;
    std::vector<std::uint32_t> border_;
    std::uint32_t rows_ = 0;
};

}  // namespace

template <class Real>
std::optional<Patches<Real>> cut_into_patches(const std::vector<Vector>& rest,
                                              const ElementSets<Real>& sets, std::size_t most,
                                              std::size_t most_bytes) {
    const std::size_t corners = 8 * sets.cells.points.size() + 4 * sets.singles.points.size();
    if (corners * 3 * sizeof(Real) > most * most_bytes) return std::nullopt;
    std::vector<std::uint32_t> order(rest.size());
    std::iota(order.begin(), order.end(), 0U);
    std::vector<std::span<const std::uint32_t>> parts;
    bisect(rest, order, std::clamp<std::size_t>(rest.size() / least_own_points, 1, most), parts);
    std::vector<std::uint32_t> owners(rest.size());
    for (std::uint32_t part = 0; part < parts.size(); ++part) {
        for (const std::uint32_t point : parts[part]) owners[point] = part;
    }
    const auto cells = items_by_part(sets.cells, owners, parts.size());
    const auto singles = items_by_part(sets.singles, owners, parts.size());

    Patches<Real> patches;
    const auto size_of = [](const auto& list) { return std::uint32_t(list.size()); };
    for (std::size_t k = 0; k < parts.size(); ++k) {
        TileLayout tile_layout(parts[k]);
        tile_layout.note(sets.cells, cells[k]);
        tile_layout.note(sets.singles, singles[k]);
        patches.list.push_back({.first_point = size_of(patches.points),
                                .points = size_of(parts[k]) + size_of(tile_layout.border()),
                                .own_points = size_of(parts[k]),
                                .first_cell = size_of(patches.cells),
                                .cells = size_of(cells[k]),
                                .first_single = size_of(patches.singles),
                                .singles = size_of(singles[k]),
                                .tile_places = tile_layout.tile_places()});
        patches.bytes =
            std::max(patches.bytes, Patches<Real>::Coast::bytes_of(patches.list.back()));
        if (patches.bytes > most_bytes || tile_layout.tile_places() > UINT16_MAX)
            return std::nullopt;
        patches.points.insert(patches.points.end(), parts[k].begin(), parts[k].end());
        patches.points.insert(patches.points.end(), tile_layout.border().begin(),
                              tile_layout.border().end());
        tile_layout.tile_place(sets.cells, cells[k], patches.cells);
        tile_layout.tile_place(sets.singles, singles[k], patches.singles);
    }
    return patches;
}

template std::optional<Patches<float>> cut_into_patches(const std::vector<Vector>&,
                                                        const ElementSets<float>&, std::size_t,
                                                        std::size_t);
template std::optional<Patches<double>> cut_into_patches(const std::vector<Vector>&,
                                                         const ElementSets<double>&, std::size_t,
                                                         std::size_t);

}  // namespace springtide
