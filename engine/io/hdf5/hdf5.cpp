#include "engine/io/hdf5/hdf5.hpp"

#include <array>
#include <filesystem>
#include <fstream>

#include "engine/io/file/plain_file.hpp"

namespace springtide::hdf5 {
namespace {

// Errors become exceptions, so the library need not print them. The setting is per thread.
void quieten() {
    // After a failed write, the library's own clean-up at exit can crash.
    [[maybe_unused]] static const herr_t once = H5dont_atexit();
    check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
}

// The library fails where flock(2) does, as it may on NFS and on Cray's file systems.
Handle access_with(bool locks) {
    Handle access(H5Pcreate(H5P_FILE_ACCESS));
    if (!locks) check(H5Pset_file_locking(access, false, true));
    return access;
}

Handle text_type() {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

void set_attribute(hid_t object, const char* name, hid_t type, const Handle& space,
                   const void* value) {
    const Handle attribute(has_attribute(object, name)
                               ? H5Aopen(object, name, H5P_DEFAULT)
                               : H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, value));
}

void get_attribute(hid_t object, const char* name, hid_t type, void* value) {
    if (!has_attribute(object, name))
        throw Error(std::string("the attribute ") + name + " is missing");
    const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
        throw Error(std::string("the attribute ") + name + " is not a single value");
    }
    if (H5Aread(attribute, type, value) < 0)
        throw Error(std::string("the attribute ") + name + " is damaged, or of the wrong type");
}

Handle scalar() { return Handle(H5Screate(H5S_SCALAR)); }
Handle line_of(hsize_t length) { return Handle(H5Screate_simple(1, &length, nullptr)); }

std::string take(char* text) {
    std::string copy = text == nullptr ? "" : text;
    check(H5free_memory(text));
    return copy;
}

// What is wrong with a file that the library would not open, where plain words can say.
void explain_refusal(const std::string& path, const std::string& reason) {
    std::string start(4, '\0');
    std::ifstream file(path, std::ios::binary);
    if (!file) return;
    if (file.read(start.data(), 4).gcount() == 0) throw Error("the file is empty");
    if (start != "\x89HDF") throw Error("it is not an HDF5 file");
    if (reason == "Resource temporarily unavailable")
        throw Error("another program has it open for writing");
    const std::string marker = "stored_eof = ";
    if (const std::size_t at = reason.find(marker); at != std::string::npos) {
        throw Error("it is cut short, at " + std::to_string(file.seekg(0, std::ios::end).tellg()) +
                    " of its " + reason.substr(at + marker.size()) + " bytes");
    }
    throw Error("it is damaged (" + reason + ")");
}

}  // namespace

// The innermost message of the library's error stack, or the system's own words within it.
void throw_last_error() {
    std::string reason = "HDF5 gave no reason";
    const auto keep = [](unsigned depth, const H5E_error2_t* error, void* text) {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &reason);
    H5Eclear2(H5E_DEFAULT);  // A thread that ends would leak its stack.
    const std::string marker = "error message = '";
    if (const std::size_t at = reason.find(marker); at != std::string::npos) {
        reason = reason.substr(at + marker.size());
        reason = reason.substr(0, reason.find('\''));
    }
    throw Error(reason);
}

Handle::Handle(hid_t id) : id_(check(id)) {}

// Writers flush first, which is where a failure is reported.
Handle::~Handle() {
    if (id_ >= 0 && H5Idec_ref(id_) < 0) H5Eclear2(H5E_DEFAULT);
}

bool is_thread_safe() {
    hbool_t safe = false;
    check(H5is_library_threadsafe(&safe));
    return safe;
}

Handle create_file(const std::string& path, bool overwrite) {
    quieten();
    return Handle(H5Fcreate(path.c_str(), overwrite ? H5F_ACC_TRUNC : H5F_ACC_EXCL, H5P_DEFAULT,
                            access_with(false)));
}

Handle create_in_memory(const std::string& name) {
    quieten();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    check(H5Pset_fapl_core(access, 1U << 20U, false));
    check(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST));
    return Handle(H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
}

std::string image_of(hid_t file) {
    flush(file);
    std::string image(std::size_t(check(H5Fget_file_image(file, nullptr, 0))), '\0');
    check(H5Fget_file_image(file, image.data(), image.size()));
    return image;
}

Handle open_file(const std::string& path, bool to_change) {
    quieten();
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored)) throw Error("it is a folder");
    if (std::filesystem::is_other(path, ignored)) throw Error("it is not a plain file");
    try {
        return Handle(H5Fopen(path.c_str(), to_change ? H5F_ACC_RDWR : H5F_ACC_RDONLY,
                              access_with(can_be_locked(path))));
    } catch (const Error& error) {
        explain_refusal(path, error.what());
        throw;
    }
}

void flush(hid_t file) { check(H5Fflush(file, H5F_SCOPE_GLOBAL)); }

Handle create_group(hid_t parent, const std::string& name) {
    const Handle order(H5Pcreate(H5P_GROUP_CREATE));
    check(H5Pset_link_creation_order(order, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
    return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, order, H5P_DEFAULT));
}

Handle open(hid_t parent, const std::string& path) {
    quieten();
    try {
        return Handle(H5Oopen(parent, path.c_str(), H5P_DEFAULT));
    } catch (const Error& error) {
        throw Error(path + " is missing or damaged (" + error.what() + ")");
    }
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
    std::vector<char*> pointers(count_of(dataset));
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

double most_values(hid_t file) {
    hsize_t bytes = 0;
    check(H5Fget_filesize(file, &bytes));
    // The margin is for a file that another program has compressed.
    return 256 * double(bytes);
}

static std::size_t bounded_count(hid_t dataset, const std::vector<hsize_t>& shape) {
    double count = 1;
    for (const hsize_t length : shape) count *= double(length);
    if (count > most_values(Handle(H5Iget_file_id(dataset))))
        throw Error("a dataset claims more values than the file holds");
    return std::size_t(count);
}

std::size_t count_of(hid_t dataset) { return bounded_count(dataset, shape_of(dataset)); }

std::vector<double> read_reals(hid_t dataset) {
    std::vector<double> values(count_of(dataset));
    if (!values.empty())
        check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    return values;
}

std::vector<double> read_rows(hid_t dataset, hsize_t first, hsize_t rows) {
    std::vector<hsize_t> shape = shape_of(dataset);
    if (shape.empty() || shape.size() > 2 || (rows > 0 && shape.back() == 0) || first > shape[0] ||
        rows > shape[0] - first)
        throw Error("a dataset is too short");
    shape[0] = rows;
    std::vector<double> values(bounded_count(dataset, shape));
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

}  // namespace springtide::hdf5
