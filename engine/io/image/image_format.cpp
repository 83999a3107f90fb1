#include "engine/io/image/image_format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

// Calls `use` with a value of the samples' type.
template <class Use>
void with_type_of(Sample sample, Use use) {
    switch (sample) {
        case Sample::uint8:
            return use(std::uint8_t{});
        case Sample::uint16:
            return use(std::uint16_t{});
        case Sample::int32:
            return use(std::int32_t{});
        case Sample::real:
            return use(float{});
    }
}

}  // namespace

void check_image_size(std::uint64_t width, std::uint64_t height, const std::string& place) {
    if (width == 0 || height == 0)
        throw InputError(place, fmt::format("an image of {}×{} has no pixels.", width, height));
    if (std::max(width, height) <= longest_image_side && width * height <= most_image_pixels)
        return;
    throw InputError(place, fmt::format("an image of {}×{} is too large. The limits are 65,535 "
                                        "pixels a side and 268,435,456 (16384×16384) in all.",
                                        width, height));
}

ImageFormat as_unit_reals(ImageFormat format) {
    if (format.sample != Sample::real) format.bits = format.depth();
    format.sample = Sample::real;
    format.in_levels = false;
    return format;
}

ImageFormat as_levels(ImageFormat format, int bits) {
    format.sample = bits <= 8 ? Sample::uint8 : Sample::uint16;
    format.bits = bits;
    format.in_levels = false;
    return format;
}

std::string describe(const ImageFormat& format) {
    constexpr std::array layouts{"grey", "grey and alpha", "RGB", "RGBA"};
    const bool whole = format.sample == Sample::uint8 || format.sample == Sample::uint16;
    return fmt::format(
        "{}×{} {}{}, {}", format.width, format.height,
        format.colour == ColourTransform::none ? layouts.at(format.channels - 1) : "YCbCr",
        format.wavelet.levels > 0 ? " in wavelet bands" : "",
        whole ? fmt::format("{} bits", format.depth())
              : (format.sample == Sample::real ? "reals" : "signed integers"));
}

ExactImage exact(const Image& image) {
    ExactImage result{image.format, std::vector<double>(image.format.samples())};
    with_type_of(image.format.sample, [&]<class Value>(Value) {
        std::copy_n(image.samples<Value>(), result.values.size(), result.values.begin());
    });
    return result;
}

Image stored(const ExactImage& image) {
    Image result(image.format);
    with_type_of(image.format.sample, [&]<class Value>(Value) {
        std::transform(image.values.begin(), image.values.end(), result.samples<Value>(),
                       [](double value) { return Value(value); });
    });
    return result;
}

}  // namespace springtide
