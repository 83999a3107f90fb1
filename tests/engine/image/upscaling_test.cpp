// The waifu2x network: its reference against hand-worked cases, and every kernel against that.
#include <fmt/ranges.h>

#include <random>

#include "engine/base/errors.hpp"
#include "engine/image/cnn/network_pass.hpp"
#include "engine/image/cnn/packing.hpp"
#include "engine/image/cnn/reference.hpp"
#include "tests/support/support.hpp"

namespace springtide::upscaling {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

struct Case {
    std::vector<std::uint32_t> planes;
    ImageFormat format;
    bool doubling = true;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> windows{};

    [[nodiscard]] Layers layers() const { return random_layers(planes, 7, windows); }

    [[nodiscard]] Image picture() const {
        Image image(format);
        std::mt19937 generator(11);
        std::generate_n(image.samples<float>(), format.samples(),
                        [&] { return float(generator() % 65536) / 65535; });
        return image;
    }

    [[nodiscard]] std::string name() const {
        return fmt::format("{}, {}{}", fmt::join(planes, "-"), describe(format),
                           doubling ? ", doubled" : "");
    }
};

// Half precision is promised to 0.4 of an 8-bit level, and single to one 16-bit level.
double tolerance(Method method) { return in_half_precision(method) ? 0.4 / 255 : 1.0 / 65535; }

// A NaN counts as infinitely far.
double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
    double largest = a.size() == b.size() ? 0 : INFINITY;
    for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k)
        largest = std::isnan(a[k] - b[k]) ? INFINITY : std::max(largest, std::abs(a[k] - b[k]));
    return largest;
}

class Upscaling : public OnTarget {
  protected:
    static ComputeDevice& device() { return *engine().device(); }

    static std::vector<double> result(const Case& of, Method method, std::uint32_t block_size = 0) {
        const auto pass = pass_of(device(), of.layers(), {method, of.doubling, block_size});
        const DeviceImage input(device(), of.picture());
        Image poisoned(pass->prepare(of.format));
        std::fill_n(poisoned.samples<float>(), poisoned.format.samples(), NAN);
        DeviceImage output(device(), poisoned);
        pass->run(input, output);
        return exact(output.download()).values;
    }

    static void expect_matches_reference(const Case& one) {
        // The reference is slow, and the same for every target.
        static std::map<std::string, std::vector<double>> known;
        std::vector<double>& expected = known[one.name()];
        if (expected.empty())
            expected = run_exactly(one.layers(), one.doubling, exact(one.picture())).values;
        // Results that were clamped would agree whatever the kernels did.
        const auto inside = [](double value) { return value > 0 && value < 1; };
        EXPECT_GT(2 * std::ranges::count_if(expected, inside), expected.size()) << one.name();
        for (const Method method : methods_for(device(), one.layers())) {
            EXPECT_LE(largest_difference(result(one, method), expected), tolerance(method))
                << one.name() << ", " << name_of(method);
        }
    }
};

TEST_P(Upscaling, EveryKernelRunsOnATinyPicture) {
    expect_matches_reference({{1, 3, 2, 1}, {2, 1, 4}});
}

TEST_P(Upscaling, TheUsualModelsMatchTheReference) {
    expect_matches_reference({usual_planes(1), {67, 3, 1}, false});
    expect_matches_reference({usual_planes(3), {1, 1, 3}});
}

TEST_P(Upscaling, EveryKindOfPictureMatchesTheReference) {
    for (const std::uint32_t ends : {1, 3}) {
        for (const std::uint32_t channels : {1, 2, 3, 4}) {
            for (const bool doubling : {false, true})
                expect_matches_reference({{ends, 5, ends}, {7, 5, channels}, doubling});
        }
    }
}

TEST_P(Upscaling, AnyStackOfLayersMatchesTheReference) {
    expect_matches_reference({{1, 1}, {5, 3, 1}});
    expect_matches_reference({{3, 40, 70, 17, 3}, {9, 11, 3}});
    expect_matches_reference({{1, 128, 64, 128, 192, 1}, {5, 2, 1}, false});
    expect_matches_reference({{3, 9, 4, 11, 3}, {6, 7, 4}, true, {{5, 1}, {2, 4}, {1, 1}, {4, 2}}});
}

TEST_P(Upscaling, TilesDoNotChangeOneBit) {
    const Case one{{1, 8, 20, 33, 1}, {19, 13, 4}};
    for (const Method method : methods_for(device(), one.layers())) {
        const std::vector<double> whole = result(one, method);
        for (const std::uint32_t block_size : {7, 22})
            EXPECT_EQ(result(one, method, block_size), whole) << name_of(method) << block_size;
    }
}

// Only a picture of this size gives each warpgroup many rows, and parts of several strips.
TEST_P(Upscaling, AGpuAgreesWithItsPortableKernelOnALargePicture) {
    if (!device().info().gpu) GTEST_SKIP() << "this device is no GPU";
    for (const std::uint32_t channels : {1, 3}) {
        const Case one{usual_planes(channels), {333, 251, channels}};
        const std::vector<double> portable = result(one, Method::direct);
        for (const Method method : methods_for(device(), one.layers())) {
            const std::vector<double> whole = result(one, method);
            EXPECT_LE(largest_difference(whole, portable), tolerance(method)) << name_of(method);
            EXPECT_EQ(largest_difference(result(one, method, 150), whole), 0) << name_of(method);
        }
    }
}

TEST_P(Upscaling, TilesBoundTheMemory) {
    const Layers layers = random_layers({1, 64, 64, 1}, 1);
    const Method method = methods_for(device(), layers).front();
    const auto bytes_for = [&](std::uint32_t side, std::uint32_t block_size) {
        const auto pass = pass_of(device(), layers, {method, true, block_size});
        const std::size_t before = device().bytes_in_use();
        pass->prepare({side, side, 1});
        return device().bytes_in_use() - before;
    };
    EXPECT_EQ(bytes_for(8192, 32), bytes_for(16, 0));
    EXPECT_GT(bytes_for(64, 0), 8 * bytes_for(64, 32));
}

TEST_P(Upscaling, SizesPastTheLimitsAreRefusedBeforeAnyAllocation) {
    const auto pass =
        pass_of(device(), random_layers({1, 512, 512, 1}, 1), {Method::direct, true, 0});
    const auto refusal = [&](std::uint32_t width, std::uint32_t height, const char* words) {
        EXPECT_THAT(
            [&] {
                pass->prepare({width, height, 1});
            },
            testing::ThrowsMessage<InputError>(HasSubstr(words)));
    };
    refusal(40'000, 1, "80000×2 is too large");
    if (device().info().memory < std::size_t{1} << 40U) refusal(8192, 8192, "--block-size");
}

TEST_P(Upscaling, TheTunedKernelsAreFoundUnlessTheyAreTurnedOff) {
    const DeviceInfo& info = device().info();
    Layers layers = random_layers({1, 4, 1}, 1);
    const Method single = info.backend == Backend::cpu ? Method::vectors : Method::groups;
    const std::vector<Method> methods = methods_for(device(), layers);
    const bool tuned = GetParam().options.tuned;
    EXPECT_EQ(std::ranges::count(methods, single), int(tuned));
    EXPECT_EQ(in_half_precision(methods.front()),
              tuned && info.backend == Backend::cuda && info.nvidia >= 75);
    layers[1].weights[0] = 1e5;
    const bool gains = tuned && (info.gpu || info.backend == Backend::cpu);
    EXPECT_EQ(methods_for(device(), layers).front(), gains ? single : Method::direct);
}

RUN_ON(Upscaling, variants());

TEST(UpscalingReference, LayersCorrelateAndAllButTheLastLeak) {
    // The first takes the pixel to the right, less a half. The second doubles, and adds a half.
    const Layers layers{{1, 1, 3, 1, {-0.5}, {0, 0, 1}}, {1, 1, 1, 1, {0.5}, {2}}};
    EXPECT_THAT(run_exactly(layers, false, {{3, 1, 1}, {0.9, 0.1, 0.7}}).values,
                Pointwise(DoubleNear(1e-15), {0.42, 0.9, 0.9}));
}

TEST(UpscalingReference, LumaIsDoubledByNearestNeighbourAndAlphaBicubically) {
    const Layers identity{{1, 1, 1, 1, {0}, {1}}};
    const ImageFormat format{2, 1, 2, Sample::uint8};
    const std::vector<double> row{0.2, 0, 0.2, 58.0 / 256, 0.8, 198.0 / 256, 0.8, 1};
    std::vector<double> rows = row;
    rows.insert(rows.end(), row.begin(), row.end());
    EXPECT_THAT(run_exactly(identity, true, {format, {51, 0, 204, 255}}).values,
                Pointwise(DoubleNear(1e-15), rows));
}

TEST(UpscalingWeights, HalvesRoundToTheNearestAndTiesToEven) {
    const std::map<double, int> bits{{0, 0},
                                     {1, 0x3c00},
                                     {-2.5, 0xc100},
                                     {65504, 0x7bff},
                                     {0x1p-24, 1},
                                     {0x1p-14, 0x400},
                                     {1 + 0x1p-11, 0x3c00},
                                     {1 + 0x3p-11, 0x3c02},
                                     {2 - 0x1p-12, 0x4000}};
    for (const auto& [value, expected] : bits) EXPECT_EQ(half_bits(value), expected) << value;
}

}  // namespace
}  // namespace springtide::upscaling
