#include <fmt/format.h>
#include <png.h>
#include <zlib.h>

#include <array>
#include <bit>

#include "engine/base/errors.hpp"
#include "engine/io/image/image_codecs.hpp"

namespace springtide {
namespace {

const std::string& name_in(png_structp png) {
    return *static_cast<const std::string*>(png_get_error_ptr(png));
}

[[noreturn]] void refuse_truncated(const std::string& name) {
    throw InputError(name, "the PNG file is truncated: it ends before its image does.");
}

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

struct PngState {
    PngState(bool to_write, const std::string& name, png_error_ptr fail)
        : writing(to_write),
          png((writing ? png_create_write_struct : png_create_read_struct)(
              PNG_LIBPNG_VER_STRING, const_cast<std::string*>(&name), fail, ignore_warning)),
          info(png_create_info_struct(png)) {
        if (info == nullptr) throw std::bad_alloc();
    }
    PngState(const PngState&) = delete;
    PngState& operator=(const PngState&) = delete;
    ~PngState() {
        writing ? png_destroy_write_struct(&png, &info)
                : png_destroy_read_struct(&png, &info, nullptr);
    }

    bool writing;
    png_structp png;
    png_infop info;
};

}  // namespace

Image decode_png(std::FILE* file, std::uintmax_t file_bytes, const std::string& name) {
    const PngState state(false, name, [](png_structp png, png_const_charp message) {
        throw InputError(name_in(png), fmt::format("the PNG file is damaged: {}.", message));
    });
    png_structp png = state.png;
    png_set_read_fn(png, file, [](png_structp reader, png_bytep to, std::size_t count) {
        if (std::fread(to, 1, count, static_cast<std::FILE*>(png_get_io_ptr(reader))) != count)
            refuse_truncated(name_in(reader));
    });
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours have a clearer message.
    png_read_info(png, state.info);
    ImageFormat format{png_get_image_width(png, state.info), png_get_image_height(png, state.info)};
    check_image_size(format.width, format.height, name);
    // A stub that claims to be huge is refused before memory is taken for it.
    constexpr std::size_t best_deflate_ratio = 1032;
    if (png_get_rowbytes(png, state.info) * format.height / best_deflate_ratio > file_bytes)
        refuse_truncated(name);

    png_set_expand(png);
    if (std::endian::native == std::endian::little) png_set_swap(png);
    const int sweeps = png_set_interlace_handling(png);
    png_read_update_info(png, state.info);
    format.channels = png_get_channels(png, state.info);
    Image image(as_levels(format, png_get_bit_depth(png, state.info)));
    const std::size_t pitch = image.bytes.size() / format.height;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (std::size_t row = 0; row < format.height; ++row)
            png_read_row(png, &image.bytes[row * pitch], nullptr);
    }
    png_read_end(png, nullptr);
    return image;
}

std::string encode_png(const ImageFormat& format, const std::uint8_t* samples,
                       const std::string& name) {
    const PngState state(true, name, [](png_structp png, png_const_charp message) {
        throw RunError(fmt::format("{}: cannot encode it: {}.", name_in(png), message));
    });
    png_structp png = state.png;
    std::string bytes;
    const auto append = [](png_structp writer, png_bytep from, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(writer))
            ->append(reinterpret_cast<const char*>(from), count);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGB_ALPHA};
    png_set_IHDR(png, state.info, format.width, format.height, 8 * int(format.sample_bytes()),
                 types.at(format.channels - 1), PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    // Encoding is the slowest part of making a frame, so it tries one filter and looks only for
    // runs.
    png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, state.info);
    if (std::endian::native == std::endian::little) png_set_swap(png);
    const std::size_t pitch = format.bytes() / format.height;
    for (std::size_t row = 0; row < format.height; ++row) png_write_row(png, samples + row * pitch);
    png_write_end(png, nullptr);
    return bytes;
}

}  // namespace springtide
