#include <algorithm>
#include <numeric>
#include <random>

#include "engine/base/background.hpp"
#include "engine/base/errors.hpp"
#include "engine/compute/radix_sort.hpp"
#include "engine/compute/scan.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using Counts = Buffer<std::uint32_t>;
using SumChunks = decltype(Kernels<float>::sum_chunks);

// A buffer of the wrong type, a const one for an output, or a missing argument does not compile.
static_assert(std::is_invocable_v<SumChunks, Launch, unsigned, unsigned, const Counts&, Counts&>);
static_assert(!std::is_invocable_v<SumChunks, Launch, unsigned, unsigned, Buffer<float>&, Counts&>);
static_assert(!std::is_invocable_v<SumChunks, Launch, unsigned, unsigned, Counts&, const Counts&>);
static_assert(!std::is_invocable_v<SumChunks, Launch, unsigned, Counts&, Counts&>);

class Compute : public OnTarget {};
RUN_ON(Compute, variants());

TEST_P(Compute, TypedLaunchReachesEveryItemAndIsTimed) {
    ComputeDevice& device = *engine().device();
    const Kernels<float> kernels{device};
    std::vector<std::uint32_t> values(1001);
    std::iota(values.begin(), values.end(), 7);
    const Counts input(device, values);
    for (const std::uint32_t per_thread : {1, 8}) {
        Counts output(device, values.size());
        output.clear();
        const auto times = device.profile([&] {
            kernels.sum_chunks({1001, per_thread}, 1, 1001, input, output);
        });
        EXPECT_EQ(output.download(), values);
        ASSERT_EQ(times.size(), 1);
        EXPECT_EQ(times.at("sum_chunks").launches, 1);
    }
}

TEST_P(Compute, ScanMatchesTheStandardLibrary) {
    ComputeDevice& device = *engine().device();
    const Kernels<float> kernels{device};
    std::mt19937 random(1);
    for (const std::uint32_t size : {1, 2, 16, 17, 257, 2048, 2049, 100'003, 4'200'000}) {
        std::vector<std::uint32_t> values(size);
        for (auto& value : values) value = random() % 9;
        Counts buffer(device, values);
        Scan<float>(kernels, size)(buffer);
        std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
        EXPECT_TRUE(buffer.download() == values) << size;
    }
}

// The keys have only the bits of `mask`. The pairs past the last must stay as they are.
void expect_stable_sort(ComputeDevice& device, std::size_t count, std::uint32_t mask) {
    std::mt19937 random(2);
    std::vector<std::uint32_t> unsorted(count + 3);
    for (auto& key : unsorted) key = std::uint32_t(random()) & mask;
    std::vector<std::uint32_t> order(unsorted.size());
    std::iota(order.begin(), order.end(), 0U);
    Counts keys(device, unsorted), values(device, order);
    Counts spare_keys(device, count), spare_values(device, count);
    RadixSort(device, 2 * count)(count, {keys, values}, {spare_keys, spare_values});

    std::ranges::stable_sort(order.begin(), order.end() - 3, {},
                             [&](std::uint32_t i) { return unsorted[i]; });
    EXPECT_TRUE(values.download() == order) << count << " keys of mask " << mask;
    for (std::uint32_t& index : order) index = unsorted[index];
    EXPECT_TRUE(keys.download() == order) << count << " keys of mask " << mask;
}

// The sizes fall on both sides of a tile, and the largest has several tiles to a run.
TEST_P(Compute, TheRadixSortIsStableAndMatchesTheStandardLibrary) {
    ComputeDevice& device = *engine().device();
    for (const std::size_t count : {0, 1, 2, 255, 3839, 3840, 3841, 100'003}) {
        for (const std::uint32_t mask : {0xffffffffU, 0x80010081U, 0xff0000ffU, 0U})
            expect_stable_sort(device, count, mask);
    }
    if (device.info().gpu) expect_stable_sort(device, 7'000'001, 0xf0ffff0fU);
}

// It is small enough for Oclgrind.
TEST_P(Compute, EveryKernelOfTheSortStaysInItsBuffers) {
    expect_stable_sort(*engine().device(), 3900, 0xffffffffU);
}

TEST_P(Compute, MemoryIsCountedUntilItIsFreed) {
    ComputeDevice& device = *engine().device();
    const std::size_t before = device.bytes_in_use();
    {
        const Counts buffer(device, 1000);
        EXPECT_EQ(device.bytes_in_use(), before + 4000);
    }
    EXPECT_EQ(device.bytes_in_use(), before);
}

TEST_P(Compute, AStrategyThatTheDeviceLacksIsRefusedByName) {
    if (engine().device()->info().float_atomics) {
        EXPECT_EQ(engine().with(Accumulate::atomic).options().accumulate, Accumulate::atomic);
        return;
    }
    EXPECT_THAT([] { return engine().with(Accumulate::atomic); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("--accumulate atomic")));
}

TEST(BackgroundJobs, RunInOrderAndStopAtTheFirstFailure) {
    std::vector<int> done;
    BackgroundJobs jobs;
    const auto add_all = [&] {
        for (int k = 0; k < 50; ++k) {
            jobs.add([&done, k] {
                if (k == 40) throw RunError("full");
                done.push_back(k);
            });
        }
        jobs.finish();
    };
    EXPECT_THROW(add_all(), RunError);
    std::vector<int> expected(40);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(done, expected);
}

}  // namespace
}  // namespace springtide
