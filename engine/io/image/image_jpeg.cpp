#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "engine/base/errors.hpp"
#include "engine/io/image/image_codecs.hpp"

// These need FILE and size_t to be declared, and come in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace springtide {
namespace {

constexpr int quality = 95;
constexpr int exif_marker = JPEG_APP0 + 1;

[[noreturn]] void fail(j_common_ptr state) {
    const std::string& name = *static_cast<const std::string*>(state->client_data);
    std::array<char, JMSG_LENGTH_MAX> message{};
    state->err->format_message(state, message.data());
    if (state->is_decompressor == FALSE)
        throw RunError(fmt::format("{}: cannot encode it: {}.", name, message.data()));
    if (state->err->msg_code == JWRN_JPEG_EOF)
        throw InputError(name, "the JPEG file is truncated: it ends before its image does.");
    throw InputError(name, fmt::format("cannot decode this JPEG file: {}.", message.data()));
}

// For these the library only warns, and makes up the missing pixels.
void fail_if_pixels_are_lost(j_common_ptr state, int level) {
    const int code = state->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        fail(state);
}

template <class Codec>
struct JpegState : Codec {
    explicit JpegState(const std::string& name) : Codec{} {
        this->err = jpeg_std_error(&errors);
        this->client_data = const_cast<std::string*>(&name);
        errors.error_exit = fail;
        errors.emit_message = fail_if_pixels_are_lost;
    }
    JpegState(const JpegState&) = delete;
    JpegState& operator=(const JpegState&) = delete;
    ~JpegState() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Codec*>(this))); }

    jpeg_error_mgr errors{};
};

// Exif's orientation, from 1 to 8, in which 1 is upright. It is a tag in a TIFF directory.
unsigned orientation_in(jpeg_saved_marker_ptr marker) {
    constexpr std::string_view header("Exif\0\0", 6);
    for (; marker != nullptr; marker = marker->next) {
        std::string_view tiff(reinterpret_cast<const char*>(marker->data), marker->data_length);
        if (!tiff.starts_with(header)) continue;
        tiff.remove_prefix(header.size());
        const auto number = [&](std::size_t at, std::size_t bytes) {
            std::size_t value = 0;
            for (std::size_t k = 0; k < bytes && at + bytes <= tiff.size(); ++k)
                value = value << 8U |
                        std::uint8_t(tiff[tiff.starts_with("II") ? at + bytes - 1 - k : at + k]);
            return value;
        };
        const std::size_t directory = number(4, 4);
        for (std::size_t k = 0; k < std::min(number(directory, 2), tiff.size() / 12); ++k) {
            const std::size_t entry = directory + 2 + 12 * k;
            if (number(entry, 2) == 0x112) return unsigned(number(entry + 8, 2));
        }
    }
    return 1;
}

// Cameras store a photograph as the sensor saw it, and no pass would carry the tag along.
Image upright(Image image, unsigned orientation) {
    if (orientation < 2 || orientation > 8) return image;
    const ImageFormat& from = image.format;
    const bool transposed = orientation >= 5;
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Image turned(from);
    if (transposed) std::swap(turned.format.width, turned.format.height);
    std::uint8_t* to = turned.bytes.data();
    for (std::size_t row = 0; row < turned.format.height; ++row) {
        for (std::size_t column = 0; column < turned.format.width; ++column) {
            const std::size_t x = transposed ? row : column;
            const std::size_t y = transposed ? column : row;
            const std::size_t pixel = (from_bottom ? from.height - 1 - y : y) * from.width +
                                      (from_right ? from.width - 1 - x : x);
            to = std::copy_n(&image.bytes[pixel * from.channels], from.channels, to);
        }
    }
    return turned;
}

}  // namespace

Image decode_jpeg(std::FILE* file, const std::string& name) {
    JpegState<jpeg_decompress_struct> state(name);
    jpeg_create_decompress(&state);
    jpeg_stdio_src(&state, file);
    jpeg_save_markers(&state, exif_marker, 0xffff);
    jpeg_read_header(&state, TRUE);
    check_image_size(state.image_width, state.image_height, name);
    const unsigned orientation = orientation_in(state.marker_list);
    const bool inks = state.num_components == 4;
    if (!inks && state.num_components != 1) state.out_color_space = JCS_RGB;
    jpeg_start_decompress(&state);

    Image image(as_levels(
        {state.output_width, state.output_height, state.num_components == 1 ? 1U : 3U}, 8));
    const std::size_t pitch = image.bytes.size() / state.output_height;
    std::vector<std::uint8_t> ink_row(inks ? 4 * std::size_t(state.output_width) : 0);
    while (state.output_scanline < state.output_height) {
        std::uint8_t* const row = &image.bytes[state.output_scanline * pitch];
        std::uint8_t* target = inks ? ink_row.data() : row;
        jpeg_read_scanlines(&state, &target, 1);
        // CMYK is stored inverted, as the share of light that each ink lets through.
        for (std::size_t k = 0; inks && k < pitch; ++k)
            row[k] =
                std::uint8_t((ink_row[k / 3 * 4 + k % 3] * ink_row[k / 3 * 4 + 3] + 127) / 255);
    }
    jpeg_finish_decompress(&state);
    return upright(std::move(image), orientation);
}

std::string encode_jpeg(const ImageFormat& format, const std::uint8_t* samples,
                        const std::string& name) {
    JpegState<jpeg_compress_struct> state(name);
    jpeg_create_compress(&state);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&state, &bytes, &size);
    const std::size_t colours = format.channels < 3 ? 1 : 3;
    state.image_width = format.width;
    state.image_height = format.height;
    state.input_components = int(colours);
    state.in_color_space = colours == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, quality, TRUE);
    // Colour at half resolution would smear small particles and thin lines.
    state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&state, TRUE);
    std::vector<std::uint8_t> opaque(format.width * colours);
    while (state.next_scanline < format.height) {
        auto* row = const_cast<std::uint8_t*>(samples) +
                    state.next_scanline * (format.bytes() / format.height);
        if (format.has_alpha()) {
            for (std::size_t x = 0; x < format.width; ++x)
                std::copy_n(row + x * format.channels, colours, &opaque[x * colours]);
            row = opaque.data();
        }
        jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
    const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
    return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace springtide
