// Each kind of image file. `name` is for messages. The libraries for PNG and JPEG report an error
// through a function that must not return, so ours throw, and the stack unwinds through theirs.
#pragma once

#include <cstdio>

#include "engine/io/image/image_format.hpp"

namespace springtide {

Image decode_png(std::FILE* file, std::uintmax_t file_bytes, const std::string& name);
Image decode_jpeg(std::FILE* file, const std::string& name);
Image read_hdf5_image(const std::string& path);

// These give the bytes of a file.
std::string encode_png(const ImageFormat& format, const std::uint8_t* samples,
                       const std::string& name);
std::string encode_jpeg(const ImageFormat& format, const std::uint8_t* samples,
                        const std::string& name);
std::string encode_hdf5(const ImageFormat& format, const std::uint8_t* samples,
                        const std::string& name);

}  // namespace springtide
