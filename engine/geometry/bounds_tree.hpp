// Finds which of many walls or bodies are near a place, while a model is set up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/geometry/shape.hpp"

namespace springtide {

inline Bounds vicinity(const Vector& point, double reach = 0) {
    return grown(Bounds(point), reach);
}

class BoundsTree {
  public:
    BoundsTree() = default;
    explicit BoundsTree(std::vector<Bounds> items);

    // Whether the test passes for the index of any item that meets the box. It tries them in order.
    template <class Test>
    bool any_in(const Bounds& box, Test test) const {
        if (items_.size() > few) return std::ranges::any_of(find(box), test);
        for (std::uint32_t k = 0; k < items_.size(); ++k) {
            if (items_[k].intersects(box) && test(k)) return true;
        }
        return false;
    }

    template <class Visit>
    void for_each_in(const Bounds& box, Visit visit) const {
        any_in(box, [&](std::uint32_t k) {
            visit(k);
            return false;
        });
    }

  private:
    static constexpr std::size_t few = 8;  // So many are quicker to go through than to search.

    void split(std::size_t node, std::size_t first, std::size_t end);
    void collect(const Bounds& box, std::size_t node, std::size_t first, std::size_t end,
                 std::vector<std::uint32_t>& found) const;
    [[nodiscard]] std::vector<std::uint32_t> find(const Bounds& box) const;

    std::vector<Bounds> items_;
    std::vector<std::uint32_t> order_;  // Each node has a run of it, which its children halve.
    std::vector<Bounds> nodes_;         // The root is 1, and the children of k are 2k and 2k + 1.
};

}  // namespace springtide
