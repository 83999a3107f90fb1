// The passes that work pixel by pixel, and conversions.
#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/image/colour_maps.hpp"
#include "engine/image/passes/pass_kernels.hpp"

namespace springtide {
namespace {

using Queue = std::function<void(const DeviceImage&, DeviceImage&)>;

static_assert(DeviceImage::run_of_pixels == 4 * std::size_t{PassRecords::GROUP_SIZE});
static_assert(int(Sample::real) == PassRecords::REAL_SAMPLES);

std::size_t runs_of(std::size_t pixels) {
    return (pixels + DeviceImage::run_of_pixels - 1) / DeviceImage::run_of_pixels;
}

PassRecords::PixelLayouts layouts_of(const ImageFormat& from, const ImageFormat& to) {
    constexpr float most_int32 = 0x1p31F - 128;
    const bool is_signed = to.sample == Sample::int32;
    return {
        int(from.sample), int(from.channels),          int(to.sample),
        int(to.channels), is_signed ? -most_int32 : 0, is_signed ? most_int32 : float(to.white())};
}

template <class PixelKernel, class Settings>
Queue queue_of(PixelKernel kernel, const ImageFormat& from, const ImageFormat& to,
               Settings settings) {
    const Launch launch = in_batches(runs_of(to.pixels()), PassRecords::GROUP_SIZE);
    return [=, layouts = layouts_of(from, to)](const DeviceImage& input, DeviceImage& output) {
        kernel(launch, input, output, layouts, settings);
    };
}

constexpr double red_luma = 0.299;  // BT.601
constexpr double blue_luma = 0.114;
constexpr double green_luma = 1 - red_luma - blue_luma;
using Matrix = std::array<std::array<double, 3>, 3>;
constexpr Matrix to_luma_and_chroma{
    {{red_luma, green_luma, blue_luma},
     {red_luma / (2 * blue_luma - 2), green_luma / (2 * blue_luma - 2), 0.5},
     {0.5, green_luma / (2 * red_luma - 2), blue_luma / (2 * red_luma - 2)}}};
constexpr Matrix from_luma_and_chroma{
    {{1, 0, 2 - 2 * red_luma},
     {1, blue_luma*(2 * blue_luma - 2) / green_luma, red_luma*(2 * red_luma - 2) / green_luma},
     {1, 2 - 2 * blue_luma, 0}}};

PassRecords::ChannelMix mix_of(const Matrix& matrix, double scale, double before, double after) {
    PassRecords::ChannelMix mix{{}, float(before), float(after), float(scale)};
    for (std::size_t k = 0; k < 9; ++k)
        mix.weights[k / 3][k % 3] = float(scale * matrix.at(k / 3).at(k % 3));
    return mix;
}

Queue grey_queue(ComputeDevice& device, const ImageFormat& from, const ImageFormat& to) {
    const bool coloured = from.channels >= 3;
    if (to.sample == Sample::real) {
        return queue_of(PASS_KERNEL(mix_channels), from, to,
                        mix_of(coloured ? to_luma_and_chroma : Matrix{{{1, 0, 0}}}, 1, 0, 0));
    }
    if (to.sample == Sample::uint16 || !coloured)
        return queue_of(PASS_KERNEL(grey), from, to, int(coloured));
    const Launch launch = in_batches(runs_of(to.pixels()), DeviceImage::run_of_pixels / 16);
    return [=, kernel = PASS_KERNEL(grey_of_bytes)](const DeviceImage& input, DeviceImage& output) {
        kernel(launch, input, output, launch.items, int(from.channels));
    };
}

PassRecords::ColourMap colour_map_of(const PassDefinition& pass, const ImageFormat& from) {
    const double unit = conversion_scale(from, as_reals(from));
    PassRecords::ColourMap map{
        {}, float(pass.low / unit), float(unit / (pass.high - pass.low)), float(1 / from.white())};
    const ColourSeries& series = colour_series(pass.map);
    static_assert(std::tuple_size_v<ColourSeries::value_type> == PassRecords::COLOUR_MAP_TERMS);
    for (std::size_t k = 0; k < 3; ++k) {
        std::transform(series.at(k).begin(), series.at(k).end(), map.series[k],
                       [](double term) { return float(term); });
    }
    return map;
}

Queue queue_for(ComputeDevice& device, const PassDefinition& pass, const ImageFormat& from,
                const ImageFormat& to) {
    const int shift = 1 << (to.depth() - 1);
    switch (pass.kind) {
        case PassKind::grey:
            return grey_queue(device, from, to);
        case PassKind::rct:
            return queue_of(PASS_KERNEL(rct), from, to, shift);
        case PassKind::rct_inverse:
            return queue_of(PASS_KERNEL(rct_inverse), from, to, shift);
        case PassKind::ict: {
            const double scale = from.sample == Sample::real && !from.in_levels ? to.white() : 1;
            return queue_of(PASS_KERNEL(mix_channels), from, to,
                            mix_of(to_luma_and_chroma, scale, -shift / scale, 0));
        }
        case PassKind::ict_inverse:
            return queue_of(PASS_KERNEL(mix_channels), from, to,
                            mix_of(from_luma_and_chroma, 1, 0, shift));
        case PassKind::colormap:
            return queue_of(PASS_KERNEL(colormap), from, to, colour_map_of(pass, from));
        default:
            return queue_of(PASS_KERNEL(tonemap), from, to,
                            PassRecords::ToneMap{float(std::exp2(pass.exposure) / from.white()),
                                                 float(pass.reinhard), float(1 / from.white())});
    }
}

class PixelPass final : public DefinedPass {
  public:
    using DefinedPass::DefinedPass;

    ImageFormat prepare(const ImageFormat& input) override {
        const ImageFormat output = definition_.gives(input);
        queue_ = queue_for(device_, definition_, input, output);
        return output;
    }

    void run(const DeviceImage& input, DeviceImage& output) override { queue_(input, output); }

  private:
    Queue queue_;
};

class Conversion final : public Pass {
  public:
    Conversion(ComputeDevice& device, const ImageFormat& to, double scale)
        : device_(device), to_(to), scale_(float(scale)) {}

    ImageFormat prepare(const ImageFormat& input) override {
        ComputeDevice& device = device_;
        // A real could not hold every signed integer.
        if (input.sample == to_.sample && scale_ == 1) {
            const Launch launch((input.bytes() + 15) / 16);
            queue_ = [launch, copy = PASS_KERNEL(copy_words)](
                         const DeviceImage& from, DeviceImage& to) { copy(launch, from, to); };
            return to_;
        }
        const auto as_one_channel = [](ImageFormat format) {
            format.width *= std::exchange(format.channels, 1);
            return format;
        };
        queue_ = queue_of(PASS_KERNEL(convert), as_one_channel(input), as_one_channel(to_), scale_);
        return to_;
    }

    void run(const DeviceImage& input, DeviceImage& output) override { queue_(input, output); }

  private:
    ComputeDevice& device_;
    ImageFormat to_;
    float scale_;
    Queue queue_;
};

}  // namespace

std::unique_ptr<Pass> make_conversion(ComputeDevice& device, const ImageFormat& to, double scale) {
    return std::make_unique<Conversion>(device, to, scale);
}

std::unique_ptr<Pass> make_pixel_pass(ComputeDevice& device, PassDefinition definition) {
    return std::make_unique<PixelPass>(device, std::move(definition));
}

}  // namespace springtide
