// Images in PNG, JPEG and HDF5 files. Any thread may call these.
#pragma once

#include <filesystem>
#include <optional>

#include "engine/io/image/image_format.hpp"

namespace springtide {

enum class ImageFileKind { png, jpeg, hdf5 };

// By the extension, in either case: .png; .jpg or .jpeg; .h5, .hdf5 or .hdf.
std::optional<ImageFileKind> image_file_kind(const std::filesystem::path& path);

// Goes by the contents, whatever the name. A palette becomes RGB, and fewer than 8 bits become 8.
// Throws InputError if the file is unreadable, truncated, or past the limits on size.
Image read_image(const std::filesystem::path& path);

// The format in which this file would hold an image: whole samples of `depth` bits, or else of the
// picture's own depth, for PNG; 8 bits for JPEG; any for HDF5. Throws InputError if it cannot.
ImageFormat format_in_file(const ImageFormat& format, const std::filesystem::path& path,
                           std::optional<int> depth = {});

// The samples must be in a format that the function above gives. Replaces the file in one move, so
// that a failure leaves the old one whole. Throws InputError if it cannot be created, and RunError
// if it cannot be written.
void write_image(const std::filesystem::path& path, const ImageFormat& format, const void* samples);

inline void write_image(const std::filesystem::path& path, const Image& image) {
    write_image(path, image.format, image.bytes.data());
}

}  // namespace springtide
