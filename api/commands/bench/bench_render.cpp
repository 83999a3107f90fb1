// springtide bench --only render.
#include <fmt/format.h>

#include "api/commands/bench/kernel_rows.hpp"
#include "api/commands/bench/picture_parts.hpp"
#include "benchmarks/render_benchmark.hpp"

namespace springtide::commands {

void bench_render(const Options& options, const Engine& engine, Report& report) {
    options.console.say_next("Timing the renderer.");
    const RenderBenchmark result = benchmark_render(engine);
    Json pictures = Json::array();
    TextRows rows{{"fluid"}, {"quality"}, {"ms a picture"}};
    std::vector<std::map<std::string, double>> kernels;
    for (const PictureTime& picture : result.pictures) {
        rows[0].push_back(picture.fluid);
        rows[1].push_back(picture.quality);
        rows[2].push_back(four_digits(picture.timing.median));
        kernels.push_back(picture.kernel_ms);
        pictures.push_back({{"fluid", picture.fluid},
                            {"quality", picture.quality},
                            {"ms", picture.timing.median},
                            {"ms_spread", picture.timing.spread},
                            {"kernel_ms", picture.kernel_ms}});
    }
    add_kernel_rows(rows, kernels, 3);
    report.text += fmt::format(
        "{}1920×1080 pictures of {} particles at t = {:g} s, in {} of device memory\n{}",
        report.text.empty() ? "" : "\n", with_commas(result.particles), result.time,
        in_bytes(result.device_bytes), text_table(rows));
    report.json["render"] = {{"width", 1920},
                             {"height", 1080},
                             {"particles", result.particles},
                             {"time", result.time},
                             {"device_bytes", result.device_bytes},
                             {"pictures", pictures}};
}

}  // namespace springtide::commands
