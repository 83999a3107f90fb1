#include "engine/geometry/bounds_tree.hpp"

#include <numeric>

namespace springtide {

BoundsTree::BoundsTree(std::vector<Bounds> items)
    : items_(std::move(items)), order_(items_.size()), nodes_(items_.size() + 2) {
    std::iota(order_.begin(), order_.end(), 0);
    split(1, 0, items_.size());
}

// NOLINTNEXTLINE(misc-no-recursion): each call halves the run.
void BoundsTree::split(std::size_t node, std::size_t first, std::size_t end) {
    Bounds centres;
    for (std::size_t k = first; k < end; ++k) {
        nodes_[node].extend(items_[order_[k]]);
        centres.extend(items_[order_[k]].center());
    }
    if (end - first <= few) return;
    Eigen::Index axis = 0;
    centres.sizes().maxCoeff(&axis);
    const std::size_t middle = std::midpoint(first, end);
    const auto at = [&](std::size_t k) { return order_.begin() + std::ptrdiff_t(k); };
    std::ranges::nth_element(at(first), at(middle), at(end), {},
                             [&](std::uint32_t k) { return items_[k].center()[axis]; });
    split(2 * node, first, middle);
    split(2 * node + 1, middle, end);
}

// NOLINTNEXTLINE(misc-no-recursion): as split().
void BoundsTree::collect(const Bounds& box, std::size_t node, std::size_t first, std::size_t end,
                         std::vector<std::uint32_t>& found) const {
    if (!nodes_[node].intersects(box)) return;
    if (end - first > few) {
        collect(box, 2 * node, first, std::midpoint(first, end), found);
        collect(box, 2 * node + 1, std::midpoint(first, end), end, found);
        return;
    }
    for (std::size_t k = first; k < end; ++k) {
        if (items_[order_[k]].intersects(box)) found.push_back(order_[k]);
    }
}

std::vector<std::uint32_t> BoundsTree::find(const Bounds& box) const {
    std::vector<std::uint32_t> found;
    collect(box, 1, 0, items_.size(), found);
    std::ranges::sort(found);
    return found;
}

}  // namespace springtide
