// The little of HDF5 that run files need, with owned handles and checked calls.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace springtide::hdf5 {

class Error : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

// Throws Error, with the library's reason for its last failure.
[[noreturn]] void throw_last_error();

template <class Result>
Result check(Result result) {
    if (result < 0) throw_last_error();
    return result;
}

// Any HDF5 identifier.
class Handle {
  public:
    // Throws Error, with the library's reason, if `id` reports a failure.
    explicit Handle(hid_t id);
    Handle(Handle&& other) noexcept : id_(other.id_) { other.id_ = H5I_INVALID_HID; }
    Handle& operator=(Handle&&) = delete;
    ~Handle();

    // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the identifier in every call.
    operator hid_t() const { return id_; }

  private:
    hid_t id_;
};

template <class Value>
hid_t type_of() {
    if constexpr (std::is_same_v<Value, float>) return H5T_NATIVE_FLOAT;
    if constexpr (std::is_same_v<Value, double>) return H5T_NATIVE_DOUBLE;
    if constexpr (std::is_same_v<Value, std::uint8_t>) return H5T_NATIVE_UINT8;
    if constexpr (std::is_same_v<Value, std::uint32_t>) return H5T_NATIVE_UINT32;
    if constexpr (std::is_same_v<Value, std::uint64_t>) return H5T_NATIVE_UINT64;
    if constexpr (std::is_same_v<Value, std::int64_t>) return H5T_NATIVE_INT64;
}

// Whether this build of HDF5 lets several threads call it at once.
bool is_thread_safe();

// Without `overwrite`, an existing file is an error.
Handle create_file(const std::string& path, bool overwrite);
// One that is never on a disk. Its name must differ from those of other files.
Handle create_in_memory(const std::string& name);
// Flushes such a file, and gives its bytes.
std::string image_of(hid_t file);
Handle open_file(const std::string& path, bool to_change = false);
void flush(hid_t file);

// Its members are listed in the order in which they were made.
Handle create_group(hid_t parent, const std::string& name);
Handle open(hid_t parent, const std::string& path);
std::vector<std::string> members_of(hid_t group);

// These replace an attribute that is already there. `set_ascii` writes a string of fixed length.
void set_text(hid_t object, const char* name, const std::string& text);
void set_ascii(hid_t object, const char* name, const std::string& text);
void set_integer(hid_t object, const char* name, std::int64_t value);
void set_integers(hid_t object, const char* name, std::span<const std::int64_t> values);

bool has_attribute(hid_t object, const char* name);
std::string get_text(hid_t object, const char* name);
std::int64_t get_integer(hid_t object, const char* name);
double get_real(hid_t object, const char* name);

void write_names(hid_t parent, const char* name, const std::vector<std::string>& names);
std::vector<std::string> read_names(hid_t dataset);
std::vector<hsize_t> shape_of(hid_t dataset);
// Its number of values. Throws Error if that is far more than its file could hold.
std::size_t count_of(hid_t dataset);
// How many values a file of this size could hold.
double most_values(hid_t file);
std::vector<double> read_reals(hid_t dataset);
std::vector<double> read_rows(hid_t dataset, hsize_t first, hsize_t rows);

// A dataset that grows by rows: [rows] with one column, and [rows, columns] otherwise.
class Series {
  public:
    Series(hid_t parent, const std::string& name, hid_t stored_type, const std::string& units,
           hsize_t columns = 1, hsize_t chunk_rows = 256);

    [[nodiscard]] hid_t dataset() const { return dataset_; }
    [[nodiscard]] std::int64_t rows() const { return std::int64_t(rows_); }

    // Values are converted to the stored type.
    template <class Value>
    void append(const Value* values, std::size_t rows) {
        append_rows(type_of<Value>(), values, rows);
    }

    template <class Value>
    void push(Value value) {
        append(&value, 1);
    }

  private:
    void append_rows(hid_t type, const void* values, hsize_t rows);

    Handle dataset_;
    hsize_t columns_;
    hsize_t rows_ = 0;
};

inline void require_fit(bool fits, const std::string& name) {
    if (!fits) throw Error(name + " does not fit the rest of it");
}

}  // namespace springtide::hdf5
