// What an image is, and images in the host's memory. This knows no device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace springtide {

// The type of one number in an image: std::uint8_t, std::uint16_t, std::int32_t or float.
enum class Sample { uint8, uint16, int32, real };

enum class ColourTransform { none, reversible, irreversible };
enum class WaveletFilter { five_three, nine_seven };

constexpr int most_wavelet_levels = 32;

// The wavelet transform that an image's samples are the coefficients of.
struct Decomposition {
    WaveletFilter filter = WaveletFilter::five_three;
    int levels = 0;                // none, if 0
    Sample source = Sample::real;  // what the inverse gives back
    bool operator==(const Decomposition&) const = default;
};

// Rows run from the top and have no gaps. A pixel's channels lie side by side: grey; grey and
// alpha; red, green and blue; or those and alpha. Alpha is not premultiplied.
struct ImageFormat {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    std::uint32_t channels = 1;
    Sample sample = Sample::real;
    int bits = 0;            // of the picture that this came from; 0 leaves it to depth()
    bool in_levels = false;  // Real samples count levels, as whole ones do, instead of 0 to 1.
    ColourTransform colour = ColourTransform::none;
    Decomposition wavelet{};

    [[nodiscard]] std::size_t pixels() const { return std::size_t(width) * height; }
    [[nodiscard]] std::size_t samples() const { return pixels() * channels; }
    [[nodiscard]] std::size_t sample_bytes() const {
        return sample == Sample::uint8 ? 1 : (sample == Sample::uint16 ? 2 : 4);
    }
    [[nodiscard]] std::size_t bytes() const { return samples() * sample_bytes(); }
    [[nodiscard]] bool has_alpha() const { return channels % 2 == 0; }
    [[nodiscard]] int depth() const {
        return bits > 0 ? bits : (sample == Sample::uint16 ? 16 : 8);
    }
    // The value of full brightness.
    [[nodiscard]] double white() const {
        return sample == Sample::real && !in_levels ? 1 : (1U << unsigned(depth())) - 1;
    }
    // As opposed to the signed planes of a colour or wavelet transform.
    [[nodiscard]] bool is_picture() const {
        return colour == ColourTransform::none && wavelet.levels == 0;
    }
    bool operator==(const ImageFormat&) const = default;
};

// Every sample's index fits a 32-bit integer with a sign.
constexpr std::uint32_t longest_image_side = 65'535;
constexpr std::size_t most_image_pixels = std::size_t{1} << 28U;

// Throws InputError, naming `place`, if an image of this size is empty or past those limits.
void check_image_size(std::uint64_t width, std::uint64_t height, const std::string& place);

// The same image with reals from 0 to 1 for black to white.
ImageFormat as_unit_reals(ImageFormat format);
// The same image with whole samples of 1 to 16 bits.
ImageFormat as_levels(ImageFormat format, int bits);

// Such as "1920×1080 RGB, 8 bits".
std::string describe(const ImageFormat& format);

struct Image {
    Image() = default;
    explicit Image(const ImageFormat& of) : format(of), bytes(of.bytes()) {}

    template <class Value>
    [[nodiscard]] Value* samples() {
        return reinterpret_cast<Value*>(bytes.data());
    }
    template <class Value>
    [[nodiscard]] const Value* samples() const {
        return reinterpret_cast<const Value*>(bytes.data());
    }

    ImageFormat format;
    std::vector<std::uint8_t> bytes;
};

// The same samples in double precision, for the reference.
struct ExactImage {
    ImageFormat format;
    std::vector<double> values;
};

ExactImage exact(const Image& image);
Image stored(const ExactImage& image);

}  // namespace springtide
