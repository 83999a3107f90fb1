// springtide bench --only network: time waifu2x with each family of kernels that the device has.
#include <fmt/core.h>

#include <cstring>

#include "cli/pictures/hooks.hpp"
#include "cli/pictures/post.hpp"
#include "engine/image/network/network_pass.hpp"

namespace springtide::cli {
namespace {

using namespace upscaling;

constexpr TimingPlan network_timing{15, 0.03, 1};

// The work is the same for each pixel, so a slow device gets fewer.
ImageFormat input_for(const DeviceInfo& device, Method method, std::uint32_t channels) {
    if (device.gpu) return {1920, 1080, channels};
    const bool fast = method == Method::vectors;
    return {fast ? (device.units > 8 ? 1024U : 256U) : 64U, fast ? 256U : 32U, channels};
}

Json time_method(Device& device, const DevicePeaks& peaks, const Layers& layers, Method method) {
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
    const double milliseconds = time_in_turns({repeated(false)}, network_timing).front().median;
    const PassCost cost = pass->cost();
    Json row{{"model", layers.front().inputs == 1 ? "luma" : "RGB"},
             {"method", name_of(method)},
             {"precision", in_half_precision(method) ? "half" : "single"},
             {"width", result.width},
             {"height", result.height},
             {"ms", milliseconds},
             {"gflop_per_second", cost.operations / milliseconds / 1e6},
             {"peak_gflop_per_second", (cost.peak > 0 ? cost.peak : peaks.operations) / 1e9},
             {"share_of_peak", peaks.share(cost, milliseconds)},
             {"scratch_bytes", scratch_bytes}};
    if (device.info().gpu)
        row["ms_with_transfers"] = time_in_turns({repeated(true)}, network_timing).front().median;
    for (const auto& [name, time] : device.profile([&] { pass->run(input, output); }))
        row["kernel_ms"][name] = 1e3 * time.seconds;
    return row;
}

}  // namespace

void bench_network(const Options& /*options*/, const Engine& engine, Report& report) {
    Device& device = *engine.device();
    const DevicePeaks peaks = measure_peaks(device, {15, 0.005, 0.4});
    Json rows = Json::array();
    for (const std::uint32_t channels : {1, 3}) {
        const Layers layers = random_layers(usual_planes(channels), 1);
        for (const Method method : methods_for(device, layers)) {
            say(fmt::format("Timing the {} network with {}.", channels == 1 ? "luma" : "RGB",
                            name_of(method)));
            rows.push_back(time_method(device, peaks, layers, method));
            if (channels == 3) break;  // It differs only in its first and last layers.
        }
    }

    TextRows table{{"network", "method", "precision", "result", "ms", "GFLOP/s", "peak", "of peak",
                    "with transfers", "memory"}};
    for (const Json& row : rows) {
        const auto figure = [&](const char* key) {
            return row.contains(key) ? four_digits(row[key]) : "-";
        };
        table.push_back({row["model"], row["method"], row["precision"],
                         fmt::format("{}x{}", int(row["width"]), int(row["height"])), figure("ms"),
                         figure("gflop_per_second"), figure("peak_gflop_per_second"),
                         fmt::format("{:.0f}%", 100 * double(row["share_of_peak"])),
                         figure("ms_with_transfers"), in_bytes(row["scratch_bytes"])});
    }
    report.text += fmt::format(
        "{}{}Operations are counted as direct convolution, so Winograd can pass 100%.\n",
        report.text.empty() ? "" : "\n", text_table(table));
    report.json["peak"] = json_of(peaks);
    report.json["network"] = rows;
}

}  // namespace springtide::cli
