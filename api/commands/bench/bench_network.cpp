// springtide bench --only network: time waifu2x with each family of kernels that the device has.
#include <fmt/format.h>

#include "api/commands/bench/picture_parts.hpp"
#include "api/commands/pictures/post.hpp"
#include "benchmarks/network_benchmark.hpp"
#include "engine/image/cnn/network_pass.hpp"

namespace springtide::commands {
namespace {

using namespace upscaling;

Json time_method(ComputeDevice& device, const DevicePeaks& peaks, const Layers& layers,
                 Method method) {
    const NetworkBenchmark result = benchmark_network(device, layers, method);
    const PassCost& cost = result.cost;
    Json row{{"model", layers.front().inputs == 1 ? "luma" : "RGB"},
             {"method", name_of(method)},
             {"precision", in_half_precision(method) ? "half" : "single"},
             {"width", result.format.width},
             {"height", result.format.height},
             {"ms", result.ms},
             {"gflop_per_second", cost.operations / result.ms / 1e6},
             {"peak_gflop_per_second", (cost.peak > 0 ? cost.peak : peaks.operations) / 1e9},
             {"share_of_peak", peaks.share(cost, result.ms)},
             {"scratch_bytes", result.scratch_bytes}};
    if (result.ms_with_transfers) row["ms_with_transfers"] = *result.ms_with_transfers;
    row["kernel_ms"] = result.kernel_ms;
    return row;
}

}  // namespace

void bench_network(const Options& options, const Engine& engine, Report& report) {
    ComputeDevice& device = *engine.device();
    const DevicePeaks peaks = measure_peaks(device, {15, 0.005, 0.4});
    Json rows = Json::array();
    for (const std::uint32_t channels : {1, 3}) {
        const Layers layers = random_layers(usual_planes(channels), 1);
        for (const Method method : methods_for(device, layers)) {
            options.console.say_next(fmt::format("Timing the {} network with {}.",
                                                 channels == 1 ? "luma" : "RGB", name_of(method)));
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

}  // namespace springtide::commands
