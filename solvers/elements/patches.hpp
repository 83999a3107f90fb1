// Cuts the solids into the patches that coast: see kernels/solids/coasting.hpp.
#pragma once

#include <optional>

#include "kernels/solids/coasting.hpp"
#include "solvers/elements/element_sets.hpp"

namespace springtide {

template <class Real>
struct Patches {
    using Coast = kernels::Coast<Real>;

    std::vector<kernels::Patch> list;
    std::vector<std::uint32_t> points;
    std::vector<typename Coast::Cell> cells;
    std::vector<typename Coast::Single> singles;
    std::size_t bytes = 0;  // of the largest
};

// At most `most` patches of `most_bytes` each, or nothing if the solids do not fit in those.
template <class Real>
std::optional<Patches<Real>> cut_into_patches(const std::vector<Vector>& rest,
                                              const ElementSets<Real>& sets, std::size_t most,
                                              std::size_t most_bytes);

}  // namespace springtide
