// Contact keeps a slip for each point of a surface. A saved state has one for each point of a
// solid.
#pragma once

#include "engine/step/saved_store.hpp"
#include "solvers/contact/surfaces.hpp"

namespace springtide {

template <class Real, class Vec4>
void save_slips(SavedState& state, const std::string& name, std::size_t columns,
                const Buffer<Vec4>& slips, const Surfaces<Real>& surfaces, std::size_t points) {
    const auto listed = surfaces.points.download(slips.size());
    const std::vector<Vec4> values = slips.download();
    std::vector<Vec4> rows(points);
    for (std::size_t s = 0; s < listed.size(); ++s) rows[listed[s].point] = values[s];
    put_rows(state, name, rows, columns);
}

template <class Real, class Vec4>
void restore_slips(const SavedState& state, const std::string& name, std::size_t columns,
                   Buffer<Vec4>& slips, const Surfaces<Real>& surfaces, std::size_t points) {
    const auto listed = surfaces.points.download(slips.size());
    const std::vector<Vec4> rows = get_rows<Vec4>(state, name, points, columns);
    std::vector<Vec4> values(listed.size());
    for (std::size_t s = 0; s < listed.size(); ++s) values[s] = rows[listed[s].point];
    slips.upload(values);
}

}  // namespace springtide
