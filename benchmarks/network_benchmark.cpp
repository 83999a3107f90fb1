#include "benchmarks/network_benchmark.hpp"

#include <cstring>

namespace springtide::upscaling {
namespace {

constexpr TimingPlan network_timing{15, 0.03, 1};

// The work is the same for each pixel, so a slow device gets fewer.
ImageFormat input_for(const DeviceInfo& device, Method method, std::uint32_t channels) {
    if (device.gpu) return {1920, 1080, channels};
    const bool fast = method == Method::vectors;
    return {fast ? (device.units > 8 ? 1024U : 256U) : 64U, fast ? 256U : 32U, channels};
}

}  // namespace

NetworkBenchmark benchmark_network(ComputeDevice& device, const Layers& layers, Method method) {
    const Image image = noise_image(input_for(device.info(), method, layers.front().inputs));
    const std::unique_ptr<Pass> pass = pass_of(device, layers, {method});
    const std::size_t bytes_before = device.bytes_in_use();
    const ImageFormat result = pass->prepare(image.format);
    const std::size_t scratch_bytes = device.bytes_in_use() - bytes_before;
    DeviceImage input(device, image);
    DeviceImage output(device, result);
    const Memory arriving = device.allocate_pinned(image.bytes.size());
    const Memory leaving = device.allocate_pinned(result.bytes());
    std::memcpy(arriving.get(), image.bytes.data(), image.bytes.size());

    const auto repeated = [&](bool with_transfers) {
        return [&, with_transfers](int times) {
            for (int k = 0; k < times; ++k) {
                if (with_transfers) input.queue_upload(arriving.get());
                pass->run(input, output);
                if (with_transfers) output.queue_download(leaving.get());
            }
            device.finish();
        };
    };
    // One after the other: in turns, the transfers would let a GPU cool and flatter its kernels.
    NetworkBenchmark found{result,
                           time_in_turns({repeated(false)}, network_timing).front().median,
                           {},
                           pass->cost(),
                           scratch_bytes,
                           {}};
    if (device.info().gpu)
        found.ms_with_transfers = time_in_turns({repeated(true)}, network_timing).front().median;
    for (const auto& [name, time] : device.profile([&] { pass->run(input, output); }))
        found.kernel_ms[name] = 1e3 * time.seconds;
    return found;
}

}  // namespace springtide::upscaling
