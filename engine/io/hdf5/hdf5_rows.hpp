// Reads a dataset as rows of a C++ type.
#pragma once

#include <array>
#include <optional>

#include "engine/io/hdf5/hdf5.hpp"

namespace springtide::hdf5 {

template <class Row, class Number>
constexpr hsize_t columns_of = sizeof(Row) / sizeof(Number);  // NOLINT(bugprone-sizeof-expression)

// Rows of one or more numbers each: all of them, or so many from `first`.
template <class Row, class Number = Row>
std::vector<Row> rows_of(hid_t file, const std::string& name, std::optional<hsize_t> count = {},
                         hsize_t first = 0) {
    constexpr hsize_t columns = columns_of<Row, Number>;
    const Handle dataset = open(file, name);
    std::vector<hsize_t> shape = shape_of(dataset);
    require_fit(shape.size() == (columns == 1 ? 1 : 2) && (columns == 1 || shape[1] == columns) &&
                    first <= shape[0] && count.value_or(0) <= shape[0] - first,
                name);
    shape[0] = count.value_or(shape[0]);
    std::vector<Row> rows(shape[0]);
    if (rows.empty()) return rows;
    const std::array<hsize_t, 2> start{first, 0};
    const Handle stored(H5Dget_space(dataset));
    const Handle wanted(H5Screate_simple(int(shape.size()), shape.data(), nullptr));
    if (H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr) <
            0 ||
        H5Dread(dataset, type_of<Number>(), wanted, stored, H5P_DEFAULT, rows.data()) < 0)
        throw Error(name + " is damaged");
    return rows;
}

}  // namespace springtide::hdf5
