// Sorts a model's elements into the items that kernels take, and lays out their gather.
#pragma once

#include "engine/model/model.hpp"
#include "kernels/physics/source.hpp"

namespace springtide {

// Elements of cloth, with 4 points, or cells, with 8.
template <std::size_t Points, class Kind>
struct ElementItems {
    std::vector<std::array<std::uint32_t, Points>> points;
    std::vector<std::uint32_t> kind_indices;
    std::vector<Kind> kinds;
};

template <class Real>
struct ElementSets {
    explicit ElementSets(const Model& model);

    ElementItems<4, typename kernels::Source<Real>::ElementKind> singles;
    ElementItems<8, typename kernels::Source<Real>::CellKind> cells;
};

// The corners of each group of items, in order of point, as kernels/solids/elements.h describes
// them.
struct Grouping {
    struct CornerRun {
        std::uint32_t slot;  // its point, until the slots are planned
        std::uint32_t tile_places;
    };

    // `points` has `width` for each item.
    Grouping(const std::uint32_t* points, std::size_t items, std::size_t width);

    std::vector<std::uint16_t> tile_places;
    std::vector<std::uint32_t> starts{0};
    std::vector<CornerRun> corner_runs;
};

}  // namespace springtide
