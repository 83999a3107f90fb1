// What all readers of a run's files check.
#pragma once

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/io/hdf5/hdf5.hpp"

namespace springtide {

constexpr std::int64_t run_format_version = 1;

// A run has this until its first checkpoint, so that --resume may start it again.
constexpr const char* awaits_checkpoint_attribute = "awaits_checkpoint";

// Gives what `read` gives, and turns a failure of HDF5's into an InputError.
template <class Read>
auto reading_run(const std::string& path, Read read) {
    try {
        return read();
    } catch (const hdf5::Error& error) {
        throw InputError(path, fmt::format("cannot read it as a run: {}.", error.what()));
    }
}

// Gives the version in this attribute. Throws InputError unless it is from 1 to `newest`.
inline std::int64_t check_format_version(hid_t file, const char* attribute, std::int64_t newest,
                                         const std::string& path) {
    const std::int64_t version = hdf5::get_integer(file, attribute);
    if (version < 1)
        throw InputError(
            path, fmt::format("it has format version {}, and there is none below 1.", version));
    if (version <= newest) return version;
    const std::string writer =
        hdf5::has_attribute(file, "springtide_version")
            ? ", from Springtide " + hdf5::get_text(file, "springtide_version")
            : "";
    throw InputError(path, fmt::format("it has format version {}{}, and this Springtide ({}) reads "
                                       "up to {}. Use a newer one.",
                                       version, writer, SPRINGTIDE_VERSION, newest));
}

}  // namespace springtide
