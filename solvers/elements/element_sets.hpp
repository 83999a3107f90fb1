// Sorts a model's elements into the items that kernels take, and lays out their gather.
#pragma once

#include "engine/model/model.hpp"
#include "kernels/source.hpp"

namespace springtide {

// An item is one element, with 4 points, or a cell of five, with 8.
template <std::size_t Points>
struct ElementItems {
    std::vector<std::array<std::uint32_t, Points>> points;
    std::vector<std::uint32_t> kind_indices;
};

template <class Real>
struct ElementSets {
    // Without `by_cells`, every element is an item of its own.
    ElementSets(const Model& model, bool by_cells);

    ElementItems<4> singles;
    ElementItems<8> cells;
    std::vector<typename kernels::Source<Real>::ElementKind> kinds;
};

// The corners of each group of items, in order of point, as kernels/elements.h describes them.
struct Grouping {
    struct Huddle {
        std::uint32_t slot;  // its point, until the slots are planned
        std::uint32_t seats;
    };

    // `points` has `width` for each item.
    Grouping(const std::uint32_t* points, std::size_t items, std::size_t width);

    std::vector<std::uint16_t> seats;
    std::vector<std::uint32_t> starts{0};
    std::vector<Huddle> huddles;
};

}  // namespace springtide
