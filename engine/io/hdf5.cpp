#include "engine/io/hdf5.hpp"

#include <array>

namespace springtide::hdf5 {
namespace {

// The innermost message of the library's error stack, or the system's own words within it.
[[noreturn]] void throw_last_error() {
    std::string reason = "HDF5 gave no reason";
    const auto keep = [](unsigned depth, const H5E_error2_t* error, void* text) {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &reason);
    const std::string marker = "error message = '";
    if (const std::size_t at = reason.find(marker); at != std::string::npos) {
        reason = reason.substr(at + marker.size());
        reason = reason.substr(0, reason.find('\''));
    }
    throw Error(reason);
}

template <class Result>
Result check(Result result) {
    if (result < 0) throw_last_error();
    return result;
}

// Errors become exceptions, so the library need not print them. The setting is per thread.
void quieten() {
    // After a failed write, the library's own clean-up at exit can crash.
    [[maybe_unused]] static const herr_t once = H5dont_atexit();
    check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
}

Handle text_type() {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

Handle utf8_links() {
    Handle links(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_char_encoding(links, H5T_CSET_UTF8));
    return links;
}

void set_attribute(hid_t object, const char* name, hid_t type, const Handle& space,
                   const void* value) {
    const Handle attribute(has_attribute(object, name)
                               ? H5Aopen(object, name, H5P_DEFAULT)
                               : H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, value));
}

void get_attribute(hid_t object, const char* name, hid_t type, void* value) {
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
        throw Error(std::string("the attribute ") + name + " is not a single value");
    }
    check(H5Aread(attribute, type, value));
}

Handle scalar() { return Handle(H5Screate(H5S_SCALAR)); }
Handle line_of(hsize_t length) { return Handle(H5Screate_simple(1, &length, nullptr)); }

std::string take(char* text) {
    std::string copy = text == nullptr ? "" : text;
    check(H5free_memory(text));
    return copy;
}

std::size_t size_of(hid_t dataset) {
    return std::size_t(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))));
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

Handle::Handle(hid_t id) : id_(check(id)) {}

// Writers flush first, which is where a failure is reported.
Handle::~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
}

Handle create_file(const std::string& path, bool overwrite) {
    quieten();
    return Handle(H5Fcreate(path.c_str(), overwrite ? H5F_ACC_TRUNC : H5F_ACC_EXCL, H5P_DEFAULT,
                            H5P_DEFAULT));
}

Handle open_file(const std::string& path) {
    quieten();
    return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
}

void flush(hid_t file) { check(H5Fflush(file, H5F_SCOPE_GLOBAL)); }

Handle create_group(hid_t parent, const std::string& name) {
    const Handle order(H5Pcreate(H5P_GROUP_CREATE));
    check(H5Pset_link_creation_order(order, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, order, H5P_DEFAULT));
}

Handle open(hid_t parent, const std::string& path) {
    return Handle(H5Oopen(parent, path.c_str(), H5P_DEFAULT));
}

std::vector<std::string> members_of(hid_t group) {
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    check(H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, add, &names));
    return names;
}

void set_text(hid_t object, const char* name, const std::string& text) {
    const char* const pointer = text.c_str();
    set_attribute(object, name, text_type(), scalar(), &pointer);
}

void set_ascii(hid_t object, const char* name, const std::string& text) {
    const Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, text.size()));
    check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    set_attribute(object, name, type, scalar(), text.data());
}

void set_integer(hid_t object, const char* name, std::int64_t value) {
    set_attribute(object, name, H5T_NATIVE_INT64, scalar(), &value);
}

void set_integers(hid_t object, const char* name, std::span<const std::int64_t> values) {
    set_attribute(object, name, H5T_NATIVE_INT64, line_of(values.size()), values.data());
}

void set_real(hid_t object, const char* name, double value) {
    set_attribute(object, name, H5T_NATIVE_DOUBLE, scalar(), &value);
}

bool has_attribute(hid_t object, const char* name) { return check(H5Aexists(object, name)) > 0; }

std::string get_text(hid_t object, const char* name) {
    char* text = nullptr;
    get_attribute(object, name, text_type(), &text);
    return take(text);
}

std::int64_t get_integer(hid_t object, const char* name) {
    std::int64_t value = 0;
    get_attribute(object, name, H5T_NATIVE_INT64, &value);
    return value;
}

double get_real(hid_t object, const char* name) {
    double value = 0;
    get_attribute(object, name, H5T_NATIVE_DOUBLE, &value);
    return value;
}

void write_names(hid_t parent, const char* name, const std::vector<std::string>& names) {
    std::vector<const char*> pointers;
    pointers.reserve(names.size());
    for (const std::string& one : names) pointers.push_back(one.c_str());
    const Handle dataset(H5Dcreate2(parent, name, text_type(), line_of(names.size()), H5P_DEFAULT,
                                    H5P_DEFAULT, H5P_DEFAULT));
    if (!names.empty())
        check(H5Dwrite(dataset, text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
}

std::vector<std::string> read_names(hid_t dataset) {
    std::vector<char*> pointers(size_of(dataset));
    if (!pointers.empty())
        check(H5Dread(dataset, text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
    std::vector<std::string> names;
    names.reserve(pointers.size());
    for (char* pointer : pointers) names.push_back(take(pointer));
    return names;
}

std::vector<hsize_t> shape_of(hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    std::vector<hsize_t> shape(std::size_t(check(H5Sget_simple_extent_ndims(space))));
    check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
    return shape;
}

std::vector<double> read_reals(hid_t dataset) {
    std::vector<double> values(size_of(dataset));
    if (!values.empty())
        check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return values;
}

std::vector<double> read_rows(hid_t dataset, hsize_t first, hsize_t rows) {
    std::vector<hsize_t> shape = shape_of(dataset);
    if (shape.empty() || shape.size() > 2 || first > shape[0] || rows > shape[0] - first)
        throw Error("a dataset is too short");
    shape[0] = rows;
    std::vector<double> values(rows * (shape.size() == 2 ? shape[1] : 1));
    if (values.empty()) return values;
    const std::array<hsize_t, 2> start{first, 0};
    const Handle stored(H5Dget_space(dataset));
    check(
        H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE,
                  Handle(H5Screate_simple(int(shape.size()), shape.data(), nullptr)), stored,
                  H5P_DEFAULT, values.data()));
    return values;
}

Series::Series(hid_t parent, const std::string& name, hid_t stored_type, const std::string& units,
               hsize_t columns, hsize_t chunk_rows)
    : dataset_(create_growing(parent, name, stored_type, columns, chunk_rows)), columns_(columns) {
    set_text(dataset_, "units", units);
}

void Series::append_rows(hid_t type, const void* values, hsize_t rows) {
    if (rows == 0) return;
    quieten();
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
