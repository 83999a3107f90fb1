#include <array>

#include "engine/io/hdf5/hdf5.hpp"

namespace springtide::hdf5 {
namespace {

Handle utf8_links() {
    Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_char_encoding(links, H5T_CSET_UTF8));
    return links;
}

Handle create_growing(hid_t parent, const std::string& name, hid_t type, hsize_t columns,
                      hsize_t chunk_rows) {
    const int rank = columns == 1 ? 1 : 2;
    const std::array<hsize_t, 2> empty{0, columns};
    const std::array<hsize_t, 2> most{H5S_UNLIMITED, columns};
    const std::array<hsize_t, 2> chunk{chunk_rows, columns};
    const Handle space(H5Screate_simple(rank, empty.data(), most.data()));
    const Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(layout, rank, chunk.data()));
    check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
    // Rows are written once, so a cache would only copy them.
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, 0, 0, 1));
    return Handle(H5Dcreate2(parent, name.c_str(), type, space, utf8_links(), layout, access));
}

}  // namespace

Series::Series(hid_t parent, const std::string& name, hid_t stored_type, const std::string& units,
               hsize_t columns, hsize_t chunk_rows)
    : dataset_(create_growing(parent, name, stored_type, columns, chunk_rows)), columns_(columns) {
    set_text(dataset_, "units", units);
}

void Series::append_rows(hid_t type, const void* values, hsize_t rows) {
    if (rows == 0) return;
    const std::array<hsize_t, 2> start{rows_, 0};
    const std::array<hsize_t, 2> count{rows, columns_};
    const std::array<hsize_t, 2> extent{rows_ + rows, columns_};
    check(H5Dset_extent(dataset_, extent.data()));
    const Handle in_file(H5Dget_space(dataset_));
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    const Handle in_memory(H5Screate_simple(columns_ == 1 ? 1 : 2, count.data(), nullptr));
    check(H5Dwrite(dataset_, type, in_memory, in_file, H5P_DEFAULT, values));
    rows_ += rows;
}

}  // namespace springtide::hdf5
