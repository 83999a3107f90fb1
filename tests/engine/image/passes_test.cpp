// The image passes against their reference. tests/cli/pictures/test_post.py holds both to
// independent tools.
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>

#include "engine/base/errors.hpp"
#include "engine/image/passes/chain.hpp"
#include "engine/image/passes/frame_stream.hpp"
#include "engine/io/image/image_file.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using Texts = std::vector<std::string>;

Image noise(const ImageFormat& format, unsigned seed = 1) {
    std::mt19937 random(seed + format.width + 7 * format.height);
    // Black and white themselves come up often.
    std::uniform_real_distribution<double> share(-0.05, 1.05);
    ExactImage image{format, std::vector<double>(format.samples())};
    for (double& value : image.values) {
        value = format.white() * std::clamp(share(random), 0.0, 1.0);
        if (format.sample != Sample::real) value = std::round(value);
    }
    return stored(image);
}

// A file of random weights whose magnitudes sum to at most 1.
class WeightsFile {
  public:
    WeightsFile(int width, int height)
        : path_(std::filesystem::temp_directory_path() / ("weights" + std::to_string(getpid()))) {
        std::mt19937 random(width + height);
        std::uniform_real_distribution<double> weight(-1, 1);
        std::ofstream file(path_);
        for (int k = 1; k <= width * height; ++k)
            file << weight(random) / (width * height) << (k % width == 0 ? '\n' : ' ');
    }
    ~WeightsFile() { std::filesystem::remove(path_); }
    [[nodiscard]] std::string pass() const { return "convolve:kernel=" + path_.string(); }

  private:
    std::filesystem::path path_;
};

using MaskRule = std::function<bool(int x, int y)>;

// The source and the mask of a Poisson blend.
class PatchFiles {
  public:
    PatchFiles(const Image& source, const MaskRule& covers)
        : stem_(std::filesystem::temp_directory_path() / ("patch" + std::to_string(getpid()))) {
        const int width = int(source.format.width);
        Image mask(as_levels({source.format.width, source.format.height, 1}, 8));
        for (int k = 0; k < int(mask.bytes.size()); ++k)
            mask.bytes[k] = covers(k % width, k / width) ? 255 : 0;
        write_image(stem_ + "_source.h5", source);
        write_image(stem_ + "_mask.png", mask);
    }
    ~PatchFiles() {
        for (const char* end : {"_source.h5", "_mask.png"}) std::filesystem::remove(stem_ + end);
    }
    [[nodiscard]] std::string pass(int x = 0, int y = 0) const {
        return "poisson:source=" + stem_ + "_source.h5,mask=" + stem_ +
               "_mask.png,x=" + std::to_string(x) + ",y=" + std::to_string(y);
    }

  private:
    std::string stem_;
};

class ImagePasses : public OnTarget {
  protected:
    static ComputeDevice& device() { return *engine().device(); }

    // The output starts as noise, so that a sample that is not written shows.
    static Image through(const Texts& texts, const Image& image, const Chain::Ending& ending = {}) {
        Chain chain(device(), parse_passes(texts), {}, ending);
        DeviceImage output(device(), noise(chain.prepare(image.format), 99));
        chain.run(DeviceImage(device(), image), output);
        return output.download();
    }

    // The limit is a share of white. One rounding in single precision is 6e-8 of it.
    static void expect_as_reference(const std::string& text, const Image& image, double limit) {
        SCOPED_TRACE(text + " on " + describe(image.format));
        const ExactImage expected = make_reference_pass(parse_pass(text))(exact(image));
        expect_near(through({text}, image), expected, limit * expected.format.white());
    }

    static void expect_near(const Image& image, const ExactImage& expected, double limit) {
        const ExactImage found = exact(image);
        ASSERT_EQ(found.format, expected.format);
        for (std::size_t k = 0; k < found.values.size(); ++k)
            ASSERT_NEAR(found.values[k], expected.values[k], limit) << "sample " << k;
    }
};

std::vector<ImageFormat> every_layout(std::uint32_t width, std::uint32_t height) {
    std::vector<ImageFormat> formats;
    for (const Sample sample : {Sample::uint8, Sample::uint16, Sample::int32, Sample::real}) {
        for (std::uint32_t channels = 1; channels <= 4; ++channels) {
            const int bits = sample == Sample::uint8 ? 8 : 16;
            formats.push_back({width, height, channels, sample, bits});
        }
    }
    return formats;
}

TEST_P(ImagePasses, PixelPassesMatchTheReferenceInEveryLayout) {
    for (const auto& [width, height] : {std::pair{1U, 1U}, {67U, 39U}}) {
        for (const ImageFormat& format : every_layout(width, height)) {
            const Image image = noise(format);
            expect_as_reference("grey", image, format.sample_bytes() < 4 ? 0 : 3e-7);
            expect_as_reference("tonemap", image, 1e-6);
            expect_as_reference("tonemap:exposure=2.5,curve=reinhard", image, 1e-6);
            if (format.channels < 3) {
                expect_as_reference("colormap", image, 2e-6);
                // A map's slope is up to 10 at its ends, and this range triples that.
                expect_as_reference("colormap:name=inferno,min=0.7,max=0.4", image, 1e-5);
                continue;
            }
            expect_as_reference("ict", image, 3e-7);
            if (format.sample == Sample::real) continue;
            expect_as_reference("rct", image, 0);
        }
    }
}

TEST_P(ImagePasses, ColourTransformsComeBackWithoutLoss) {
    for (const ImageFormat& format : every_layout(53, 31)) {
        if (format.channels < 3 || format.sample_bytes() == 4) continue;
        const Image image = noise(format);
        EXPECT_EQ(through({"rct", "rct-inverse"}, image).bytes, image.bytes) << describe(format);
        EXPECT_EQ(through({"ict", "ict-inverse"}, image).bytes, image.bytes) << describe(format);
    }
}

TEST_P(ImagePasses, InverseColourTransformsClampWhatNoPictureGives) {
    for (const int bits : {8, 12, 16}) {
        ExactImage planes = exact(noise({45, 13, 3, Sample::int32, bits}));
        for (double& value : planes.values) value = 2 * value - planes.format.white();
        expect_as_reference("rct-inverse", stored(planes), 0);
        // A value near a half may round either way.
        expect_as_reference("ict-inverse", stored(planes), 1.001 / planes.format.white());
    }
}

TEST_P(ImagePasses, ConversionRoundsAndClampsAndTakesNanAsBlack) {
    const ExactImage reals{{7, 1},
                           {std::nan(""), -HUGE_VAL, -0.1, 0.3 / 255, 0.7 / 255, 1.2, HUGE_VAL}};
    const Image bytes =
        through({}, stored(reals), [](const ImageFormat& of) { return as_levels(of, 8); });
    EXPECT_THAT(bytes.bytes, testing::ElementsAre(0, 0, 0, 0, 1, 255, 255));

    const Image image = noise({31, 17, 3, Sample::uint8, 8});
    const auto deeper = [](const ImageFormat& of) { return as_levels(of, 16); };
    expect_near(through({}, image, deeper),
                reference_conversion(exact(image), deeper(image.format)), 0);
    EXPECT_EQ(through({}, image).bytes, image.bytes);
}

// The sizes fall on both sides of a group, a tile and a run, and the kernels on both sides of what
// each specialisation takes.
TEST_P(ImagePasses, ConvolutionsMatchTheReference) {
    const std::vector<ImageFormat> formats{{1, 1, 1},   {2, 3, 3},   {129, 16, 1},
                                           {65, 15, 2}, {43, 47, 3}, {33, 17, 4}};
    for (const auto& [width, height] :
         {std::pair{1, 1}, {3, 3}, {5, 5}, {9, 9}, {11, 7}, {3, 11}, {33, 3}, {1, 7}, {15, 1}}) {
        const WeightsFile file(width, height);
        for (const ImageFormat& format : formats)
            expect_as_reference(file.pass(), noise(format), 1e-6);
    }
    for (const ImageFormat& format : formats) {
        for (const char* text : {"gaussian", "gaussian:sigma=0", "gaussian:sigma=0.6"})
            expect_as_reference(text, noise(format), 1e-6);
    }
    for (std::uint32_t channels = 1; channels <= 4; ++channels) {
        const Image wide = noise({4201 / channels, 2, channels, Sample::uint16, 16});
        expect_as_reference("gaussian:sigma=2.7", wide, 1e-6);
        expect_as_reference("gaussian:sigma=40", wide, 3e-6);
        expect_as_reference(WeightsFile(5, 5).pass(), wide, 1e-6);
    }
    expect_as_reference("gaussian", noise({5, 131, 3}), 1e-6);
    // The radii fall on both sides of a half of what one sweep takes, and of all of it.
    for (const char* sigma : {"2", "2.1", "4", "4.1"})
        expect_as_reference(std::string("gaussian:sigma=") + sigma, noise({150, 67, 4}), 1e-6);
}

TEST_P(ImagePasses, WaveletsMatchTheReferenceAndComeBackAtAnySize) {
    unsigned count = 0;
    for (const std::uint32_t width : {1, 2, 3, 6, 17, 64}) {
        for (const std::uint32_t height : {1, 2, 5, 16, 43}) {
            ++count;
            const Image image =
                noise(as_levels({width, height, 1 + count % 4}, count % 3 == 0 ? 8 : 16));
            const std::string levels = ",levels=" + std::to_string(1 + count % 7);
            for (const auto& [filter, limit] : {std::pair{"5/3", 0.0}, {"9/7", 5e-6}}) {
                const std::string text =
                    std::string("wavelet:filter=").append(filter).append(levels);
                expect_as_reference(text, image, limit);
                EXPECT_EQ(through({text, "wavelet-inverse"}, image).bytes, image.bytes) << text;
            }
        }
    }
    // Several tiles each way, and enough levels for the corners to take turns in their buffer.
    for (std::uint32_t channels = 1; channels <= 4; ++channels) {
        const Image image = noise(as_levels({803 / channels, 52 + channels, channels}, 16));
        for (const auto& [text, limit] : {std::pair{"wavelet:filter=5/3,levels=5", 0.0},
                                          {"wavelet:filter=9/7,levels=4", 5e-6}}) {
            expect_as_reference(text, image, limit);
            EXPECT_EQ(through({text, "wavelet-inverse"}, image).bytes, image.bytes) << text;
        }
    }
    expect_as_reference("wavelet-inverse", noise({37, 29, 3, Sample::int32, 16}), 0);
    expect_as_reference("wavelet-inverse:filter=9/7", noise({37, 29, 3}), 1e-5);
}

TEST_P(ImagePasses, PoissonBlendsAreWithinHalfALevelOfADirectSolveOnAnyMask) {
    const std::vector<std::pair<const char*, MaskRule>> masks{
        {"a ring", [](int x, int y) { return std::abs(std::hypot(x - 60, y - 35) - 20) < 12; }},
        {"one pixel", [](int x, int y) { return x == 7 && y == 9; }},
        {"all but one pixel", [](int x, int y) { return x != 100 || y != 21; }},
        {"a comb", [](int x, int y) { return x % 2 == 0 || y == 0; }},
        {"pieces", [](int x, int y) { return x % 23 != 5 && y % 17 != 3; }},
        {"specks", [](int x, int y) { return (x * x * 7 + y * y * 13 + x * y) % 11 > 2; }}};
    for (const auto& [name, covers] : masks) {
        SCOPED_TRACE(name);
        for (const auto& [channels, bits] : {std::pair{3U, 8}, {1U, 16}}) {
            const ImageFormat format = as_levels({131, 67, channels}, bits);
            const PatchFiles files(noise(format, 2), covers);
            expect_as_reference(files.pass(), noise(format), 0.5 / format.white());
        }
    }
}

TEST_P(ImagePasses, PoissonBlendsTakeAnyLayoutSizeAndPlace) {
    const auto all = [](int /*x*/, int /*y*/) { return true; };
    int count = 0;
    for (const ImageFormat& format : every_layout(21, 14)) {
        ++count;
        const PatchFiles files(noise(every_layout(12, 9).at(count * 7 % 16)), all);
        expect_as_reference(files.pass(count - 5, 10 - count), noise(format),
                            format.bits == 8 ? 0.5 / 255 : 0.5 / 65535);
    }
    // A line is held at one end only, and is longer than a work-group's run.
    for (const auto& [width, height] : {std::pair{2U, 1U}, {1100U, 1U}, {1U, 300U}, {1030U, 3U}}) {
        const ImageFormat format = as_levels({width, height, 1}, 16);
        const PatchFiles files(noise(format, 2), [](int x, int y) { return x + y > 0; });
        expect_as_reference(files.pass(), noise(format), 0.5 / 65535);
    }
}

// x² − y² and xy have no discrete Laplacian, so the source's own gradients cannot see them.
TEST_P(ImagePasses, APoissonBlendRecoversAnImageFromItsLaplacian) {
    const Image whole = noise({90, 70, 1});
    const auto inside = [](int x, int y) { return std::hypot(x - 45, y - 35) < 30; };
    ExactImage source = exact(whole);
    ExactImage holed = exact(whole);
    for (int k = 0; k < 90 * 70; ++k) {
        const int x = k % 90;
        const int y = k / 90;
        source.values[k] += (x * x - y * y + x * y) / 2e4 - 0.3;
        if (inside(x, y)) holed.values[k] = std::nan("");
    }
    const PatchFiles files(stored(source), inside);
    Chain chain(device(), parse_passes({files.pass()}));
    chain.run(DeviceImage(device(), noise(whole.format, 3)));  // It must leave nothing behind.
    const DeviceImage input(device(), stored(holed));
    DeviceImage output(device(), whole.format);
    device().record([&] { chain.run(input, output); }, true)();
    expect_near(output.download(), exact(whole), 0.5 / 65535);
}

TEST_P(ImagePasses, AChainKeepsItsBuffersAndFollowsAChangeOfFormat) {
    const Texts texts{"gaussian:sigma=1", "grey", "colormap"};
    Chain chain(device(), parse_passes(texts));
    for (const ImageFormat& format : {ImageFormat{20, 9, 3}, as_levels({7, 30, 4}, 8)}) {
        const DeviceImage first(device(), noise(format, 1));
        const DeviceImage second(device(), noise(format, 2));
        const void* const buffer = chain.run(first).handle();
        const std::size_t bytes = device().bytes_in_use();
        // On CUDA, recording fails if anything allocates or waits.
        device().record([&] { chain.run(second); }, false)();
        EXPECT_EQ(chain.run(second).handle(), buffer);
        EXPECT_EQ(device().bytes_in_use(), bytes);
        EXPECT_EQ(chain.run(second).download().bytes, through(texts, second.download()).bytes);
    }
    Chain refusing(device(), parse_passes({"rct"}));
    EXPECT_THROW(refusing.prepare({4, 4, 1}), InputError);
    EXPECT_EQ(refusing.prepare({4, 4, 3}).sample, Sample::int32);
}

TEST_P(ImagePasses, AStreamGivesEveryFrameInOrder) {
    const Texts texts{"rct", "wavelet"};
    const ImageFormat format = as_levels({301, 200, 3}, 16);
    Chain chain(device(), parse_passes(texts));
    FrameStream stream(device(), chain, format);
    std::vector<Image> results;
    const auto take = [&](const void* samples) {
        Image& image = results.emplace_back(stream.output());
        std::memcpy(image.bytes.data(), samples, image.bytes.size());
    };
    for (unsigned frame = 0; frame < 6; ++frame) {
        stream.advance(
            [&](void* to) { std::memcpy(to, noise(format, frame).bytes.data(), format.bytes()); },
            take);
        if (frame == 0) stream.drain(take);
    }
    stream.drain(take);
    ASSERT_EQ(results.size(), 6);
    for (unsigned frame = 0; frame < 6; ++frame)
        EXPECT_TRUE(results[frame].bytes == through(texts, noise(format, frame)).bytes) << frame;
}

TEST_P(ImagePasses, EveryKernelStaysInItsImage) {
    const Image colour = noise(as_levels({19, 17, 3}, 8));
    const Image grey = noise(as_levels({19, 17, 2}, 16));
    expect_as_reference("grey", colour, 0);
    expect_as_reference("grey", grey, 0);
    expect_as_reference("colormap", grey, 2e-6);
    expect_as_reference("tonemap", colour, 1e-6);
    expect_as_reference("gaussian:sigma=1.6", noise({19, 3, 3}), 1e-6);
    expect_as_reference(WeightsFile(5, 5).pass(), noise({7, 32, 3}), 1e-6);
    const PatchFiles files(colour, [](int x, int y) { return x + y > 2; });
    expect_as_reference(files.pass(), colour, 0.5 / 255);
    const Texts there_and_back{"rct",
                               "wavelet:levels=2",
                               "wavelet-inverse",
                               "rct-inverse",
                               "ict",
                               "wavelet:filter=9/7,levels=1",
                               "wavelet-inverse",
                               "ict-inverse"};
    EXPECT_EQ(through(there_and_back, colour).bytes, colour.bytes);
}

RUN_ON(ImagePasses, variants());

}  // namespace
}  // namespace springtide
