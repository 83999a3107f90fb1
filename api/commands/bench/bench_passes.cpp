// springtide bench --only passes, and the figures that `post --json` shares with it.
#include <fmt/format.h>

#include "api/commands/bench/picture_parts.hpp"
#include "api/commands/pictures/post.hpp"
#include "benchmarks/temporary_folder.hpp"
#include "engine/image/passes/chain.hpp"

namespace springtide::commands {
namespace {

constexpr TimingPlan plan{11, 0.003, 0.15};

Json rates(const PassCost& cost, double milliseconds, double share) {
    return {{"ms", milliseconds},
            {"gb_per_second", cost.bytes / milliseconds / 1e6},
            {"gflop_per_second", cost.operations / milliseconds / 1e6},
            {"share_of_peak", share}};
}

Json time_case(ComputeDevice& device, const DevicePeaks& peaks, const PassCase& work,
               const Console& console) {
    console.say_next(fmt::format("Timing {}.", work.name));
    const Image image = noise_image(work.format);
    Chain chain(device, work.passes);
    Json row{{"name", work.name}, {"image", describe(work.format)}};
    row.update(json_of(chain, time_chain(device, chain, image, plan), peaks));
    row.erase("passes");
    if (device.info().gpu) row["ms_streamed"] = time_stream(device, chain, image, plan);
    return row;
}

}  // namespace

Json json_of(const DevicePeaks& peaks) {
    return {{"gb_per_second", peaks.bytes / 1e9}, {"gflop_per_second", peaks.operations / 1e9}};
}

Json json_of(const Chain& chain, const ChainTiming& timing, const DevicePeaks& peaks) {
    Json stages = Json::array();
    PassCost total;
    double share = 0;
    for (std::size_t k = 0; k < timing.stages.size(); ++k) {
        const Chain::Stage& stage = chain.stages()[k];
        Json row{{"name", stage.name}, {"output", describe(stage.output)}};
        row.update(rates(stage.cost, timing.stages[k], peaks.share(stage.cost, timing.stages[k])));
        stages.push_back(row);
        total.bytes += stage.cost.bytes;
        total.operations += stage.cost.operations;
        share += peaks.share(stage.cost, timing.whole);
    }
    Json json = rates(total, timing.whole, share);
    json["ms_with_transfers"] = timing.with_transfers;
    json["passes"] = stages;
    return json;
}

void bench_passes(const Options& options, const Engine& engine, Report& report) {
    ComputeDevice& device = *engine.device();
    const DevicePeaks peaks = measure_peaks(device, plan);
    const TemporaryFolder folder;
    const std::vector<PassCase> cases = pass_cases(folder.path);
    Json rows = Json::array();
    for (const PassCase& work : cases)
        rows.push_back(time_case(device, peaks, work, options.console));

    ComputeOptions alone = options.solver.device_options;
    alone.threads = 1;
    const std::unique_ptr<ComputeDevice> core = open_cpu_device(alone);
    PassCase grey = cases.front();
    grey.name = "grey, one CPU thread";
    rows.push_back(time_case(*core, measure_peaks(*core, plan), grey, options.console));

    std::string table =
        fmt::format("{:<22}{:<34}{:>9}{:>8}{:>9}{:>9}{:>16}{:>10}\n", "pass", "image", "ms", "GB/s",
                    "GFLOP/s", "of peak", "with transfers", "streamed");
    for (const Json& row : rows) {
        const auto figure = [&](const char* key) {
            return row.value(key, 0.0) > 0 ? four_digits(row[key]) : "-";
        };
        table += fmt::format("{:<22}{:<34}{:>9}{:>8}{:>9}{:>8.0f}%{:>16}{:>10}\n",
                             std::string(row["name"]), std::string(row["image"]), figure("ms"),
                             figure("gb_per_second"), figure("gflop_per_second"),
                             100 * double(row["share_of_peak"]), figure("ms_with_transfers"),
                             figure("ms_streamed"));
    }
    report.text += fmt::format("{}{}The device copies {} GB/s, and does {} GFLOP/s at most.\n",
                               report.text.empty() ? "" : "\n", table,
                               four_digits(peaks.bytes / 1e9), four_digits(peaks.operations / 1e9));
    report.json["peak"] = json_of(peaks);
    report.json["passes"] = rows;
}

}  // namespace springtide::commands
