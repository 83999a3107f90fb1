#include "engine/io/image/image_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/image/image_codecs.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide {
namespace {

ImageFileKind kind_to_write(const std::filesystem::path& path) {
    if (const std::optional<ImageFileKind> kind = image_file_kind(path)) return *kind;
    throw InputError(path.string(), "the name must end in .png, .jpg or .h5.");
}

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

std::optional<ImageFileKind> image_file_kind(const std::filesystem::path& path) {
    const auto is = [&](std::string_view extension) {
        return same_ignoring_case(path.extension().string(), extension);
    };
    if (is(".png")) return ImageFileKind::png;
    if (is(".jpg") || is(".jpeg")) return ImageFileKind::jpeg;
    if (is(".h5") || is(".hdf5") || is(".hdf")) return ImageFileKind::hdf5;
    return std::nullopt;
}

Image read_image(const std::filesystem::path& path) {
    const std::string name = path.string();
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (!error && !std::filesystem::is_regular_file(status))
        throw InputError(name, "this is not a plain file.");
    note_input(path);
    const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(name.c_str(), "rb"));
    if (!file) throw InputError(name, fmt::format("cannot read it: {}.", std::strerror(errno)));

    std::array<char, 4> first{};
    const std::string_view signature(first.data(),
                                     std::fread(first.data(), 1, first.size(), file.get()));
    if (signature.empty() || std::fseek(file.get(), 0, SEEK_SET) != 0)
        throw InputError(name, "the file is empty.");
    if (signature == "\x89PNG")
        return decode_png(file.get(), std::filesystem::file_size(path, error), name);
    if (signature.starts_with("\xff\xd8")) return decode_jpeg(file.get(), name);
    // An HDF5 file may start with a block of its user's own.
    if (signature == "\x89HDF" || image_file_kind(path) == ImageFileKind::hdf5)
        return read_hdf5_image(name);
    throw InputError(name, "this is not a PNG, JPEG or HDF5 file.");
}

ImageFormat format_in_file(const ImageFormat& format, const std::filesystem::path& path,
                           std::optional<int> depth) {
    const ImageFileKind kind = kind_to_write(path);
    if (kind == ImageFileKind::hdf5) return format;
    if (!format.is_picture()) {
        throw InputError(path.string(), fmt::format("it cannot hold the signed values of {}. Name "
                                                    "an .h5 file, or end with the inverse pass.",
                                                    describe(format)));
    }
    if (kind == ImageFileKind::png)
        return as_levels(format, depth.value_or(format.depth() > 8 ? 16 : 8));
    if (depth == 16)
        throw InputError(path.string(), "JPEG has 8 bits. For --depth 16, name a .png file.");
    constexpr std::uint32_t longest_jpeg_side = 65'500;
    if (std::max(format.width, format.height) > longest_jpeg_side)
        throw InputError(path.string(),
                         "JPEG holds at most 65,500 pixels a side. Name a .png file.");
    return as_levels(format, 8);
}

void write_image(const std::filesystem::path& path, const ImageFormat& format,
                 const void* samples) {
    const ImageFileKind kind = kind_to_write(path);
    if (format_in_file(format, path).sample != format.sample)
        throw std::logic_error("an image was not converted for its file");
    constexpr std::array encoders{encode_png, encode_jpeg, encode_hdf5};
    write_text_file(path, encoders.at(std::size_t(kind))(
                              format, static_cast<const std::uint8_t*>(samples), path.string()));
}

}  // namespace springtide
